use bytesize::ByteSize;

/// A whole number and a unit parse to their product, as long as it fits in a `u64`.
pub fn property(bytes: [u8; 24], len: u8) {
    let Some(input) = bytes.get(..len as usize) else {
        return;
    };
    let Ok(text) = std::str::from_utf8(input) else {
        return;
    };
    let digits = input.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (number, unit) = text.split_at(digits);
    let Ok(count) = number.parse::<u64>() else {
        return;
    };
    let factor = match unit.trim_start_matches(' ') {
        "B" => 1,
        "KB" => bytesize::KB,
        "KiB" => bytesize::KIB,
        "MB" => bytesize::MB,
        "MiB" => bytesize::MIB,
        "GB" => bytesize::GB,
        "GiB" => bytesize::GIB,
        _ => return,
    };
    let Some(expected) = count.checked_mul(factor) else {
        return;
    };
    assert_eq!(text.parse::<ByteSize>().map(|size| size.as_u64()), Ok(expected));
}

#[cfg(kani)]
#[kani::proof]
fn check() {
    property(kani::any(), kani::any());
}
