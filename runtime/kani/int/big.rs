//! Schoolbook arithmetic, for the integers of a native run that outgrow a word.

use std::cmp::Ordering;

/// Base 2^32, least significant first.
type Digits = Vec<u32>;

#[derive(Clone, PartialEq, Eq)]
pub struct Big {
    /// Never set for zero.
    is_negative: bool,
    /// The last is not zero.
    digits: Digits,
}

impl Big {
    fn new(is_negative: bool, mut digits: Digits) -> Self {
        while digits.pop_if(|top| *top == 0).is_some() {}
        Self { is_negative: is_negative && !digits.is_empty(), digits }
    }

    pub fn from_parts(is_negative: bool, magnitude: u128) -> Self {
        Self::new(is_negative, [0, 32, 64, 96].map(|low| (magnitude >> low) as u32).into())
    }

    /// The sign and the magnitude, if that fits.
    pub fn to_parts(&self) -> Option<(bool, u128)> {
        let magnitude = || self.digits.iter().rfold(0, |high, &low| high << 32 | u128::from(low));
        (self.digits.len() <= 4).then(|| (self.is_negative, magnitude()))
    }

    pub fn negated(self) -> Self {
        Self::new(!self.is_negative, self.digits)
    }

    pub fn is_less(&self, other: &Self) -> bool {
        match (self.is_negative, other.is_negative) {
            (false, false) => compare(&self.digits, &other.digits).is_lt(),
            (true, true) => compare(&self.digits, &other.digits).is_gt(),
            (is_negative, _) => is_negative,
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let is_smaller = compare(&self.digits, &other.digits).is_lt();
        let (large, small) = if is_smaller { (other, self) } else { (self, other) };
        let mut digits = [&large.digits[..], &[0]].concat();
        let sign = if large.is_negative == small.is_negative { 1 } else { -1 };
        add_multiple(&mut digits, &small.digits, sign);
        Self::new(large.is_negative, digits)
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut digits = vec![0; self.digits.len() + other.digits.len()];
        for (at, &digit) in self.digits.iter().enumerate() {
            add_multiple(&mut digits[at..=at + other.digits.len()], &other.digits, digit.into());
        }
        Self::new(self.is_negative != other.is_negative, digits)
    }

    /// The quotient, rounded towards zero, and the remainder. The divisor is not zero.
    pub fn divided(&self, divisor: &Self) -> (Self, Self) {
        let len = divisor.digits.len();
        let mut rest = [&self.digits[..], &[0]].concat();
        let mut quotient = vec![0; rest.len().saturating_sub(len)];
        let leading = |digits: &[u32]| {
            let top = &digits[len.saturating_sub(2)..];
            top.iter().rfold(0, |high, &low| high << 32 | u128::from(low))
        };
        for (at, digit) in quotient.iter_mut().enumerate().rev() {
            let window = &mut rest[at..=at + len];
            // Leading digits give an estimate that is never too small, and at most one too large.
            let mut estimate = (leading(window) / leading(&divisor.digits)) as i64;
            let mut carry = add_multiple(window, &divisor.digits, -estimate);
            while carry < 0 {
                carry += add_multiple(window, &divisor.digits, 1);
                estimate -= 1;
            }
            *digit = estimate as u32;
        }
        let is_negative = self.is_negative != divisor.is_negative;
        (Self::new(is_negative, quotient), Self::new(self.is_negative, rest))
    }
}

fn compare(a: &[u32], b: &[u32]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()))
}

/// Adds `factor` times `addend` to `sum`, which is the longer, and gives what is carried out.
fn add_multiple(sum: &mut [u32], addend: &[u32], factor: i64) -> i128 {
    let mut carry = 0;
    for (at, digit) in sum.iter_mut().enumerate() {
        let part = addend.get(at).map_or(0, |&part| i128::from(part));
        carry += i128::from(*digit) + part * i128::from(factor);
        *digit = carry as u32;
        carry >>= 32;
    }
    carry
}
