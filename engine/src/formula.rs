//! A condition on the draws of one input, or a value made from them. Unlike a term, it can leave
//! the engine, be shown to people, and come back in a question.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Scalar;
use crate::term::{Binary, Compare, Node, Overflow, Term, Width, mask, signed, to_f64};

/// A larger one helps nobody to understand anything.
const MOST_NODES: usize = 250;

/// Integers wrap, and have no sign of their own. A truth value has one bit.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Formula {
    /// The draw at this position of the input.
    Draw(usize, Scalar),
    Constant(Width, u128),
    Not(Box<Self>),
    Binary(Binary, Box<[Self; 2]>),
    Compare(Compare, Box<[Self; 2]>),
    Overflows(Overflow, Box<[Self; 2]>),
    /// As numbers, not as bits. The operation is `Eq` or `Slt`.
    CompareFloats(Compare, Box<[Self; 2]>),
    /// A test, and the values if it holds and if it does not.
    Choice(Box<[Self; 3]>),
    Resize {
        width: Width,
        is_signed: bool,
        value: Box<Self>,
    },
    /// The value of a variable of the source.
    Named(String, Box<Self>),
}

impl Formula {
    pub const TRUE: Self = Self::Constant(1, 1);

    pub fn binary(self, op: Binary, other: Self) -> Self {
        Self::Binary(op, [self, other].into())
    }

    pub fn compare(self, op: Compare, other: Self) -> Self {
        Self::Compare(op, [self, other].into())
    }

    pub fn constant_like(&self, bits: u128) -> Self {
        Self::Constant(self.width(), bits & mask(self.width()))
    }

    /// Whether it has these bits.
    pub fn is(self, bits: u128) -> Self {
        match (self.width(), bits) {
            (1, 0) => self.negated(),
            (1, _) => self,
            _ => self.clone().compare(Compare::Eq, self.constant_like(bits)),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(other.into()),
        }
    }

    /// Balanced, since a long chain would be too deep to send.
    pub fn all(conditions: &[Self]) -> Self {
        match conditions {
            [] => Self::TRUE,
            [only] => only.clone(),
            _ => {
                let (left, right) = conditions.split_at(conditions.len() / 2);
                Self::all(left).binary(Binary::And, Self::all(right))
            }
        }
    }

    /// What [`Self::all`] was given.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::Binary(Binary::And, both) if self.width() == 1 => {
                both.iter().flat_map(Self::conjuncts).collect()
            }
            other => vec![other],
        }
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Draw(..) | Self::Constant(..) => &[],
            Self::Not(value) | Self::Resize { value, .. } | Self::Named(_, value) => {
                std::slice::from_ref(value)
            }
            Self::Binary(_, both)
            | Self::Compare(_, both)
            | Self::Overflows(_, both)
            | Self::CompareFloats(_, both) => &both[..],
            Self::Choice(three) => &three[..],
        }
    }

    /// Itself and all within it, operands first.
    pub fn parts(&self) -> Vec<&Self> {
        self.operands().iter().flat_map(Self::parts).chain([self]).collect()
    }

    pub fn width(&self) -> Width {
        match self {
            Self::Draw(_, scalar) => scalar.width(),
            Self::Constant(width, _) | Self::Resize { width, .. } => *width,
            Self::Compare(..) | Self::Overflows(..) | Self::CompareFloats(..) => 1,
            Self::Not(value) | Self::Named(_, value) => value.width(),
            Self::Binary(_, both) => both[0].width(),
            Self::Choice(three) => three[1].width(),
        }
    }

    /// `draws` has the bits of each.
    pub fn value(&self, draws: &[u128]) -> u128 {
        let of = |index: usize| self.operands()[index].value(draws);
        let inner = || self.operands()[0].width();
        match self {
            Self::Draw(position, _) => draws[*position],
            Self::Constant(_, bits) => *bits,
            Self::Not(_) => !of(0) & mask(inner()),
            Self::Binary(op, _) => op.apply(inner(), of(0), of(1)),
            Self::Compare(op, _) => op.apply(inner(), of(0), of(1)).into(),
            Self::Overflows(op, _) => op.apply(inner(), of(0), of(1)).into(),
            Self::CompareFloats(op, _) => {
                let (a, b) = (to_f64(inner(), of(0)), to_f64(inner(), of(1)));
                (if *op == Compare::Eq { a == b } else { a < b }).into()
            }
            Self::Choice(_) => of(if of(0) == 1 { 1 } else { 2 }),
            Self::Resize { width, is_signed: true, .. } => {
                signed(of(0), inner()) as u128 & mask(*width)
            }
            Self::Resize { width, .. } => of(0) & mask(*width),
            Self::Named(..) => of(0),
        }
    }

    pub fn holds(&self, draws: &[u128]) -> bool {
        self.value(draws) == 1
    }

    pub(crate) fn term(&self, draws: &[Term]) -> Term {
        let of = |index: usize| self.operands()[index].term(draws);
        match self {
            Self::Draw(position, _) => draws[*position],
            Self::Constant(width, bits) => Term::constant(*width, *bits),
            Self::Not(_) => of(0).not(),
            Self::Binary(op, _) => of(0).binary(*op, of(1)),
            Self::Compare(op, _) => of(0).compare(*op, of(1)),
            Self::Overflows(op, _) => of(0).overflows(*op, of(1)),
            Self::CompareFloats(Compare::Eq, _) => of(0).float_eq(of(1)),
            Self::CompareFloats(..) => of(0).float_lt(of(1)),
            Self::Choice(_) => of(0).ite(of(1), of(2)),
            Self::Resize { width, is_signed: true, .. } => of(0).resize_signed(*width),
            Self::Resize { width, .. } => of(0).resize(*width),
            Self::Named(..) => of(0),
        }
    }
}

