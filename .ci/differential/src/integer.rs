//! Rust's integer types. A value is held as its bits, with zeros above the type's width.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub bits: u32,
    pub is_signed: bool,
    is_size: bool,
}

impl Integer {
    pub const BYTE: Self = Self { bits: 8, is_signed: false, is_size: false };

    pub fn all() -> impl Iterator<Item = Self> {
        let fixed = [8, 16, 32, 64, 128].map(|bits| (bits, false));
        fixed.into_iter().chain([(usize::BITS, true)]).flat_map(|(bits, is_size)| {
            [false, true].map(|is_signed| Self { bits, is_signed, is_size })
        })
    }

    pub fn random(rng: &mut Rng) -> Self {
        rng.choice(Vec::from_iter(Self::all())).expect("there are integer types")
    }

    pub fn with_sign(self, is_signed: bool) -> Self {
        Self { is_signed, ..self }
    }

    pub fn wrap(self, value: u128) -> u128 {
        value & (u128::MAX >> (128 - self.bits))
    }

    /// Maps values to unsigned numbers in the same order. It is its own inverse.
    pub fn ordinal(self, value: u128) -> u128 {
        value ^ (u128::from(self.is_signed) << (self.bits - 1))
    }

    pub fn literal(self, value: u128) -> String {
        if self.is_signed && value >> (self.bits - 1) == 1 {
            format!("(-{}{self})", self.wrap(value.wrapping_neg()))
        } else {
            format!("{value}{self}")
        }
    }

    /// Mostly a value near a place where some operation changes its behaviour.
    pub fn interesting(self, rng: &mut Rng) -> u128 {
        let centre = match rng.u8(..9) {
            0 | 1 => 0,
            2 => 1 << (self.bits - 1),
            3 => 1 << rng.u32(..self.bits),
            4 => 1 << (self.bits / 2),
            5 => 10u128.pow(rng.u32(..=self.wrap(u128::MAX).ilog10())),
            6 => rng.u128(..128),
            _ => rng.u128(..),
        };
        let centre =
            if self.is_signed && rng.u8(..4) == 0 { centre.wrapping_neg() } else { centre };
        self.wrap(centre.wrapping_add_signed(rng.i128(-2..=2)))
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.is_signed { 'i' } else { 'u' };
        if self.is_size {
            write!(formatter, "{sign}size")
        } else {
            write!(formatter, "{sign}{}", self.bits)
        }
    }
}
