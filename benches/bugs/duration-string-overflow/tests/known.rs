#[test]
fn known() {
    let input = "40000000000000w".as_bytes();
    let mut bytes = [0u8; 24];
    bytes[..input.len()].copy_from_slice(input);
    duration_string_overflow::property(bytes, input.len() as u8);
}