/// Turns terms into formulas.
#[derive(Default)]
pub(crate) struct Exporter {
    pub draws: FxHashMap<Term, Formula>,
    pub names: FxHashMap<Term, String>,
}

impl Exporter {
    /// `None` if it is large, or rests on anything but integers that were drawn.
    pub fn export(&self, term: Term) -> Option<Formula> {
        self.within(term, &mut { MOST_NODES })
    }

    fn within(&self, term: Term, nodes_left: &mut usize) -> Option<Formula> {
        *nodes_left = nodes_left.checked_sub(1)?;
        let width = term.width();
        let mut of = |operand: Term| self.within(operand, nodes_left);
        let resized = |value: Formula, is_signed: bool| Formula::Resize {
            width,
            is_signed,
            value: value.into(),
        };
        let shifted = |value: Formula, op: Binary, by: Width| match by {
            0 => value,
            _ => value.clone().binary(op, value.constant_like(by.into())),
        };
        let formula = match term.node() {
            Node::Constant(bits) => return Some(Formula::Constant(width, bits)),
            Node::Variable { .. } => return self.draws.get(&term).cloned(),
            Node::Not(a) => Formula::Not(of(a)?.into()),
            Node::Binary(op, a, b) => of(a)?.binary(op, of(b)?),
            Node::Compare(op, a, b) => of(a)?.compare(op, of(b)?),
            Node::Overflows(op, a, b) => Formula::Overflows(op, [of(a)?, of(b)?].into()),
            Node::Ite(test, yes, no) => Formula::Choice([of(test)?, of(yes)?, of(no)?].into()),
            Node::Extract(a, low) => resized(shifted(of(a)?, Binary::LShr, low), false),
            Node::Concat(high, low) if low.is_zero() => {
                shifted(resized(of(high)?, false), Binary::Shl, low.width())
            }
            Node::Concat(high, low) => shifted(resized(of(high)?, false), Binary::Shl, low.width())
                .binary(Binary::Or, resized(of(low)?, false)),
            Node::ZExt(a) => resized(of(a)?, false),
            Node::SExt(a) => resized(of(a)?, true),
            Node::Address(_) | Node::Offset(..) | Node::Float(..) | Node::Integer(..) => {
                return None;
            }
        };
        let is_cast = matches!(&formula, Formula::Resize { value, .. } if matches!(**value, Formula::Draw(..) | Formula::Named(..)));
        Some(match self.names.get(&term).filter(|_| !is_cast) {
            Some(name) => Formula::Named(name.clone(), formula.into()),
            None => formula,
        })
    }
}
