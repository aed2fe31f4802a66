//! The operations, and their meaning on constants. Each is total and means what it does in SMT-LIB.

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::{FloatOp, IntegerOp, ObjectId, Term, Width};

#[inline]
pub const fn mask(width: Width) -> u128 {
    if width == 0 { 0 } else { u128::MAX >> (128 - width) }
}

/// The two's complement reading of the low `width` bits.
#[inline]
pub const fn signed(value: u128, width: Width) -> i128 {
    ((value << (128 - width)) as i128) >> (128 - width)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    SDiv,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
}

impl Binary {
    #[inline]
    pub fn apply(self, width: Width, a: u128, b: u128) -> u128 {
        let (sa, sb) = (signed(a, width), signed(b, width));
        let shift_fits = b < width.into();
        mask(width)
            & match self {
                Self::Add => a.wrapping_add(b),
                Self::Sub => a.wrapping_sub(b),
                Self::Mul => a.wrapping_mul(b),
                Self::UDiv => a.checked_div(b).unwrap_or(u128::MAX),
                Self::URem => a.checked_rem(b).unwrap_or(a),
                Self::SDiv if b == 0 => (if sa < 0 { 1 } else { -1i128 }) as u128,
                Self::SDiv => sa.wrapping_div(sb) as u128,
                Self::SRem if b == 0 => a,
                Self::SRem => sa.wrapping_rem(sb) as u128,
                Self::And => a & b,
                Self::Or => a | b,
                Self::Xor => a ^ b,
                Self::Shl if shift_fits => a << b,
                Self::LShr if shift_fits => a >> b,
                Self::Shl | Self::LShr => 0,
                Self::AShr => (sa >> b.min(127)) as u128,
            }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Compare {
    Eq,
    Ult,
    Slt,
}

impl Compare {
    #[inline]
    pub fn apply(self, width: Width, a: u128, b: u128) -> bool {
        match self {
            Self::Eq => a == b,
            Self::Ult => a < b,
            Self::Slt => signed(a, width) < signed(b, width),
        }
    }
}

/// Whether the exact result of an operation lies outside its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Overflow {
    UAdd,
    SAdd,
    USub,
    SSub,
    UMul,
    SMul,
}

impl Overflow {
    pub fn operation(self) -> Binary {
        match self {
            Self::UAdd | Self::SAdd => Binary::Add,
            Self::USub | Self::SSub => Binary::Sub,
            Self::UMul | Self::SMul => Binary::Mul,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::SAdd | Self::SSub | Self::SMul)
    }

    pub fn apply(self, width: Width, a: u128, b: u128) -> bool {
        let (sa, sb) = (signed(a, width), signed(b, width));
        let unsigned_misfit = |exact: Option<u128>| exact.is_none_or(|value| value > mask(width));
        let signed_misfit =
            |exact: Option<i128>| exact.is_none_or(|value| signed(value as u128, width) != value);
        match self {
            Self::UAdd => unsigned_misfit(a.checked_add(b)),
            Self::USub => a < b,
            Self::UMul => unsigned_misfit(a.checked_mul(b)),
            Self::SAdd => signed_misfit(sa.checked_add(sb)),
            Self::SSub => signed_misfit(sa.checked_sub(sb)),
            Self::SMul => signed_misfit(sa.checked_mul(sb)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(u128),
    Variable {
        number: u32,
        is_signed: bool,
    },
    /// Where an object starts: an unknown, within [`super::Range::of_address`].
    Address(ObjectId),
    /// An address plus an offset. It may only be used to reach that object.
    Offset(ObjectId, Term),
    Not(Term),
    Binary(Binary, Term, Term),
    Compare(Compare, Term, Term),
    Overflows(Overflow, Term, Term),
    Ite(Term, Term, Term),
    /// The bits from this position up.
    Extract(Term, Width),
    /// The high part, then the low part.
    Concat(Term, Term),
    ZExt(Term),
    SExt(Term),
    /// Operands beyond the operation's arity are false.
    Float(FloatOp, [Term; 3]),
    /// An operand beyond the operation's arity is zero.
    Integer(IntegerOp, [Term; 2]),
}

impl Node {
    pub fn operands(self) -> SmallVec<[Term; 3]> {
        match self {
            Self::Constant(_) | Self::Variable { .. } | Self::Address(_) => smallvec![],
            Self::Offset(object, offset) => smallvec![Term::address(object), offset],
            Self::Not(a) | Self::Extract(a, _) | Self::ZExt(a) | Self::SExt(a) => smallvec![a],
            Self::Binary(_, a, b)
            | Self::Compare(_, a, b)
            | Self::Overflows(_, a, b)
            | Self::Concat(a, b) => smallvec![a, b],
            Self::Ite(test, yes, no) => smallvec![test, yes, no],
            Self::Float(op, operands) => SmallVec::from_slice(&operands[..op.arity()]),
            Self::Integer(op, operands) => SmallVec::from_slice(&operands[..op.arity()]),
        }
    }

    /// The value of a compound node, given a way to get those of its operands.
    #[inline]
    pub fn apply(self, width: Width, mut value: impl FnMut(Term) -> u128) -> u128 {
        mask(width)
            & match self {
                Self::Constant(constant) => constant,
                Self::Variable { .. } | Self::Address(_) => unreachable!("a model gives unknowns"),
                Self::Offset(object, offset) => value(Term::address(object)) + value(offset),
                Self::Integer(..) => unreachable!("an integer does not fit the result"),
                Self::Not(a) => !value(a),
                Self::Binary(Binary::And, a, _) if value(a) == 0 => 0,
                Self::Binary(op, a, b) => op.apply(width, value(a), value(b)),
                Self::Compare(op, a, b) => op.apply(a.width(), value(a), value(b)).into(),
                Self::Overflows(op, a, b) => op.apply(a.width(), value(a), value(b)).into(),
                Self::Ite(test, yes, no) => {
                    let chosen = if value(test) == 1 { yes } else { no };
                    value(chosen)
                }
                Self::Extract(a, low) => value(a) >> low,
                Self::Concat(high, low) => (value(high) << low.width()) | value(low),
                Self::ZExt(a) => value(a),
                Self::SExt(a) => signed(value(a), a.width()) as u128,
                Self::Float(op, operands) => {
                    op.apply(operands[0].width(), width, operands.map(value))
                }
            }
    }

    pub(super) fn name(self) -> String {
        match self {
            Self::Binary(op, ..) => format!("{op:?}"),
            Self::Compare(op, ..) => format!("{op:?}"),
            Self::Overflows(op, ..) => format!("{op:?}Overflows"),
            Self::Float(op, _) => format!("Float{op:?}"),
            Self::Extract(_, low) => format!("Extract{low}"),
            Self::Integer(op, _) => format!("Integer{op:?}"),
            Self::Not(_) => "Not".to_owned(),
            Self::Ite(..) => "Ite".to_owned(),
            Self::Concat(..) => "Concat".to_owned(),
            Self::ZExt(_) => "ZExt".to_owned(),
            Self::SExt(_) => "SExt".to_owned(),
            Self::Offset(..) => "Offset".to_owned(),
            Self::Constant(_) | Self::Variable { .. } | Self::Address(_) => "Leaf".to_owned(),
        }
    }
}
