#[test]
fn known() {
    let input = "mzxw6ytbo".as_bytes();
    let mut bytes = [0u8; 16];
    bytes[..input.len()].copy_from_slice(input);
    base32ct_trailing_length::property(bytes, input.len() as u8);
}
