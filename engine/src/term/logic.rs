//! Building bitwise operations and choices. Conditions are kept as conjunctions and negations.

use super::arena::intern;
use super::{Binary, Compare, Node, Term, mask};

impl Term {
    #[inline]
    pub fn not(self) -> Self {
        if let Some(value) = self.as_constant() {
            return self.like(!value);
        }
        match self.node() {
            Node::Not(inner) => inner,
            _ => (self.map_leaves(&Self::not))
                .unwrap_or_else(|| intern(self.width(), Node::Not(self))),
        }
    }

    #[inline]
    pub fn and(self, other: Self) -> Self {
        self.binary(Binary::And, other)
    }

    #[inline]
    pub fn or(self, other: Self) -> Self {
        if other.is_zero() { self } else { self.binary(Binary::Or, other) }
    }

    pub fn xor(self, other: Self) -> Self {
        self.binary(Binary::Xor, other)
    }

    pub fn implies(self, other: Self) -> Self {
        self.and(other.not()).not()
    }

    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions.into_iter().fold(Self::TRUE, Self::and)
    }

    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions.into_iter().fold(Self::FALSE, Self::or)
    }

    fn negated(self) -> Option<Self> {
        match self.node() {
            Node::Not(inner) => Some(inner),
            _ => None,
        }
    }

    fn is_opposite(self, other: Self) -> bool {
        self.negated() == Some(other) || other.negated() == Some(self)
    }

    /// The operands of a conjunction, in both orders.
    fn conjuncts(self) -> Option<[(Self, Self); 2]> {
        match self.node() {
            Node::Binary(Binary::And, a, b) => Some([(a, b), (b, a)]),
            _ => None,
        }
    }

    pub(super) fn simplify_and(self, other: Self) -> Option<Self> {
        if self == other || other.is_ones() {
            return Some(self);
        }
        if other.is_zero() || self.is_opposite(other) {
            return Some(self.like(0));
        }
        match other.as_constant() {
            Some(bits) => self.simplify_masking(bits),
            None if self.width() == 1 => [(self, other), (other, self)]
                .into_iter()
                .find_map(|(a, b)| a.absorb(b).or_else(|| a.unless_equal(b))),
            None => None,
        }
    }

    fn simplify_masking(self, bits: u128) -> Option<Self> {
        let width = self.width();
        let cleared = !bits & mask(width);
        if let Some((object, offset)) = self.as_pointer() {
            let align = u128::from(object.align());
            if bits < align {
                return Some(offset.and(self.like(bits)));
            } else if cleared < align {
                return Some(Self::pointer(object, offset.and(self.like(bits))));
            }
        }
        if cleared & !self.range().zeros == 0 {
            return Some(self);
        }
        let (low, count) = (bits.trailing_zeros(), bits.count_ones());
        if bits >> low == mask(count) {
            return Some(self.extract(low, count).zext(width).shl(low));
        }
        match self.node() {
            Node::Binary(Binary::And, x, inner) if inner.is_constant() => {
                Some(x.and(inner.and(self.like(bits))))
            }
            _ => None,
        }
    }

    /// An order between two terms that also differ, as a three-way comparison gives it.
    fn unless_equal(self, differ: Self) -> Option<Self> {
        let Node::Compare(Compare::Eq, x, y) = differ.negated()?.node() else { return None };
        let Node::Compare(op @ (Compare::Ult | Compare::Slt), a, b) =
            self.negated().unwrap_or(self).node()
        else {
            return None;
        };
        ((a, b) == (x, y) || (a, b) == (y, x))
            .then(|| if self.negated().is_some() { b.compare(op, a) } else { self })
    }

    /// Looks one level into a conjunction of conditions. This is what makes the guards of two
    /// branches cancel when they rejoin.
    fn absorb(self, other: Self) -> Option<Self> {
        for (x, _) in other.conjuncts().into_iter().flatten() {
            if x == self {
                return Some(other);
            } else if x.is_opposite(self) {
                return Some(Self::FALSE);
            }
        }
        let ours = self.negated().and_then(Self::conjuncts);
        for (x, y) in other.negated()?.conjuncts()? {
            if x == self {
                return Some(self.and(y.not()));
            } else if x.is_opposite(self) {
                return Some(self);
            }
            if let Some((_, z)) = ours.into_iter().flatten().find(|&(shared, _)| shared == x) {
                return Some(x.and(y.or(z)).not());
            }
        }
        None
    }

    pub(super) fn simplify_or(self, other: Self) -> Option<Self> {
        let width = self.width();
        if self == other || other.is_zero() {
            return Some(self);
        }
        if width == 1 {
            return Some(self.not().and(other.not()).not());
        }
        [(self, other), (other, self)].into_iter().find_map(|(high, low)| {
            let low_max = low.range().umax;
            if let Some((object, offset)) = high.as_pointer() {
                let is_tag = low_max < object.align().into();
                return is_tag.then(|| Self::pointer(object, offset.or(low)));
            }
            // Fields packed side by side.
            let split = high.range().zeros.trailing_ones();
            (split > 0 && split < width && low_max <= mask(split))
                .then(|| high.extract(split, width - split).concat(low.extract(0, split)))
        })
    }

    pub(super) fn simplify_xor(self, other: Self) -> Option<Self> {
        if self == other {
            return Some(self.like(0));
        } else if other.is_zero() {
            return Some(self);
        } else if other.is_ones() {
            return Some(self.not());
        }
        [(self, other), (other, self)].into_iter().find_map(|(a, b)| match a.node() {
            Node::Binary(Binary::Xor, x, y) if x == b => Some(y),
            Node::Binary(Binary::Xor, x, y) if y == b => Some(x),
            Node::Binary(Binary::Xor, x, y) if y.is_constant() && b.is_constant() => {
                Some(x.xor(y.xor(b)))
            }
            Node::Not(x) => Some(x.xor(b).not()),
            _ => None,
        })
    }

    /// `yes` if this condition holds, else `no`.
    #[inline]
    pub fn ite(self, yes: Self, no: Self) -> Self {
        debug_assert!(self.width() == 1 && yes.width() == no.width());
        if yes == no || self == Self::TRUE {
            yes
        } else if self == Self::FALSE {
            no
        } else {
            self.symbolic_ite(yes, no)
        }
    }

    fn symbolic_ite(self, yes: Self, no: Self) -> Self {
        if let Some(inner) = self.negated() {
            return inner.ite(no, yes);
        }
        if yes.width() == 1 {
            if yes == Self::TRUE || yes == self {
                return self.or(no);
            } else if yes == Self::FALSE {
                return self.not().and(no);
            } else if no == Self::TRUE {
                return self.implies(yes);
            } else if no == Self::FALSE || no == self {
                return self.and(yes);
            }
        }
        if let (Some((a, x)), Some((b, y))) = (yes.as_pointer(), no.as_pointer())
            && a == b
        {
            return Self::pointer(a, self.ite(x, y));
        }
        match (yes.node(), no.node()) {
            (Node::Ite(test, inner, _), _) if test == self => self.ite(inner, no),
            (_, Node::Ite(test, _, inner)) if test == self => self.ite(yes, inner),
            (Node::Ite(test, x, y), _) if y == no => self.and(test).ite(x, no),
            (Node::Ite(test, x, y), _) if x == no => self.and(test.not()).ite(y, no),
            (_, Node::Ite(test, x, y)) if x == yes => self.or(test).ite(yes, y),
            (_, Node::Ite(test, x, y)) if y == yes => self.not().and(test).ite(x, yes),
            (Node::ZExt(x), Node::ZExt(y)) if x.width() == y.width() => {
                self.ite(x, y).zext(yes.width())
            }
            _ => intern(yes.width(), Node::Ite(self, yes, no)),
        }
    }
}
