#[test]
fn known() {
    let input = "{ßx}".as_bytes();
    let mut bytes = [0u8; 24];
    bytes[..input.len()].copy_from_slice(input);
    uuid_error_slice::property(bytes, input.len() as u8);
}
