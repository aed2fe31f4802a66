//! Building terms that take words apart, put them together and count their bits.

use super::arena::intern;
use super::{Binary, Node, Term, Width, mask, signed};

impl Term {
    /// The `width` bits from position `low` up.
    #[inline]
    pub fn extract(self, low: Width, width: Width) -> Self {
        debug_assert!(width > 0 && low + width <= self.width());
        if width == self.width() {
            self
        } else if let Some(value) = self.as_constant() {
            Self::constant(width, value >> low)
        } else {
            (self.simplify_extract(low, width))
                .unwrap_or_else(|| intern(width, Node::Extract(self, low)))
        }
    }

    pub fn bit(self, position: Width) -> Self {
        self.extract(position, 1)
    }

    fn simplify_extract(self, low: Width, width: Width) -> Option<Self> {
        let part = |term: Self| term.extract(low, width);
        match self.node() {
            Node::Extract(x, base) => Some(x.extract(base + low, width)),
            Node::Not(x) => Some(part(x).not()),
            Node::ZExt(x) if low >= x.width() => Some(Self::zero(width)),
            Node::ZExt(x) => Some(x.extract(low, width.min(x.width() - low)).zext(width)),
            Node::SExt(x) => {
                let low = low.min(x.width() - 1);
                Some(x.extract(low, width.min(x.width() - low)).sext(width))
            }
            Node::Concat(high, rest) => Some(if low >= rest.width() {
                high.extract(low - rest.width(), width)
            } else if low + width <= rest.width() {
                part(rest)
            } else {
                let below = rest.width() - low;
                high.extract(0, width - below).concat(rest.extract(low, below))
            }),
            Node::Ite(test, yes, no) => self.map_leaves(&part).or_else(|| {
                let is_packed = |x: Self| matches!(x.node(), Node::Constant(_) | Node::Concat(..));
                (is_packed(yes) && is_packed(no)).then(|| test.ite(part(yes), part(no)))
            }),
            Node::Binary(op @ (Binary::And | Binary::Or | Binary::Xor), x, y)
                if y.is_constant() =>
            {
                Some(part(x).binary(op, part(y)))
            }
            // No carry comes from below: a byte offset turns back into an index.
            Node::Binary(op @ (Binary::Add | Binary::Sub), x, y)
                if low > 0 && [x, y].iter().all(|z| z.range().zeros.trailing_ones() >= low) =>
            {
                let is_plain = |z: Self| matches!(z.node(), Node::Constant(_) | Node::Concat(..));
                (is_plain(x) && is_plain(y)).then(|| part(x).binary(op, part(y)))
            }
            _ => None,
        }
    }

    /// This term above `low`.
    pub fn concat(self, low: Self) -> Self {
        let width = self.width() + low.width();
        if let (Some(a), Some(b)) = (self.as_constant(), low.as_constant()) {
            return Self::constant(width, (a << low.width()) | b);
        }
        self.fuse(low).unwrap_or_else(|| match (self.node(), low.node()) {
            (Node::ZExt(x), _) => x.concat(low).zext(width),
            (_, Node::Concat(middle, rest)) if let Some(top) = self.fuse(middle) => {
                top.concat(rest)
            }
            (Node::Concat(top, middle), _) if let Some(rest) = middle.fuse(low) => top.concat(rest),
            _ => intern(width, Node::Concat(self, low)),
        })
    }

    /// Joins two parts that were cut from one term, or come from one choice.
    fn fuse(self, low: Self) -> Option<Self> {
        let width = self.width() + low.width();
        if self.is_zero() {
            return Some(low.zext(width));
        }
        match (self.node(), low.node()) {
            (Node::Constant(_), Node::Constant(_)) => Some(self.concat(low)),
            (Node::Extract(x, start), _)
                if start >= low.width() && x.extract(start - low.width(), low.width()) == low =>
            {
                Some(x.extract(start - low.width(), width))
            }
            (Node::Ite(test, a, b), Node::Ite(same, x, y)) if test == same => {
                let joins = |top: Self, rest: Self| top.fuse(rest);
                Some(test.ite(joins(a, x)?, joins(b, y)?))
            }
            (_, Node::Constant(_)) => self.map_leaves(&|leaf| leaf.concat(low)),
            (Node::Constant(_), _) => low.map_leaves(&|leaf| self.concat(leaf)),
            _ => None,
        }
    }

