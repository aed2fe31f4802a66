//! A formula's integers have no sign. Rust's do.

use std::fmt;

use refute_engine::{Binary, Compare, Formula, Scalar, mask, signed, to_f64};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub width: u32,
    pub is_signed: bool,
    pub family: Family,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Integer,
    Size,
    Bool,
    Char,
    Float,
}

impl Type {
    pub const BOOL: Self = Self { width: 1, is_signed: false, family: Family::Bool };

    pub fn drawn(scalar: Scalar) -> Self {
        let family = match scalar {
            Scalar::Bool => Family::Bool,
            Scalar::Char => Family::Char,
            Scalar::Usize | Scalar::Isize => Family::Size,
            Scalar::F32 | Scalar::F64 => Family::Float,
            _ => Family::Integer,
        };
        Self { width: scalar.width(), is_signed: scalar.is_signed(), family }
    }

    /// The type in which a formula needs the fewest casts.
    pub fn of(formula: &Formula) -> Self {
        let is_signed = extends_sign(formula);
        Self::preferred(formula).unwrap_or(Self {
            width: formula.width(),
            is_signed,
            family: Family::Integer,
        })
    }

    /// That of two values that must have the same.
    pub fn of_both([a, b]: &[Formula; 2]) -> Self {
        Self::preferred(a)
            .or(Self::preferred(b))
            .unwrap_or_else(|| Self::of(if let Formula::Constant(..) = a { b } else { a }))
    }

    /// `None` if any is as good, as for a constant or a cast.
    pub fn preferred(formula: &Formula) -> Option<Self> {
        let first =
            |operands: &[Formula]| operands.iter().find_map(Self::preferred).map(Self::numeric);
        match formula {
            _ if formula.width() == 1 => Some(Self::BOOL),
            Formula::Draw(_, scalar) => Some(Self::drawn(*scalar)),
            Formula::Named(_, value) => Some(Self::of(value)),
            Formula::Binary(op, both) if let Some(is_signed) = sign_needed(*op) => {
                Some(Self::of_both(both).with_sign(is_signed))
            }
            Formula::Binary(Binary::Shl, both) => first(&both[..1]),
            Formula::Binary(..) | Formula::Not(_) => first(formula.operands()),
            // A minimum or maximum.
            Formula::Choice(three)
                if let Formula::Compare(op @ (Compare::Ult | Compare::Slt), both) = &three[0]
                    && both.contains(&three[1])
                    && both.contains(&three[2]) =>
            {
                Some(Self::of_both(both).with_sign(*op == Compare::Slt))
            }
            Formula::Choice(three) => first(&three[1..]),
            _ => None,
        }
    }

    /// One that has arithmetic.
    pub fn numeric(self) -> Self {
        if self.family == Family::Char { Self { family: Family::Integer, ..self } } else { self }
    }

    pub fn with_sign(self, is_signed: bool) -> Self {
        Self { is_signed, ..self.numeric() }
    }

    pub fn is_float(self) -> bool {
        self.family == Family::Float
    }

    pub fn literal(self, bits: u128) -> String {
        let greatest = mask(self.width) >> u32::from(self.is_signed);
        match self.family {
            Family::Bool => (bits == 1).to_string(),
            Family::Char if let Some(character) = char::from_u32(bits as u32) => {
                format!("{character:?}")
            }
            Family::Float => match to_f64(self.width, bits) {
                value if value.is_nan() => format!("{self}::NAN"),
                f64::INFINITY => format!("{self}::INFINITY"),
                f64::NEG_INFINITY => format!("{self}::NEG_INFINITY"),
                value if self.width == 32 => format!("{:?}", value as f32),
                value => format!("{value:?}"),
            },
            _ if self.width > 8 && bits == greatest => format!("{self}::MAX"),
            _ if self.width > 8 && self.is_signed && bits == greatest + 1 => format!("{self}::MIN"),
            _ if self.is_signed => signed(bits, self.width).to_string(),
            _ => bits.to_string(),
        }
    }
}

/// Whether the outermost cast in some operand does.
fn extends_sign(formula: &Formula) -> bool {
    match formula {
        Formula::Resize { width, is_signed, value } => *is_signed && *width > value.width(),
        Formula::Choice(three) => three[1..].iter().any(extends_sign),
        other => other.operands().iter().any(extends_sign),
    }
}

pub fn sign_needed(op: Binary) -> Option<bool> {
    match op {
        Binary::UDiv | Binary::URem | Binary::LShr => Some(false),
        Binary::SDiv | Binary::SRem | Binary::AShr => Some(true),
        _ => None,
    }
}

/// Whether each of its values has a width that some type of Rust has.
pub fn is_expressible(formula: &Formula) -> bool {
    formula.parts().iter().all(|part| [1, 8, 16, 32, 64, 128].contains(&part.width()))
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.is_signed { 'i' } else { 'u' };
        match self.family {
            Family::Integer => write!(out, "{sign}{}", self.width),
            Family::Size => write!(out, "{sign}size"),
            Family::Bool => out.write_str("bool"),
            Family::Char => out.write_str("char"),
            Family::Float => write!(out, "f{}", self.width),
        }
    }
}
