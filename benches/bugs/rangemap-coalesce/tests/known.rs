#[test]
fn known() {
    rangemap_coalesce::property(
        [10, 20, 20, 200],
        [30, 30, 30, 210],
        [true, false, true, false],
        0,
    );
}
