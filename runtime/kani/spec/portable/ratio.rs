//! Exact fractions.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use super::{Int, Value, count, unspecified};

/// It is never reduced, which would take a loop that the solver cannot follow.
#[derive(Clone, Copy, Debug)]
pub struct Ratio {
    numerator: Int,
    /// Positive.
    denominator: Int,
}

pub fn ratio(value: Int) -> Ratio {
    Ratio { numerator: value, denominator: count(1) }
}

pub fn divide(a: Ratio, b: Ratio) -> Ratio {
    let (numerator, denominator) = (a.numerator * b.denominator, a.denominator * b.numerator);
    if b.numerator > 0 {
        Ratio { numerator, denominator }
    } else if b.numerator < 0 {
        Ratio { numerator: -numerator, denominator: -denominator }
    } else {
        unspecified(&"it divides by zero")
    }
}

pub fn floor(value: Ratio) -> Int {
    value.numerator.div_euclid(value.denominator)
}

pub fn ceiling(value: Ratio) -> Int {
    -floor(-value)
}

impl Ratio {
    /// The numerator and the denominator.
    pub fn parts(self) -> (Int, Int) {
        (self.numerator, self.denominator)
    }

    /// The two numerators over one denominator.
    fn beside(self, other: Self) -> (Int, Int) {
        (self.numerator * other.denominator, other.numerator * self.denominator)
    }
}

impl Value for Ratio {
    fn placeholder() -> Self {
        ratio(count(0))
    }
}

impl Neg for Ratio {
    type Output = Self;

    fn neg(self) -> Self {
        Self { numerator: -self.numerator, ..self }
    }
}

impl Add for Ratio {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (a, b) = self.beside(other);
        Self { numerator: a + b, denominator: self.denominator * other.denominator }
    }
}

impl Sub for Ratio {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Ratio {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self {
            numerator: self.numerator * other.numerator,
            denominator: self.denominator * other.denominator,
        }
    }
}

impl PartialEq for Ratio {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = self.beside(*other);
        a == b
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let (a, b) = self.beside(*other);
        a.partial_cmp(&b)
    }
}
