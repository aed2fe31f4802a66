//! Unbounded integer expressions with intervals, written into a script as they are built.

use std::fmt;

use num_bigint::BigInt;
use num_integer::Integer as _;
use num_traits::{One, Signed, Zero};
use rustc_hash::FxHashMap;

use super::linear::Linear;
use super::script::{Name, Script};
use crate::term::Width;

#[derive(Clone, Debug)]
pub struct Integer {
    /// None for a constant.
    name: Option<Name>,
    pub low: BigInt,
    pub high: BigInt,
    sum: Linear,
}

impl<T: Into<BigInt>> From<T> for Integer {
    fn from(value: T) -> Self {
        let value = value.into();
        Self { name: None, sum: Linear::constant(value.clone()), low: value.clone(), high: value }
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name {
            Some(name) => write!(out, "{name}"),
            None if self.low.is_negative() => write!(out, "(- {})", self.low.abs()),
            None => write!(out, "{}", self.low),
        }
    }
}

impl Integer {
    pub fn is_within(&self, low: &BigInt, high: &BigInt) -> bool {
        *low <= self.low && self.high <= *high
    }

    /// `self - other`, if that is the same for all values of the unknowns.
    pub fn fixed_distance(&self, other: &Self) -> Option<BigInt> {
        self.sum.plus(&(-1).into(), &other.sum)?.as_constant()
    }

    fn equal_to(self, sum: Option<Linear>) -> Self {
        Self { sum: sum.filter(|_| self.name.is_some()).unwrap_or(self.sum), ..self }
    }

    fn is(&self, value: u8) -> bool {
        self.name.is_none() && self.low == value.into()
    }
}

pub fn power_of_two(exponent: Width) -> BigInt {
    BigInt::one() << exponent
}

#[derive(Default)]
pub struct Algebra {
    pub script: Script,
    divisions: FxHashMap<String, (Integer, Integer)>,
}

impl Algebra {
    pub fn bind(&mut self, expression: String, low: BigInt, high: BigInt) -> Integer {
        if low == high {
            return low.into();
        }
        let name = self.script.bind(expression);
        Integer { name: Some(name), low, high, sum: Linear::unknown(name) }
    }

    pub fn bounded(&mut self, name: Name, low: BigInt, high: BigInt) -> Integer {
        let (least, most) = (Integer::from(low.clone()), Integer::from(high.clone()));
        self.script.assert(format_args!("(<= {least} {name}) (<= {name} {most})"));
        Integer { name: Some(name), low, high, sum: Linear::unknown(name) }
    }

    pub fn fresh(&mut self, low: BigInt, high: BigInt) -> Integer {
        let name = self.script.declare("Int");
        self.bounded(name, low, high)
    }

    /// Asserts limits that the query implies, so that later steps may lean on them.
    pub fn confine(&mut self, value: Integer, low: &BigInt, high: &BigInt) -> Integer {
        if value.is_within(low, high) {
            return value;
        }
        let (low, high) = (low.max(&value.low).clone(), high.min(&value.high).clone());
        match value.name {
            Some(name) if low <= high => {
                Integer { sum: value.sum, ..self.bounded(name, low, high) }
            }
            _ => {
                self.script.assert("false");
                value
            }
        }
    }

    pub fn add(&mut self, a: &Integer, b: &Integer) -> Integer {
        if a.is(0) || b.is(0) {
            return if a.is(0) { b.clone() } else { a.clone() };
        }
        self.bind(format!("(+ {a} {b})"), &a.low + &b.low, &a.high + &b.high)
            .equal_to(a.sum.plus(&1.into(), &b.sum))
    }

    pub fn sub(&mut self, a: &Integer, b: &Integer) -> Integer {
        if b.is(0) {
            return a.clone();
        }
        self.bind(format!("(- {a} {b})"), &a.low - &b.high, &a.high - &b.low)
            .equal_to(a.sum.plus(&(-1).into(), &b.sum))
    }

    pub fn mul(&mut self, a: &Integer, b: &Integer) -> Integer {
        if a.is(1) || b.is(1) {
            return if a.is(1) { b.clone() } else { a.clone() };
        }
        let mut corners = [&a.low * &b.low, &a.low * &b.high, &a.high * &b.low, &a.high * &b.high];
        corners.sort();
        let [low, _, _, high] = corners;
        let scaled = |factor: &Integer, x: &Integer| {
            Linear::default().plus(&factor.sum.as_constant()?, &x.sum)
        };
        let sum = scaled(a, b).or_else(|| scaled(b, a));
        let (a, b) = (a.to_string(), b.to_string());
        self.bind(format!("(* {} {})", (&a).min(&b), (&a).max(&b)), low, high).equal_to(sum)
    }

