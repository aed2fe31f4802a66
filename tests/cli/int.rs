//! `refute::Int`. Its verdicts are tested in `tests/suite-wide`.

use crate::support::Crate;

#[test]
fn failures_and_limits_are_reported_in_the_users_terms() {
    let source = "
use refute::Int;
#[kani::proof]
fn divides() {
    let divisor: Int = kani::any();
    let _ = 1 / (divisor + i64::MAX);
}
#[kani::proof]
fn fits() {
    assert!(kani::any::<Int>() <= u128::MAX);
}";
    let run = Crate::with_source(source).json("check --engine symbolic").exits(1);
    let witness = run.witness("divides");
    assert_eq!(witness["inputs"][0]["value"], "Int::from(-9223372036854775807_i128)");
    assert_eq!(witness["message"], "attempt to divide by zero");
    assert_eq!(witness["location"], "src/lib.rs:6:13");
    assert_eq!(run.result("fits")["verdict"], "bounded");
    run.assert_reason("fits", "within the range of `i128`");
}
