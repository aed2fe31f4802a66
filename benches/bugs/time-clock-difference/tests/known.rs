#[test]
fn known() {
    time_clock_difference::property([3, 0, 0], 0, [9, 30, 0], 250);
}
