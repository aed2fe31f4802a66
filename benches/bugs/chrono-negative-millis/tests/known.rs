#[test]
fn known() {
    chrono_negative_millis::property(-42_000);
}
