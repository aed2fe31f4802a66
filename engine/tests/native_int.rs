//! The runtime's `Int` against num-bigint, which the engine computes with. The two must agree.
#![allow(unsafe_code, reason = "the hooks are unmangled")]

#[path = "../../runtime/kani/int/big.rs"]
mod big;
#[path = "../../runtime/kani/int/hooks.rs"]
mod hooks;
#[path = "../../runtime/kani/int/operators.rs"]
mod operators;
#[path = "../../runtime/kani/int/value.rs"]
mod value;

use num_bigint::BigInt;
use num_traits::{Euclid, Signed, Zero};
use value::Int;

/// Mostly digits at which carries, estimates and representations change.
fn number(random: &mut fastrand::Rng) -> (Int, BigInt) {
    let (mut ours, mut theirs) = (Int::ZERO, BigInt::zero());
    for _ in 0..random.usize(..8) {
        let edges = [0, 0, 1, 1 << 30, (1 << 30) - 1, 1 << 31, (1 << 31) - 1, u32::MAX];
        let digit = edges.get(random.usize(..11)).copied().unwrap_or_else(|| random.u32(..));
        (ours, theirs) = (ours * (1u64 << 32) + digit, (theirs << 32) + digit);
    }
    if random.bool() { (ours, theirs) } else { (-ours, -theirs) }
}

/// One test, since `reset` affects every thread.
#[test]
fn native_arithmetic_agrees_with_num_bigint() {
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..10_000 {
        let ((a, x), (b, y)) = (number(&mut random), number(&mut random));
        let exponent = random.u32(..4);
        let mut results = vec![
            (a + b, &x + &y),
            (a - b, &x - &y),
            (a * b, &x * &y),
            (a.abs(), x.abs()),
            (a.signum(), x.signum()),
            (a.min(b), x.clone().min(y.clone())),
            (a.max(b), x.clone().max(y.clone())),
            (a.pow(exponent), x.pow(exponent)),
        ];
        if !y.is_zero() {
            results.extend([(a / b, &x / &y), (a % b, &x % &y), (a * b / b, x.clone())]);
            results.push((a.div_euclid(b), x.div_euclid(&y)));
            results.push((a.rem_euclid(b), x.rem_euclid(&y)));
        }
        for (index, (ours, theirs)) in results.into_iter().enumerate() {
            assert_eq!(format!("{ours:+50}"), format!("{theirs:+50}"), "{index} of {x} and {y}");
        }
        assert_eq!((a.cmp(&b), a == b, a <= b, a > b), (x.cmp(&y), x == y, x <= y, x > y));
        macro_rules! conversions {
            ($($type:ty)*) => {$(
                let narrow = a.to::<$type>();
                assert_eq!(narrow, <$type>::try_from(&x).ok());
                assert!(narrow.is_none_or(|narrow| a == narrow));
            )*};
        }
        conversions!(i8 u8 i32 u32 i64 u64 i128 u128);
        hooks::reset();
    }

    let stale = Int::from(u128::MAX);
    hooks::reset();
    let fresh = Int::from(u64::MAX);
    assert!(std::panic::catch_unwind(|| stale == fresh).is_err());
}
