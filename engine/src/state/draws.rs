//! The values that a path has drawn, in order. After a merge, which ones depends on the input.

use std::rc::Rc;

use crate::Scalar;
use crate::term::{Evaluator, Model, Term, Width};

enum Entry {
    Draw { before: Draws, scalar: Scalar, value: Term },
    Choice { condition: Term, yes: Draws, no: Draws },
}

#[derive(Clone, Default)]
pub struct Draws {
    last: Option<Rc<Entry>>,
    /// No input has drawn more values than this.
    pub count: usize,
}

impl Draws {
    pub fn push(&mut self, scalar: Scalar, value: Term) {
        let (count, before) = (self.count + 1, std::mem::take(self));
        *self = Self { last: Some(Rc::new(Entry::Draw { before, scalar, value })), count };
    }

    pub fn merge(&mut self, other: &Self, condition: Term) {
        if self.last.as_ref().map(Rc::as_ptr) != other.last.as_ref().map(Rc::as_ptr) {
            let (count, yes) = (self.count.max(other.count), std::mem::take(self));
            *self = Self {
                last: Some(Rc::new(Entry::Choice { condition, yes, no: other.clone() })),
                count,
            };
        }
    }

    /// Of a path that was never merged.
    pub fn values(&self) -> Vec<(Scalar, Term)> {
        self.under(&Model::default(), &mut Evaluator::default())
    }

    /// What one input draws.
    pub fn under(&self, model: &Model, evaluator: &mut Evaluator) -> Vec<(Scalar, Term)> {
        let (mut drawn, mut rest) = (Vec::new(), self);
        while let Some(entry) = rest.last.as_deref() {
            rest = match entry {
                Entry::Draw { before, scalar, value } => {
                    drawn.push((*scalar, *value));
                    before
                }
                Entry::Choice { condition, yes, .. } if evaluator.holds(model, *condition) => yes,
                Entry::Choice { no, .. } => no,
            };
        }
        drawn.reverse();
        drawn
    }
}

impl Scalar {
    pub(crate) fn named(name: &str) -> Option<Self> {
        use Scalar::*;
        let all =
            [Bool, Char, U8, U16, U32, U64, U128, Usize, I8, I16, I32, I64, I128, Isize, F32, F64];
        all.into_iter().find(|scalar| format!("{scalar:?}").to_lowercase() == name)
    }

    pub fn width(self) -> Width {
        use Scalar::*;
        match self {
            Bool => 1,
            U8 | I8 => 8,
            U16 | I16 => 16,
            U32 | I32 | F32 | Char => 32,
            U64 | I64 | F64 | Usize | Isize => 64,
            U128 | I128 => 128,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128 | Self::Isize)
    }
}
