//! IEEE 754 arithmetic on the bit patterns of `f32` and `f64`. Comparisons and sign operations are
//! plain bit-vector terms; only rounding operations need a solver's theory of floats.

use super::arena::{self, intern};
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
    /// Solvers take it for any value. Only evaluation is exact.
    Rem,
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
            Self::Add | Self::Sub | Self::Mul | Self::Div | Self::Rem => 2,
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
        // An f64 has over twice the precision of an f32, so these six round correctly twice.
        let wide = match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => a % b,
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
    pub fn float(op: FloatOp, width: Width, given: &[Self]) -> Self {
        let takes_floats = !matches!(op, FloatOp::FromSigned | FloatOp::FromUnsigned);
        let mut operands = [Self::FALSE; 3];
        for (operand, &term) in operands.iter_mut().zip(given) {
            *operand = if takes_floats { term.numeric() } else { term };
        }
        if matches!(op, FloatOp::Add | FloatOp::Mul) {
            (operands[0], operands[1]) = operands[0].ordered(operands[1]);
        }
        let node = Node::Float(op, operands);
        let result = if operands.iter().all(|operand| operand.is_constant()) {
            Self::constant(
                width,
                node.apply(width, |operand| operand.as_constant().unwrap_or_default()),
            )
        } else if op == FloatOp::Rem {
            intern(width, node).as_remainder(operands[0], operands[1])
        } else {
            intern(width, node)
        };
        if takes_floats && op.gives_float() { result.with_any_nan() } else { result }
    }

    /// The same value, in a form that shows a solver the sign and the size of `a % b`.
    fn as_remainder(self, a: Self, b: Self) -> Self {
        let (size, limit) = (self.float_abs(), b.float_abs());
        let infinity = self.like(from_f64(self.width(), f64::INFINITY));
        let is_number = a.float_abs().ult(infinity).and(limit.nonzero()).and(b.is_nan().not());
        let reduced = size.ult(limit).ite(size, self.like(0)).copy_sign(a);
        is_number.ite(
            a.float_abs().ult(limit).ite(a, reduced),
            self.like(from_f64(self.width(), f64::NAN)),
        )
    }

    /// The smaller or larger float. A NaN loses to a number, and either zero may win a tie.
    pub fn float_extreme(self, other: Self, is_max: bool) -> Self {
        let (a, b) = (self.numeric(), other.numeric());
        let beats = if is_max { b.float_lt(a) } else { a.float_lt(b) };
        let is_tie = a.both_zero(b).and(a.equals(b).not());
        let wins_tie =
            if is_tie == Self::FALSE { is_tie } else { is_tie.and(Self::variable(1, false)) };
        b.is_nan().or(beats).or(wins_tie).ite(a, b).with_any_nan()
    }

    /// Rust leaves the sign and payload of a computed NaN open, anew for each operation.
    pub fn with_any_nan(self) -> Self {
        let (is_nan, width) = (self.is_nan(), self.width());
        if is_nan == Self::FALSE {
            return self;
        }
        let (bits, usual) = (Self::variable(width, false), self.like(from_f64(width, f64::NAN)));
        let nan = bits.or(self.like(from_f64(width, f64::INFINITY)));
        let nan = nan.is_nan().ite(nan, usual.copy_sign(bits)).standing_for(usual);
        is_nan.ite(nan, self).standing_for(self.numeric())
    }

    /// The same float, but perhaps another NaN. Whatever does not look at a NaN's bits uses this,
    /// so that equal computations are still equal terms.
    pub fn numeric(self) -> Self {
        if self.index().is_none() {
            return self;
        }
        arena::numeric(self).unwrap_or_else(|| match self.node() {
            Node::Ite(test, yes, no) if self.theories().floats => {
                let numeric = test.ite(yes.numeric(), no.numeric());
                arena::set_numeric(self, numeric);
                numeric
            }
            _ => self,
        })
    }

    fn standing_for(self, numeric: Self) -> Self {
        if self != numeric {
            arena::set_numeric(self, numeric);
        }
        self
    }

    /// An operation on the sign, which leaves a NaN a NaN.
    fn with_sign(self, change: impl Fn(Self) -> Self) -> Self {
        change(self).standing_for(change(self.numeric()))
    }

    fn magnitude(self) -> Self {
        self.extract(0, self.width() - 1)
    }

    fn sign(self) -> Self {
        self.bit(self.width() - 1)
    }

    pub fn is_nan(self) -> Self {
        self.like(from_f64(self.width(), f64::INFINITY)).magnitude().ult(self.numeric().magnitude())
    }

    pub fn float_neg(self) -> Self {
        self.with_sign(|x| x.sign().not().concat(x.magnitude()))
    }

    pub fn float_abs(self) -> Self {
        self.with_sign(|x| x.magnitude().zext(x.width()))
    }

    pub fn copy_sign(self, from: Self) -> Self {
        self.with_sign(|x| from.sign().concat(x.magnitude()))
    }

    pub fn unordered(self, other: Self) -> Self {
        self.is_nan().or(other.is_nan())
    }

    fn both_zero(self, other: Self) -> Self {
        self.magnitude().nonzero().or(other.magnitude().nonzero()).not()
    }

    pub fn float_eq(self, other: Self) -> Self {
        let (a, b) = (self.numeric(), other.numeric());
        a.unordered(b).not().and(a.equals(b).or(a.both_zero(b)))
    }

    pub fn float_lt(self, other: Self) -> Self {
        let (x, y) = (self.numeric(), other.numeric());
        let (a, b) = (x.magnitude(), y.magnitude());
        let when_negative = y.sign().ite(b.ult(a), x.both_zero(y).not());
        let less = x.sign().ite(when_negative, y.sign().not().and(a.ult(b)));
        x.unordered(y).not().and(less)
    }
}
