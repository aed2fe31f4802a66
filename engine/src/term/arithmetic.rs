//! Building sums, products, quotients and shifts.

use std::collections::BTreeMap;

use super::arena::intern;
use super::{Binary, Node, ObjectId, Overflow, Term, mask};

impl Term {
    #[inline]
    pub fn binary(self, op: Binary, other: Self) -> Self {
        let width = self.width();
        debug_assert_eq!(width, other.width());
        if let (Some(a), Some(b)) = (self.as_constant(), other.as_constant()) {
            return Self::constant(width, op.apply(width, a, b));
        }
        self.symbolic_binary(op, other)
    }

    fn symbolic_binary(self, op: Binary, other: Self) -> Self {
        use Binary::*;
        let commutes = matches!(op, Add | Mul | And | Or | Xor);
        let (a, b) = if commutes { self.ordered(other) } else { (self, other) };
        if a.index().is_some() || b.index().is_some() {
            let lifted = match (a.is_constant(), b.is_constant()) {
                (_, true) => a.map_leaves(&|leaf| leaf.binary(op, b)),
                (true, _) => b.map_leaves(&|leaf| a.binary(op, leaf)),
                _ => None,
            };
            if let Some(term) = lifted {
                return term;
            }
        }
        let simpler = match op {
            Add => a.simplify_add(b),
            Sub => a.simplify_sub(b),
            Mul => a.simplify_mul(b),
            UDiv | URem | SDiv | SRem => a.simplify_division(op, b),
            And => a.simplify_and(b),
            Or => a.simplify_or(b),
            Xor => a.simplify_xor(b),
            Shl | LShr | AShr => b.as_constant().map(|amount| a.shift_by_constant(op, amount)),
        };
        simpler.unwrap_or_else(|| intern(a.width(), Node::Binary(op, a, b)))
    }

    /// The operands of a commutative operation in their normal order: a constant goes last.
    pub(super) fn ordered(self, other: Self) -> (Self, Self) {
        if (self.is_constant(), self) <= (other.is_constant(), other) {
            (self, other)
        } else {
            (other, self)
        }
    }

    pub fn add(self, other: Self) -> Self {
        self.binary(Binary::Add, other)
    }

    pub fn sub(self, other: Self) -> Self {
        self.binary(Binary::Sub, other)
    }

    pub fn mul(self, other: Self) -> Self {
        self.binary(Binary::Mul, other)
    }

    pub fn neg(self) -> Self {
        Self::zero(self.width()).sub(self)
    }

    /// A constant of the same width.
    pub fn like(self, value: u128) -> Self {
        Self::constant(self.width(), value)
    }

    /// Moves a pointer. Unlike a sum, the result always belongs to the object of `self`.
    #[inline]
    pub fn offset_by(self, bytes: Self) -> Self {
        match self.as_pointer() {
            Some((object, offset)) => Self::pointer(object, offset.add(bytes)),
            None => self.add(bytes),
        }
    }

    /// Whether adding this to an address in the object may give one in another.
    fn may_lead_out_of(self, object: ObjectId) -> bool {
        let is_other =
            |unknown: Self| unknown.as_fixed_pointer().is_some_and(|(id, _)| id != object);
        self.support().has_address() && Self::unknowns(&[self]).into_iter().any(is_other)
    }

    /// The object and offset, if this is a sum in which all addresses but that one's cancel.
    pub fn as_sum_with_address(self) -> Option<(ObjectId, Self)> {
        const MOST_ADDENDS: usize = 64;
        let (mut counts, mut offset) = (BTreeMap::<ObjectId, i32>::new(), self.like(0));
        let mut pending = vec![(self, 1)];
        for _ in 0..MOST_ADDENDS {
            let Some((term, sign)) = pending.pop() else { break };
            match (term.as_pointer(), term.node()) {
                (Some((object, rest)), _) => {
                    *counts.entry(object).or_default() += sign;
                    pending.push((rest, sign));
                }
                (_, Node::Binary(op @ (Binary::Add | Binary::Sub), a, b))
                    if term.support().has_address() =>
                {
                    pending.extend([(a, sign), (b, if op == Binary::Add { sign } else { -sign })]);
                }
                _ => offset = if sign > 0 { offset.add(term) } else { offset.sub(term) },
            }
        }
        counts.retain(|_, count| *count != 0);
        match Vec::from_iter(counts)[..] {
            [(object, 1)] if pending.is_empty() => Some((object, offset)),
            _ => None,
        }
    }

