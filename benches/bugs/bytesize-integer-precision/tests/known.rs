#[test]
fn known() {
    let input = "123456789012345679 B".as_bytes();
    let mut bytes = [0u8; 24];
    bytes[..input.len()].copy_from_slice(input);
    bytesize_integer_precision::property(bytes, input.len() as u8);
}
