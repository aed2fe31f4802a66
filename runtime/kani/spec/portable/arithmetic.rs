//! Arithmetic that never panics.

use std::convert::TryFrom;
use std::ops::Neg;

use super::{Int, Value, count, step, unspecified};

/// Euclidean, so that the remainder is never negative.
pub fn div(a: Int, b: Int) -> Int {
    if b == 0 { unspecified(&"it divides by zero") } else { a.div_euclid(b) }
}

pub fn modulo(a: Int, b: Int) -> Int {
    if b == 0 { unspecified(&"it divides by zero") } else { a.rem_euclid(b) }
}

pub fn min<T: PartialOrd>(a: T, b: T) -> T {
    if b < a { b } else { a }
}

pub fn max<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { b } else { a }
}

pub fn abs<T: Value + Copy + PartialOrd + Neg<Output = T>>(value: T) -> T {
    // The placeholder of a number is zero.
    if value < T::placeholder() { -value } else { value }
}

pub fn pow(base: Int, mut exponent: Int) -> Int {
    const MOST_FACTORS: i32 = 4096;
    if (exponent < 0) | (exponent > Int::from(MOST_FACTORS)) {
        return unspecified(&"an exponent is negative or huge");
    }
    let mut power = count(1);
    while exponent > 0 {
        step();
        power *= base;
        exponent -= 1;
    }
    power
}

/// An integer as it is, and a `bool` as 0 or 1.
pub fn int(value: impl Into<Int>) -> Int {
    value.into()
}

pub fn nat(value: Int) -> Int {
    if value < 0 { unspecified(&"a negative number is cast to `nat`") } else { value }
}

fn modulus(bits: u32) -> Int {
    count(2).pow(bits)
}

/// The unsigned integer of this width that is congruent to the value.
pub fn wrap(value: impl Into<Int>, bits: u32) -> Int {
    let (value, modulus) = (value.into(), modulus(bits));
    if (value >= 0) & (value < modulus) { value } else { value.rem_euclid(modulus) }
}

pub fn wrap_signed(value: impl Into<Int>, bits: u32) -> Int {
    let (value, half) = (value.into(), modulus(bits - 1));
    if (value >= -half) & (value < half) { value } else { wrap(value + half, bits) - half }
}

/// What `&`, `|` and `^` take.
pub trait Bits: Value {
    fn combine(self, other: Self, operation: fn(u128, u128) -> u128) -> Self;
}

impl Bits for bool {
    fn combine(self, other: Self, operation: fn(u128, u128) -> u128) -> Self {
        operation(self.into(), other.into()) != 0
    }
}

impl Bits for Int {
    fn combine(self, other: Self, operation: fn(u128, u128) -> u128) -> Self {
        if let (Ok(a), Ok(b)) = (u128::try_from(self), u128::try_from(other)) {
            return super::Primitive::to_int(&operation(a, b));
        }
        #[allow(clippy::useless_conversion)]
        match (i128::try_from(self), i128::try_from(other)) {
            (Ok(a), Ok(b)) => Int::from(operation(a as u128, b as u128) as i128),
            _ => unspecified(&"it combines the bits of integers wider than 128"),
        }
    }
}

pub fn bit_and<T: Bits>(a: T, b: T) -> T {
    a.combine(b, |a, b| a & b)
}

pub fn bit_or<T: Bits>(a: T, b: T) -> T {
    a.combine(b, |a, b| a | b)
}

pub fn bit_xor<T: Bits>(a: T, b: T) -> T {
    a.combine(b, |a, b| a ^ b)
}
