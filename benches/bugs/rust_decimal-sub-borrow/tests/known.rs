#[test]
fn known() {
    let words = |n: u128| [n as u32, (n >> 32) as u32, (n >> 64) as u32];
    // 68056473385 - 3.0000000000000000000000000000
    rust_decimal_sub_borrow::property(
        words(68_056_473_385),
        false,
        0,
        words(3 * 10u128.pow(28)),
        false,
        28,
    );
}
