#[test]
fn known() {
    integer_sqrt_near_max::property(2_147_400_000);
}
