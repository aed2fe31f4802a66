#[test]
fn known() {
    num_integer_multiple_of::property(i32::MIN, -1);
}