    #[inline]
    pub fn zext(self, width: Width) -> Self {
        debug_assert!(width >= self.width());
        if width == self.width() {
            return self;
        } else if let Some(value) = self.as_constant() {
            return Self::constant(width, value);
        } else if self.width() == 1 {
            return self.ite(Self::constant(width, 1), Self::zero(width));
        }
        match self.node() {
            Node::ZExt(x) => x.zext(width),
            Node::Extract(x, 0) if x.range().umax <= mask(self.width()) => x.resize(width),
            _ => (self.map_leaves(&|leaf| leaf.zext(width)))
                .unwrap_or_else(|| intern(width, Node::ZExt(self))),
        }
    }

    /// Truncates, or extends with zeros, without looking through a truncation.
    pub fn resize(self, width: Width) -> Self {
        if width <= self.width() { self.extract(0, width) } else { self.zext(width) }
    }

    pub fn sext(self, width: Width) -> Self {
        debug_assert!(width >= self.width());
        if width == self.width() {
            return self;
        } else if let Some(value) = self.as_constant() {
            return Self::constant(width, signed(value, self.width()) as u128);
        } else if self.width() == 1 {
            return self.ite(Self::ones(width), Self::zero(width));
        }
        match self.node() {
            _ if self.range().smin >= 0 => self.zext(width),
            Node::SExt(x) => x.sext(width),
            Node::Extract(x, 0) if x.range().fits_signed(self.width()) => x.resize_signed(width),
            _ => (self.map_leaves(&|leaf| leaf.sext(width)))
                .unwrap_or_else(|| intern(width, Node::SExt(self))),
        }
    }

    pub fn resize_signed(self, width: Width) -> Self {
        if width <= self.width() { self.extract(0, width) } else { self.sext(width) }
    }

    /// Reverses the order of the parts of this width: 8 swaps bytes, 1 reverses bits.
    pub fn reverse(self, part: Width) -> Self {
        let parts = (0..self.width() / part).map(|index| self.extract(index * part, part));
        parts.reduce(Self::concat).expect("a term has at least one part")
    }

    pub fn count_ones(self) -> Self {
        let width = self.width();
        if let Some(value) = self.as_constant() {
            return self.like(value.count_ones().into());
        } else if width == 1 {
            return self;
        }
        let narrow = width.ilog2() + 1;
        let count = |low: Width, bits: Width| self.extract(low, bits).count_ones().resize(narrow);
        count(0, width / 2).add(count(width / 2, width - width / 2)).zext(width)
    }

    pub fn leading_zeros(self) -> Self {
        match self.as_constant() {
            Some(value) => self.like((value.leading_zeros() - (128 - self.width())).into()),
            None => self.zeros_before_one((0..self.width()).rev()),
        }
    }

    pub fn trailing_zeros(self) -> Self {
        match self.as_constant() {
            Some(value) => self.like(value.trailing_zeros().min(self.width()).into()),
            None => self.zeros_before_one(0..self.width()),
        }
    }

    fn zeros_before_one(
        self,
        positions: impl DoubleEndedIterator<Item = Width> + ExactSizeIterator,
    ) -> Self {
        let count = |value: usize| Self::constant(self.width().ilog2() + 1, value as u128);
        let choose = |rest: Self, (index, at): (usize, Width)| self.bit(at).ite(count(index), rest);
        positions.enumerate().rev().fold(count(self.width() as usize), choose).zext(self.width())
    }

    /// One stage for each bit of the amount, in an order such that opposite rotations cancel.
    fn rotate(self, amount: Self, is_rightwards: bool) -> Self {
        let (width, stages) = (self.width(), self.width().ilog2());
        (0..stages).fold(self, |word, index| {
            let stage = if is_rightwards { stages - 1 - index } else { index };
            let split = if is_rightwards { 1 << stage } else { width - (1 << stage) };
            let turned =
                |word: Self| word.extract(0, split).concat(word.extract(split, width - split));
            let test = amount.bit(stage);
            match word.node() {
                Node::Ite(same, yes, no) if same == test => test.ite(turned(yes), no),
                _ => test.ite(turned(word), word),
            }
        })
    }

    /// The high half of `self` above `low`, shifted left by `amount` modulo the width.
    pub fn funnel_left(self, low: Self, amount: Self) -> Self {
        if self == low && self.width().is_power_of_two() {
            return self.rotate(amount, false);
        }
        let width = self.like(self.width().into());
        let amount = amount.binary(Binary::URem, width);
        self.binary(Binary::Shl, amount).or(low.binary(Binary::LShr, width.sub(amount)))
    }

    /// The low half of `self` above `low`, shifted right by `amount` modulo the width.
    pub fn funnel_right(self, low: Self, amount: Self) -> Self {
        if self == low && self.width().is_power_of_two() {
            return self.rotate(amount, true);
        }
        let width = self.like(self.width().into());
        let amount = amount.binary(Binary::URem, width);
        self.binary(Binary::Shl, width.sub(amount)).or(low.binary(Binary::LShr, amount))
    }
}
