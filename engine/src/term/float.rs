//! IEEE 754 arithmetic on the bit patterns of `f32` and `f64`. Comparisons and sign operations are
//! plain bit-vector terms; only rounding operations need a solver's theory of floats.

use super::arena::intern;
use super::{Node, Term, Width, mask, signed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Down,
    Up,
    TowardZero,
    NearestAway,
    NearestEven,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    MulAdd,
    Round(Rounding),
    /// To the other float width.
    Convert,
    FromSigned,
    FromUnsigned,
    /// Saturating, with NaN as zero, like `as`.
    ToSigned,
    ToUnsigned,
}

/// Exact for both widths.
pub fn to_f64(width: Width, bits: u128) -> f64 {
    if width == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
}

pub fn from_f64(width: Width, value: f64) -> u128 {
    if width == 32 { (value as f32).to_bits().into() } else { value.to_bits().into() }
}

impl FloatOp {
    pub fn arity(self) -> usize {
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::Div => 2,
            Self::MulAdd => 3,
            _ => 1,
        }
    }

    pub fn gives_float(self) -> bool {
        !matches!(self, Self::ToSigned | Self::ToUnsigned)
    }

    pub fn apply(self, from: Width, to: Width, operands: [u128; 3]) -> u128 {
        let [a, b, c] = operands.map(|bits| to_f64(from, bits));
        let integer = operands[0];
        // An f64 has over twice the precision of an f32, so these five round correctly twice.
        let wide = match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Sqrt => a.sqrt(),
            Self::MulAdd if to == 32 => (a as f32).mul_add(b as f32, c as f32).into(),
            Self::MulAdd => a.mul_add(b, c),
            Self::Round(Rounding::Down) => a.floor(),
            Self::Round(Rounding::Up) => a.ceil(),
            Self::Round(Rounding::TowardZero) => a.trunc(),
            Self::Round(Rounding::NearestAway) => a.round(),
            Self::Round(Rounding::NearestEven) => a.round_ties_even(),
            Self::Convert => a,
            Self::FromSigned if to == 32 => (signed(integer, from) as f32).into(),
            Self::FromSigned => signed(integer, from) as f64,
            Self::FromUnsigned if to == 32 => (integer as f32).into(),
            Self::FromUnsigned => integer as f64,
            Self::ToUnsigned => return (a as u128).min(mask(to)),
            Self::ToSigned => {
                let max = mask(to - 1) as i128;
                return (a as i128).clamp(-max - 1, max) as u128 & mask(to);
            }
        };
        from_f64(to, wide)
    }
}

impl Term {
    /// Rust leaves the sign and payload of a computed NaN open, so a constant NaN is never returned.
    pub fn float(op: FloatOp, width: Width, given: &[Self]) -> Self {
        let mut operands = [Self::FALSE; 3];
        operands[..given.len()].copy_from_slice(given);
        if matches!(op, FloatOp::Add | FloatOp::Mul) {
            (operands[0], operands[1]) = operands[0].ordered(operands[1]);
        }
        let node = Node::Float(op, operands);
        if !given.iter().all(|operand| operand.is_constant()) {
            return intern(width, node);
        }
        let bits = node.apply(width, |operand| operand.as_constant().unwrap_or_default());
        let result = Self::constant(width, bits);
        if op.gives_float() { result.with_any_nan() } else { result }
    }

    /// Replaces a NaN by an unknown quiet one.
    pub fn with_any_nan(self) -> Self {
        let is_nan = self.is_nan();
        if is_nan == Self::FALSE {
            return self;
        }
        let quiet = self.like(from_f64(self.width(), f64::NAN));
        is_nan.ite(Self::variable(self.width(), false).or(quiet), self)
    }

    fn magnitude(self) -> Self {
        self.extract(0, self.width() - 1)
    }

    fn sign(self) -> Self {
        self.bit(self.width() - 1)
    }

    pub fn is_nan(self) -> Self {
        self.like(from_f64(self.width(), f64::INFINITY)).magnitude().ult(self.magnitude())
    }

    pub fn float_neg(self) -> Self {
        self.sign().not().concat(self.magnitude())
    }

    pub fn float_abs(self) -> Self {
        self.magnitude().zext(self.width())
    }

    pub fn copy_sign(self, from: Self) -> Self {
        from.sign().concat(self.magnitude())
    }

    pub fn unordered(self, other: Self) -> Self {
        self.is_nan().or(other.is_nan())
    }

    pub fn both_zero(self, other: Self) -> Self {
        self.magnitude().nonzero().or(other.magnitude().nonzero()).not()
    }

    pub fn float_eq(self, other: Self) -> Self {
        self.unordered(other).not().and(self.equals(other).or(self.both_zero(other)))
    }

    pub fn float_lt(self, other: Self) -> Self {
        let (a, b) = (self.magnitude(), other.magnitude());
        let when_negative = other.sign().ite(b.ult(a), self.both_zero(other).not());
        let less = self.sign().ite(when_negative, other.sign().not().and(a.ult(b)));
        self.unordered(other).not().and(less)
    }
}
