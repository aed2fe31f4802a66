#[test]
fn known() {
    bit_vec_append::property([0b101, 0b01, 0b1111], [3, 2, 4]);
}
