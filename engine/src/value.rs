//! A scalar as the program sees it: its bits, and which of them are undefined.

use crate::term::{Binary, Term, Width};

/// The bits under `undefined` mean nothing: whatever observes a value first checks that it has no
/// such bits. So a choice between a value and garbage needs no choice between their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub bits: Term,
    /// Set where a bit is uninitialised or poison.
    pub undefined: Term,
}

impl From<Term> for Value {
    #[inline]
    fn from(bits: Term) -> Self {
        Self { bits, undefined: Term::zero(bits.width()) }
    }
}

impl Value {
    pub fn undefined(width: Width) -> Self {
        Self { bits: Term::zero(width), undefined: Term::ones(width) }
    }

    pub fn width(self) -> Width {
        self.bits.width()
    }

    #[inline]
    pub fn is_defined(self) -> bool {
        self.undefined.is_zero()
    }

    pub fn is_garbage(self) -> bool {
        self.undefined.is_ones()
    }

    /// A result that is wholly undefined if any bit of any operand is.
    #[inline]
    pub fn computed(bits: Term, operands: &[Self]) -> Self {
        if operands.iter().all(|operand| operand.is_defined()) {
            return bits.into();
        }
        let tainted = Term::any(operands.iter().map(|operand| operand.undefined.nonzero()));
        Self::from(bits).poisoned_if(tainted)
    }

    pub fn poisoned_if(self, condition: Term) -> Self {
        Self { undefined: condition.ite(Term::ones(self.width()), self.undefined), ..self }
    }

    /// Applies an operation that only moves bits about.
    #[inline]
    pub fn rearranged(self, operation: impl Fn(Term) -> Term) -> Self {
        let bits = operation(self.bits);
        if self.is_defined() {
            bits.into()
        } else {
            Self { bits, undefined: operation(self.undefined) }
        }
    }

    pub fn extract(self, low: Width, width: Width) -> Self {
        self.rearranged(|term| term.extract(low, width))
    }

    pub fn concat(self, low: Self) -> Self {
        Self { bits: self.bits.concat(low.bits), undefined: self.undefined.concat(low.undefined) }
    }

    pub fn choice(condition: Term, yes: Self, no: Self) -> Self {
        let bits = match (yes.is_garbage(), no.is_garbage()) {
            (true, _) => no.bits,
            (_, true) => yes.bits,
            _ => condition.ite(yes.bits, no.bits),
        };
        Self { bits, undefined: condition.ite(yes.undefined, no.undefined) }
    }

    #[inline]
    pub fn binary(self, op: Binary, other: Self) -> Self {
        let bits = self.bits.binary(op, other.bits);
        if self.is_defined() && other.is_defined() {
            return bits.into();
        }
        let (a, b, either) = (self, other, self.undefined.or(other.undefined));
        let undefined = match op {
            // A defined zero on either side defines the result.
            Binary::And => either.and(a.bits.or(a.undefined)).and(b.bits.or(b.undefined)),
            Binary::Or => {
                either.and(a.bits.not().or(a.undefined)).and(b.bits.not().or(b.undefined))
            }
            Binary::Xor => either,
            // Carries only travel upwards.
            Binary::Add | Binary::Sub | Binary::Mul => either.or(either.neg()),
            Binary::Shl | Binary::LShr | Binary::AShr => {
                let shifted = Self { bits, undefined: a.undefined.binary(op, b.bits) };
                return shifted.poisoned_if(b.undefined.nonzero());
            }
            _ => return Self::computed(bits, &[a, b]),
        };
        Self { bits, undefined }
    }
}