    pub fn choose(&mut self, test: impl fmt::Display, yes: &Integer, no: &Integer) -> Integer {
        let (low, high) = ((&yes.low).min(&no.low), (&yes.high).max(&no.high));
        self.bind(format!("(ite {test} {yes} {no})"), low.clone(), high.clone())
    }

    /// The quotient, rounded down, and the remainder. `a` may be negative only if `b` is constant.
    /// Where `b` is zero they are any values that their intervals allow.
    pub fn divide(&mut self, a: &Integer, b: &Integer) -> (Integer, Integer) {
        let (least, most) = (b.low.clone().max(BigInt::one()), b.high.clone().max(BigInt::one()));
        let (low, high) = (a.low.div_floor(&most), a.high.div_floor(&least));
        if low == high && b.low.is_positive() {
            let whole = self.mul(&low.clone().into(), b);
            let rest = self.sub(a, &whole);
            return (low.into(), self.confine(rest, &BigInt::zero(), &(most - 1)));
        }
        self.division(format!("{:?} / {:?}", a.sum, b.sum), |this| {
            let most_left = if a.low.is_negative() {
                most - 1
            } else {
                (most - BigInt::one()).min(a.high.clone())
            };
            let (quotient, remainder) =
                (this.fresh(low, high), this.fresh(BigInt::zero(), most_left));
            let quotient = quotient.equal_to(
                b.sum.as_constant().filter(BigInt::is_positive).and_then(|b| a.sum.divided(&b)),
            );
            let product = this.mul(&quotient, b);
            let remainder = remainder
                .equal_to(a.sum.plus(&(-1).into(), &product.sum).filter(|_| b.low.is_positive()));
            let law = format!("(and (= {a} (+ {product} {remainder})) (< {remainder} {b}))");
            this.script.assert(if b.low.is_positive() {
                law
            } else {
                format!("(or (= {b} 0) {law})")
            });
            (quotient, remainder)
        })
    }

    /// The same, rounded towards zero.
    pub fn divide_signed(&mut self, a: &Integer, b: &Integer) -> (Integer, Integer) {
        if !a.low.is_negative() && !b.low.is_negative() {
            return self.divide(a, b);
        }
        self.division(format!("{a} quot {b}"), |this| {
            let size = |x: &Integer| x.low.abs().max(x.high.abs());
            let smallest = (b.low.clone()).max(-&b.high).max(BigInt::one());
            let (most, most_left) =
                (size(a) / smallest, (size(b) - BigInt::one()).max(BigInt::zero()));
            let quotient = this.fresh(-&most, most);
            let remainder = this.fresh(
                (-&most_left).max(a.low.clone().min(BigInt::zero())),
                most_left.min(a.high.clone().max(BigInt::zero())),
            );
            let product = this.mul(&quotient, b);
            this.script.assert(format_args!(
                "(or (= {b} 0) (and (= {a} (+ {product} {remainder})) (ite (< {a} 0) \
                 (and (<= {remainder} 0) (< (- {remainder}) (abs {b}))) \
                 (and (>= {remainder} 0) (< {remainder} (abs {b}))))))"
            ));
            (quotient, remainder)
        })
    }

    /// A quotient and a remainder of the same operands must share their unknowns.
    fn division(
        &mut self,
        key: String,
        make: impl FnOnce(&mut Self) -> (Integer, Integer),
    ) -> (Integer, Integer) {
        if let Some(known) = self.divisions.get(&key) {
            return known.clone();
        }
        let made = make(self);
        self.divisions.insert(key, made.clone());
        made
    }

    /// The integer congruent to `value` among the 2^width from `start` on.
    pub fn wrap(&mut self, value: &Integer, start: &BigInt, width: Width) -> Integer {
        let modulus = power_of_two(width);
        let [first, last] = [&value.low, &value.high].map(|end| (end - start).div_floor(&modulus));
        let mut result = self.sub(value, &(&first * &modulus).into());
        if first == last {
            return result;
        }
        let end: BigInt = start + &modulus - 1;
        if &last - &first <= 2.into() {
            let mut turn = first;
            while turn < last {
                turn += 1;
                let lowered = self.sub(value, &(&turn * &modulus).into());
                result = self.choose(
                    format_args!("(>= {lowered} {})", Integer::from(start.clone())),
                    &lowered,
                    &result,
                );
            }
        } else {
            let shifted = self.sub(value, &start.clone().into());
            let (_, remainder) = self.divide(&shifted, &modulus.into());
            result = self.add(&remainder, &start.clone().into());
            if first <= BigInt::zero() && BigInt::zero() <= last {
                // Usually a guard somewhere keeps the value in range. This case spares the solver
                // from finding that the multiple is zero.
                let [least, most] = [start, &end].map(|limit| Integer::from(limit.clone()));
                result = self.choose(
                    format_args!("(and (<= {least} {value}) (<= {value} {most}))"),
                    value,
                    &result,
                );
            }
        }
        Integer { low: start.clone(), high: end, ..result }
    }
}