    /// Splits `x + constant`.
    pub(super) fn without_constant(self) -> (Self, u128) {
        match self.node() {
            Node::Binary(Binary::Add, rest, addend) => match addend.as_constant() {
                Some(constant) => (rest, constant),
                None => (self, 0),
            },
            _ => (self, 0),
        }
    }

    fn simplify_add(self, other: Self) -> Option<Self> {
        if other.is_zero() {
            return Some(self);
        }
        match (self.as_pointer(), other.as_pointer()) {
            (Some((object, _)), None) if !other.may_lead_out_of(object) => {
                return Some(self.offset_by(other));
            }
            (None, Some((object, _))) if !self.may_lead_out_of(object) => {
                return Some(other.offset_by(self));
            }
            _ => {}
        }
        let ((a, left), (b, right)) = (self.without_constant(), other.without_constant());
        if let Some(constant) = other.as_constant() {
            return (left != 0).then(|| a.add(self.like(left.wrapping_add(constant))));
        }
        if left != 0 || right != 0 {
            return Some(a.add(b).add(self.like(left.wrapping_add(right))));
        }
        [(a, b), (b, a)].into_iter().find_map(|(first, second)| match first.node() {
            Node::Binary(Binary::Sub, x, y) if y == second => Some(x),
            Node::Binary(Binary::Sub, x, y) if x.is_zero() => Some(second.sub(y)),
            _ => None,
        })
    }

    fn simplify_sub(self, other: Self) -> Option<Self> {
        if self == other {
            return Some(self.like(0));
        }
        if let Some(constant) = other.as_constant() {
            return Some(self.add(self.like(constant.wrapping_neg())));
        }
        match (self.as_pointer(), other.as_pointer()) {
            (Some((a, x)), Some((b, y))) if a == b => return Some(x.sub(y)),
            (Some((object, x)), None) if !other.support().has_address() => {
                return Some(Self::pointer(object, x.sub(other)));
            }
            _ => {}
        }
        let ((a, left), (b, right)) = (self.without_constant(), other.without_constant());
        if left != 0 || right != 0 {
            return Some(a.sub(b).add(self.like(left.wrapping_sub(right))));
        }
        match (self.node(), other.node()) {
            (Node::Binary(Binary::Add, x, y), _) if x == other => Some(y),
            (Node::Binary(Binary::Add, x, y), _) if y == other => Some(x),
            (_, Node::Binary(Binary::Sub, x, y)) if x == self => Some(y),
            (_, Node::Binary(Binary::Add, x, y)) if x == self => Some(y.neg()),
            (_, Node::Binary(Binary::Add, x, y)) if y == self => Some(x.neg()),
            _ => None,
        }
    }

    fn simplify_mul(self, other: Self) -> Option<Self> {
        let Some(factor) = other.as_constant() else {
            // A product with one of a few constants is linear.
            return (self.map_leaves(&|leaf| other.mul(leaf)))
                .or_else(|| other.map_leaves(&|leaf| self.mul(leaf)));
        };
        match self.node() {
            _ if factor == 0 => Some(other),
            _ if other.is_ones() && self.width() > 1 => Some(self.neg()),
            Node::Binary(Binary::Mul, x, inner) if inner.is_constant() => {
                Some(x.mul(inner.mul(other)))
            }
            _ if factor.is_power_of_two() => Some(self.shl(factor.trailing_zeros())),
            _ => None,
        }
    }

