//! Building comparisons.

use super::arena::intern;
use super::{Binary, Compare, Node, Term, mask, signed};

/// A comparison with a constant is pushed this far into a chain of choices.
const DEEPEST_CHOICE: u32 = 16;

impl Term {
    #[inline]
    pub fn compare(self, op: Compare, other: Self) -> Self {
        debug_assert_eq!(self.width(), other.width());
        if let (Some(a), Some(b)) = (self.as_constant(), other.as_constant()) {
            return Self::truth(op.apply(self.width(), a, b));
        }
        if self == other {
            return Self::truth(op == Compare::Eq);
        }
        self.symbolic_compare(op, other)
    }

    fn symbolic_compare(self, op: Compare, other: Self) -> Self {
        let (a, b) = if op == Compare::Eq { self.ordered(other) } else { (self, other) };
        if let Some((_, offset)) = a.as_fixed_pointer()
            && (op, b.is_zero()) == (Compare::Eq, true)
            && offset >= 0
        {
            return Self::FALSE;
        }
        let simpler = match op {
            Compare::Eq => a.simplify_eq(b),
            Compare::Ult | Compare::Slt => a.simplify_less(op, b),
        };
        simpler.unwrap_or_else(|| intern(1, Node::Compare(op, a, b)))
    }

    pub fn equals(self, other: Self) -> Self {
        self.compare(Compare::Eq, other)
    }

    #[inline]
    pub fn nonzero(self) -> Self {
        if self.is_zero() { Self::FALSE } else { self.equals(self.like(0)).not() }
    }

    pub fn ult(self, other: Self) -> Self {
        self.compare(Compare::Ult, other)
    }

    pub fn ule(self, other: Self) -> Self {
        other.ult(self).not()
    }

    pub fn slt(self, other: Self) -> Self {
        self.compare(Compare::Slt, other)
    }

    pub fn is_negative(self) -> Self {
        self.slt(self.like(0))
    }

    fn simplify_eq(self, other: Self) -> Option<Self> {
        if self.width() == 1 {
            return Some(self.xor(other).not());
        }
        if let (Some((a, x)), Some((b, y))) = (self.as_pointer(), other.as_pointer()) {
            return (a == b).then(|| x.equals(y));
        }
        if self.range().meet(&other.range()).is_none() {
            return Some(Self::FALSE);
        }
        if let Some(value) = other.as_constant() {
            return self.simplify_eq_constant(other, value);
        }
        let ((a, left), (b, right)) = (self.without_constant(), other.without_constant());
        if a == b || left == right && left != 0 {
            return Some(if a == b { Self::truth(left == right) } else { a.equals(b) });
        }
        match (self.node(), other.node()) {
            (Node::ZExt(x), Node::ZExt(y)) => {
                let width = x.width().max(y.width());
                Some(x.zext(width).equals(y.zext(width)))
            }
            (Node::SExt(x), Node::SExt(y)) if x.width() == y.width() => Some(x.equals(y)),
            (Node::Binary(Binary::Xor, a, x), Node::Binary(Binary::Xor, b, y)) => {
                let pairs = [(a, x, b, y), (a, x, y, b), (x, a, b, y), (x, a, y, b)];
                pairs
                    .into_iter()
                    .find(|(shared, _, same, _)| shared == same)
                    .map(|(_, x, _, y)| x.equals(y))
            }
            (Node::Concat(a, x), Node::Concat(b, y)) if x.width() == y.width() => {
                Some(a.equals(b).and(x.equals(y)))
            }
            _ => None,
        }
    }

    fn simplify_eq_constant(self, constant: Self, value: u128) -> Option<Self> {
        match self.node() {
            // The ranges meet, so the constant fits the narrower width.
            Node::ZExt(x) | Node::SExt(x) => Some(x.equals(x.like(value))),
            Node::Not(x) => Some(x.equals(constant.not())),
            Node::Concat(high, low) => {
                let upper = high.equals(high.like(value >> low.width()));
                Some(upper.and(low.equals(low.like(value))))
            }
            Node::Binary(Binary::Add, x, y) if y.is_constant() => Some(x.equals(constant.sub(y))),
            Node::Binary(Binary::Xor, x, y) if y.is_constant() => Some(x.equals(constant.xor(y))),
            Node::Binary(Binary::Sub, x, y) if x.is_constant() => Some(y.equals(x.sub(constant))),
            Node::Binary(Binary::Sub | Binary::Xor, x, y) if value == 0 => Some(x.equals(y)),
            Node::Ite(..) => self.test_choices(&|leaf| leaf.equals(constant)),
            _ => None,
        }
    }

    /// Pushes a test into a choice whose alternatives are constants, or nearly all are.
    fn test_choices(self, test: &impl Fn(Self) -> Self) -> Option<Self> {
        if let Some(term) = self.map_leaves(test) {
            return Some(term);
        }
        let mut rest = self;
        for _ in 0..DEEPEST_CHOICE {
            match rest.node() {
                Node::Ite(_, yes, no) if yes.constant_leaves().is_some() => rest = no,
                Node::Ite(_, yes, no) if no.constant_leaves().is_some() => rest = yes,
                _ => {
                    let Node::Ite(choice, yes, no) = self.node() else { return None };
                    return (rest != self).then(|| choice.ite(test(yes), test(no)));
                }
            }
        }
        None
    }

    fn simplify_less(self, op: Compare, other: Self) -> Option<Self> {
        let width = self.width();
        if let (Some((a, x)), Some((b, y))) = (self.as_pointer(), other.as_pointer()) {
            let is_ordered = a == b && x.range().is_modest_offset() && y.range().is_modest_offset();
            return is_ordered.then(|| x.slt(y));
        }
        let (left, right) = (self.range(), other.range());
        if let Some(truth) = left.compare(op, &right) {
            return Some(Self::truth(truth));
        }
        if op == Compare::Slt && left.smin >= 0 && right.smin >= 0 {
            return Some(self.ult(other));
        }
        // The ranges leave the answer open, so the constant is not its type's largest value.
        if let Some(value) = self.as_constant() {
            return Some(other.compare(op, self.like(value.wrapping_add(1))).not());
        }
        let limit = other.as_constant();
        match (op, self.node(), other.node(), limit) {
            (Compare::Ult, _, _, Some(1)) => Some(self.equals(self.like(0))),
            (Compare::Ult, Node::ZExt(x), _, Some(value)) if value <= mask(x.width()) => {
                Some(x.ult(x.like(value)))
            }
            (Compare::Ult, Node::ZExt(x), Node::ZExt(y), _) => {
                let narrow = x.width().max(y.width());
                Some(x.zext(narrow).ult(y.zext(narrow)))
            }
            (Compare::Slt, Node::SExt(x), _, Some(value))
                if signed(value, width) == signed(value, x.width()) =>
            {
                Some(x.slt(x.like(value)))
            }
            (Compare::Slt, Node::SExt(x), Node::SExt(y), _) if x.width() == y.width() => {
                Some(x.slt(y))
            }
            (_, Node::Ite(..), _, Some(_)) => self.test_choices(&|leaf| leaf.compare(op, other)),
            _ => None,
        }
    }
}
