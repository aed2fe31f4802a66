//! The operations that the engine knows by name, as a native run performs them.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::big::Big;
use super::value::Int;

/// These stand for themselves. The codes above them number the large values.
const SMALL: Range<i64> = -(1 << 62)..1 << 62;

struct Arena {
    first_code: i64,
    values: Vec<Big>,
}

fn arena() -> MutexGuard<'static, Arena> {
    static ARENA: Mutex<Arena> = Mutex::new(Arena { first_code: SMALL.end, values: Vec::new() });
    ARENA.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Frees every large value. No code is given out twice, so using one of them afterwards panics.
#[allow(dead_code, reason = "only a run of many inputs needs it")]
pub(crate) fn reset() {
    let mut arena = arena();
    arena.first_code += arena.values.len() as i64;
    arena.values.clear();
}

fn small(value: Int) -> Option<i128> {
    SMALL.contains(&value.0).then_some(value.0.into())
}

fn load(value: Int) -> Big {
    if let Some(value) = small(value) {
        return Big::from_parts(value < 0, value.unsigned_abs());
    }
    let arena = arena();
    let index = usize::try_from(value.0 - arena.first_code);
    arena.values[index.expect("a large `Int` was kept from an earlier input")].clone()
}

fn signed(value: &Big) -> Option<i128> {
    match value.to_parts()? {
        (true, magnitude) => 0i128.checked_sub_unsigned(magnitude),
        (false, magnitude) => magnitude.try_into().ok(),
    }
}

fn inline(value: i128) -> Option<Int> {
    i64::try_from(value).ok().filter(|value| SMALL.contains(value)).map(Int)
}

fn store(value: Big) -> Int {
    signed(&value).and_then(inline).unwrap_or_else(|| {
        let mut arena = arena();
        arena.values.push(value);
        Int(arena.first_code + arena.values.len() as i64 - 1)
    })
}

/// The divisor is not zero.
fn euclidean(a: Big, b: Big) -> (Big, Big) {
    let ((quotient, remainder), zero) = (a.divided(&b), load(Int::ZERO));
    match (remainder.is_less(&zero), b.is_less(&zero)) {
        (false, _) => (quotient, remainder),
        (true, false) => (quotient.plus(&load(Int::new(-1))), remainder.plus(&b)),
        (true, true) => (quotient.plus(&load(Int::ONE)), remainder.plus(&b.negated())),
    }
}

#[unsafe(no_mangle)]
pub fn __refute_int_from_signed(value: i128) -> Int {
    inline(value).unwrap_or_else(|| store(Big::from_parts(value < 0, value.unsigned_abs())))
}

#[unsafe(no_mangle)]
pub fn __refute_int_from_unsigned(value: u128) -> Int {
    let small = value.try_into().ok().and_then(inline);
    small.unwrap_or_else(|| store(Big::from_parts(false, value)))
}

/// The value must fit the type that is described. Only that many bits of the result count.
#[unsafe(no_mangle)]
pub fn __refute_int_narrow(value: Int, _bits: u32, _is_signed: bool) -> u128 {
    small(value).map(i128::cast_unsigned).unwrap_or_else(|| {
        let (is_negative, magnitude) =
            load(value).to_parts().expect("the caller checked the range");
        if is_negative { magnitude.wrapping_neg() } else { magnitude }
    })
}

#[unsafe(no_mangle)]
pub fn __refute_int_less(a: Int, b: Int) -> bool {
    small(a).zip(small(b)).map_or_else(|| load(a).is_less(&load(b)), |(a, b)| a < b)
}

#[unsafe(no_mangle)]
pub fn __refute_int_equal(a: Int, b: Int) -> bool {
    small(a).zip(small(b)).map_or_else(|| load(a) == load(b), |(a, b)| a == b)
}

/// `hook = |operands| on small values, on large ones;` No divisor is zero.
macro_rules! arithmetic {
    ($($hook:ident = |$a:ident, $b:ident| $small:expr, $large:expr;)*) => {$(
        #[unsafe(no_mangle)]
        pub fn $hook($a: Int, $b: Int) -> Int {
            if let (Some($a), Some($b)) = (small($a), small($b)) {
                return __refute_int_from_signed($small);
            }
            let ($a, $b) = (load($a), load($b));
            store($large)
        }
    )*};
}

arithmetic! {
    __refute_int_add = |a, b| a + b, a.plus(&b);
    __refute_int_sub = |a, b| a - b, a.plus(&b.negated());
    __refute_int_mul = |a, b| a * b, a.times(&b);
    __refute_int_div = |a, b| a / b, a.divided(&b).0;
    __refute_int_rem = |a, b| a % b, a.divided(&b).1;
    __refute_int_div_euclid = |a, b| a.div_euclid(b), euclidean(a, b).0;
    __refute_int_rem_euclid = |a, b| a.rem_euclid(b), euclidean(a, b).1;
}