    fn simplify_division(self, op: Binary, divisor: Self) -> Option<Self> {
        let (top, bottom) = (self.range(), divisor.range());
        if !divisor.is_constant()
            && let Some(term) = divisor.map_leaves(&|leaf| self.binary(op, leaf))
        {
            return Some(term);
        }
        let power = divisor.as_constant().filter(|value| value.is_power_of_two());
        match (op, power) {
            (Binary::SDiv, _) if top.smin >= 0 && bottom.smin > 0 => {
                Some(self.binary(Binary::UDiv, divisor))
            }
            (Binary::SRem, _) if top.smin >= 0 && bottom.smin > 0 => {
                Some(self.binary(Binary::URem, divisor))
            }
            (Binary::UDiv, Some(value)) => Some(self.lshr(value.trailing_zeros())),
            (Binary::URem, Some(value)) => Some(self.and(self.like(value - 1))),
            (Binary::URem, _) if top.umax < bottom.umin => Some(self),
            (Binary::UDiv | Binary::URem, _) => match self.node() {
                // The length of a slice, from the distance between its ends.
                Node::Binary(Binary::Mul, x, factor)
                    if factor == divisor
                        && bottom.umin > 0
                        && x.overflows(Overflow::UMul, factor) == Self::FALSE =>
                {
                    Some(if op == Binary::UDiv { x } else { self.like(0) })
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub fn shl(self, amount: u32) -> Self {
        self.shift_by_constant(Binary::Shl, amount.into())
    }

    pub fn lshr(self, amount: u32) -> Self {
        self.shift_by_constant(Binary::LShr, amount.into())
    }

    fn shift_by_constant(self, op: Binary, amount: u128) -> Self {
        let width = self.width();
        if op == Binary::AShr {
            let amount = amount.min(u128::from(width) - 1) as u32;
            return self.extract(amount, width - amount).sext(width);
        }
        match u32::try_from(amount) {
            Ok(0) => self,
            Ok(amount) if amount < width && op == Binary::Shl => {
                self.extract(0, width - amount).concat(Self::zero(amount))
            }
            Ok(amount) if amount < width => self.extract(amount, width - amount).zext(width),
            _ => self.like(0),
        }
    }

    pub fn overflows(self, op: Overflow, other: Self) -> Self {
        let width = self.width();
        if let (Some(a), Some(b)) = (self.as_constant(), other.as_constant()) {
            return Self::truth(op.apply(width, a, b));
        }
        let subtracts = op.operation() == Binary::Sub;
        let (a, b) = if subtracts { (self, other) } else { self.ordered(other) };
        match (op, b.as_constant()) {
            (Overflow::USub, _) => a.ult(b),
            (_, Some(0)) => Self::FALSE,
            (Overflow::UAdd, Some(addend)) => a.like(mask(width) - addend).ult(a),
            (Overflow::UMul, Some(factor)) => a.like(mask(width) / factor).ult(a),
            (Overflow::SAdd | Overflow::SSub, Some(_)) => {
                let (min, max) = (a.like(1 << (width - 1)), a.like(mask(width - 1)));
                let edge = |limit: Self| if subtracts { limit.add(b) } else { limit.sub(b) };
                let rises = b.slt(a.like(0)) == Self::truth(subtracts);
                if rises { edge(max).slt(a) } else { a.slt(edge(min)) }
            }
            (_, Some(_)) => (a.map_leaves(&|leaf| leaf.overflows(op, b)))
                .unwrap_or_else(|| intern(1, Node::Overflows(op, a, b))),
            (Overflow::UMul | Overflow::SMul, None) => (a
                .map_leaves(&|leaf| b.overflows(op, leaf)))
            .or_else(|| b.map_leaves(&|leaf| a.overflows(op, leaf)))
            .unwrap_or_else(|| intern(1, Node::Overflows(op, a, b))),
            _ => intern(1, Node::Overflows(op, a, b)),
        }
    }
}
