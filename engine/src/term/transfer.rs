//! The range of each operation's result, from the ranges of its operands.

use super::{Binary, Compare, Node, Overflow, Range, Term, Width, mask, signed};

impl Range {
    pub fn of(node: Node, width: Width, mut range: impl FnMut(Term) -> Self) -> Self {
        let truth = |known: Option<bool>| match known {
            Some(value) => Self::constant(1, value.into()),
            None => Self::full(1),
        };
        let loose = match node {
            Node::Constant(value) => return Self::constant(width, value),
            Node::Address(object) => return Self::of_address(object),
            Node::Variable { .. } | Node::Integer(..) => return Self::full(width),
            Node::Float(op, _) => {
                let operands: smallvec::SmallVec<[Self; 3]> =
                    node.operands().into_iter().map(range).collect();
                Self::of_float(op, width, &operands).unwrap_or(Self::full(width))
            }
            Node::Compare(op, a, b) => return truth(range(a).compare(op, &range(b))),
            Node::Overflows(op, a, b) => return truth(range(a).overflows(op, &range(b))),
            Node::Offset(object, offset) => Self::of_address(object).add(&range(offset)),
            Node::Not(a) => range(a).complement(),
            Node::Binary(op, a, b) => range(a).binary(op, &range(b)),
            Node::Ite(test, yes, no) => match range(test).as_constant() {
                Some(chosen) => range(if chosen == 1 { yes } else { no }),
                None => Self::of_choice(test, (yes, range(yes)), (no, range(no))),
            },
            Node::Extract(a, low) => range(a).extract(low, width),
            Node::Concat(high, low) => {
                let (shift, high, low) = (low.width(), range(high), range(low));
                let join = |top: u128, rest: u128| (top << shift) | rest;
                Self {
                    umin: join(high.umin, low.umin),
                    umax: join(high.umax, low.umax),
                    smin: (high.smin << shift) | low.umin as i128,
                    smax: (high.smax << shift) | low.umax as i128,
                    ..Self::bits(width, join(high.zeros, low.zeros), join(high.ones, low.ones))
                }
            }
            Node::ZExt(a) => {
                let inner = range(a);
                let bits = Self::bits(width, inner.zeros, inner.ones);
                Self { umin: inner.umin, umax: inner.umax, ..bits }
            }
            Node::SExt(a) => {
                let inner = range(a);
                let bits = Self::bits(width, inner.zeros, inner.ones);
                Self { smin: inner.smin, smax: inner.smax, ..bits }
            }
        };
        // Operands with no value at all belong to a path that no input takes.
        loose.tightened().unwrap_or(Self::full(width))
    }

    /// A minimum or maximum is bounded by both of its operands.
    fn of_choice(test: Term, (yes, a): (Term, Self), (no, b): (Term, Self)) -> Self {
        let mut both = a.join(&b);
        match test.node() {
            Node::Compare(Compare::Ult, x, y) if (x, y) == (yes, no) => {
                both.umax = a.umax.min(b.umax);
            }
            Node::Compare(Compare::Ult, x, y) if (x, y) == (no, yes) => {
                both.umin = a.umin.max(b.umin);
            }
            Node::Compare(Compare::Slt, x, y) if (x, y) == (yes, no) => {
                both.smax = a.smax.min(b.smax);
            }
            Node::Compare(Compare::Slt, x, y) if (x, y) == (no, yes) => {
                both.smin = a.smin.max(b.smin);
            }
            Node::Compare(op @ (Compare::Ult | Compare::Slt), x, limit) if limit.is_constant() => {
                let side = |term: Term, range: Self, holds: bool| match term == x {
                    true => range.constrained(op, &limit.range(), holds).map(|sides| sides.0),
                    false => Some(range),
                };
                if let (Some(a), Some(b)) = (side(yes, a, true), side(no, b, false)) {
                    both = a.join(&b);
                }
            }
            _ => {}
        }
        both
    }

    /// Both operands of a comparison, once its outcome is known.
    pub fn constrained(&self, op: Compare, other: &Self, holds: bool) -> Option<(Self, Self)> {
        let (mut a, mut b) = (*self, *other);
        match (op, holds) {
            (Compare::Eq, true) => return a.meet(&b).map(|both| (both, both)),
            (Compare::Eq, false) => {
                let avoid = |x: Self, y: &Self| y.as_constant().map_or(Some(x), |v| x.without(v));
                return avoid(a, other).zip(avoid(b, self));
            }
            (Compare::Ult, true) => {
                (a.umax, b.umin) =
                    (a.umax.min(b.umax.checked_sub(1)?), b.umin.max(a.umin.checked_add(1)?));
            }
            (Compare::Ult, false) => (a.umin, b.umax) = (a.umin.max(b.umin), b.umax.min(a.umax)),
            (Compare::Slt, true) => {
                (a.smax, b.smin) =
                    (a.smax.min(b.smax.checked_sub(1)?), b.smin.max(a.smin.checked_add(1)?));
            }
            (Compare::Slt, false) => (a.smin, b.smax) = (a.smin.max(b.smin), b.smax.min(a.smax)),
        }
        a.tightened().zip(b.tightened())
    }

    fn complement(&self) -> Self {
        let all = mask(self.width);
        Self {
            umin: !self.umax & all,
            umax: !self.umin & all,
            smin: !self.smax,
            smax: !self.smin,
            ..Self::bits(self.width, self.ones, self.zeros)
        }
    }

    /// Takes in an interval that starts at `low` and may wrap around.
    fn with_span(mut self, low: u128, span: Option<u128>) -> Self {
        let width = self.width;
        let Some(span) = span.filter(|&span| span <= mask(width)) else { return self };
        let (low, high) = (low & mask(width), low.wrapping_add(span) & mask(width));
        if low <= high {
            (self.umin, self.umax) = (self.umin.max(low), self.umax.min(high));
        }
        let (low, high) = (signed(low, width), signed(high, width));
        if low <= high {
            (self.smin, self.smax) = (self.smin.max(low), self.smax.min(high));
        }
        self
    }

    fn spans(&self) -> [(u128, u128); 2] {
        [(self.umin, self.umax - self.umin), (self.smin as u128, self.smax.abs_diff(self.smin))]
    }

    fn extract(&self, low: Width, width: Width) -> Self {
        let (smin, smax) = (self.smin >> low, self.smax >> low);
        let mut part = Self::bits(width, self.zeros >> low, self.ones >> low);
        // All but the sign, as for the size of a float.
        if low + width + 1 == self.width
            && let [Some(positive), Some(negative)] = self.pieces()
        {
            let size = |bits: u128| bits >> low & mask(width);
            (part.umin, part.umax) =
                (size(positive.0).min(size(negative.0)), size(positive.1).max(size(negative.1)));
        }
        part.with_span(self.umin >> low, Some((self.umax >> low) - (self.umin >> low)))
            .with_span(smin as u128, Some(smax.abs_diff(smin)))
    }

    fn sum(&self, other: &Self, carry: u128) -> Self {
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let most = (!self.zeros).wrapping_add(!other.zeros).wrapping_add(carry);
        let carries = !(most ^ self.zeros ^ other.zeros) | (least ^ self.ones ^ other.ones);
        let known = carries & (self.zeros | self.ones) & (other.zeros | other.ones);
        let mut result = Self::bits(self.width, !least & known, least & known);
        for (a, left) in self.spans() {
            for (b, right) in other.spans() {
                let low = a.wrapping_add(b).wrapping_add(carry);
                result = result.with_span(low, left.checked_add(right));
            }
        }
        result
    }

    pub fn add(&self, other: &Self) -> Self {
        self.sum(other, 0)
    }

    pub fn sub(&self, other: &Self) -> Self {
        self.sum(&other.complement(), 1)
    }

    /// The least and greatest exact results of an unsigned operation, where they fit 128 bits.
    fn exact_unsigned(&self, op: Binary, other: &Self) -> (Option<u128>, Option<u128>) {
        match op {
            Binary::Add => (self.umin.checked_add(other.umin), self.umax.checked_add(other.umax)),
            Binary::Sub => (self.umin.checked_sub(other.umax), self.umax.checked_sub(other.umin)),
            _ => (self.umin.checked_mul(other.umin), self.umax.checked_mul(other.umax)),
        }
    }

    /// The same for a signed operation, saturating, and whether it had to.
    fn exact_signed(&self, op: Binary, other: &Self) -> (i128, i128, bool) {
        let (mut low, mut high, mut saturated) = (i128::MAX, i128::MIN, false);
        for a in [self.smin, self.smax] {
            for b in [other.smin, other.smax] {
                let (value, exact) = match op {
                    Binary::Add => (a.saturating_add(b), a.checked_add(b)),
                    Binary::Sub => (a.saturating_sub(b), a.checked_sub(b)),
                    Binary::SDiv => (a.saturating_div(b), a.checked_div(b)),
                    _ => (a.saturating_mul(b), a.checked_mul(b)),
                };
                (low, high, saturated) =
                    (low.min(value), high.max(value), saturated || exact.is_none());
            }
        }
        (low, high, saturated)
    }

    fn overflows(&self, op: Overflow, other: &Self) -> Option<bool> {
        let full = Self::full(self.width);
        let (never, always) = if op.is_signed() {
            let (low, high, saturated) = self.exact_signed(op.operation(), other);
            (
                !saturated && full.smin <= low && high <= full.smax,
                low > full.smax || high < full.smin,
            )
        } else if op == Overflow::USub {
            return self.compare(Compare::Ult, other);
        } else {
            let (low, high) = self.exact_unsigned(op.operation(), other);
            (high.is_some_and(|high| high <= full.umax), low.is_none_or(|low| low > full.umax))
        };
        (never || always).then_some(always)
    }

    /// The result of an operation that is known not to overflow.
    pub fn without_overflow(&self, op: Overflow, other: &Self) -> Self {
        let full = Self::full(self.width);
        if op.is_signed() {
            let (low, high, _) = self.exact_signed(op.operation(), other);
            Self::signed(self.width, low.max(full.smin), high.min(full.smax))
        } else {
            let (low, high) = self.exact_unsigned(op.operation(), other);
            Self::unsigned(self.width, low.unwrap_or(0), high.unwrap_or(u128::MAX).min(full.umax))
        }
    }

    fn product(&self, other: &Self) -> Self {
        let trailing = self.zeros.trailing_ones() + other.zeros.trailing_ones();
        let mut result = Self::bits(self.width, mask(trailing.min(self.width)), 0);
        if let (Some(low), Some(high)) = self.exact_unsigned(Binary::Mul, other) {
            result = result.with_span(low, Some(high - low));
        }
        let (low, high, saturated) = self.exact_signed(Binary::Mul, other);
        result.with_span(low as u128, (!saturated).then(|| high.abs_diff(low)))
    }

    fn binary(&self, op: Binary, other: &Self) -> Self {
        let (a, b, width) = (self, other, self.width);
        if let (Some(x), Some(y)) = (a.as_constant(), b.as_constant()) {
            return Self::constant(width, op.apply(width, x, y));
        }
        let shift = |amount: u128| amount.min(127) as u32;
        let magnitude = |range: &Self| range.smin.unsigned_abs().max(range.smax.unsigned_abs());
        match op {
            Binary::Add => a.add(b),
            Binary::Sub => a.sub(b),
            Binary::Mul => a.product(b),
            Binary::UDiv if b.umin > 0 => Self::unsigned(width, a.umin / b.umax, a.umax / b.umin),
            Binary::URem if b.umin > 0 => Self::unsigned(width, 0, a.umax.min(b.umax - 1)),
            Binary::URem => Self::unsigned(width, 0, a.umax),
            Binary::SDiv if b.smin > 0 || b.smax < 0 => {
                let (low, high, saturated) = a.exact_signed(op, b);
                Self::full(width).with_span(low as u128, (!saturated).then(|| high.abs_diff(low)))
            }
            Binary::SRem => {
                let mut range = Self::signed(width, a.smin.min(0), a.smax.max(0));
                if b.umin > 0 {
                    let limit = (magnitude(b) - 1) as i128;
                    (range.smin, range.smax) = (range.smin.max(-limit), range.smax.min(limit));
                }
                range
            }
            Binary::And => {
                let bits = Self::bits(width, a.zeros | b.zeros, a.ones & b.ones);
                Self { umax: a.umax.min(b.umax), ..bits }
            }
            Binary::Or => {
                let bits = Self::bits(width, a.zeros & b.zeros, a.ones | b.ones);
                Self { umin: a.umin.max(b.umin), ..bits }
            }
            Binary::Xor => Self::bits(
                width,
                (a.zeros & b.zeros) | (a.ones & b.ones),
                (a.zeros & b.ones) | (a.ones & b.zeros),
            ),
            Binary::Shl if b.umax < width.into() => {
                a.product(&Self::unsigned(width, 1 << b.umin, 1 << b.umax).tightened_or_full())
            }
            Binary::LShr => {
                let low = if b.umax < width.into() { a.umin >> b.umax } else { 0 };
                Self::unsigned(width, low, a.umax >> shift(b.umin))
            }
            Binary::AShr => {
                let (least, most) = (shift(b.umin), shift(b.umax));
                let low = (a.smin >> least).min(a.smin >> most);
                Self::signed(width, low, (a.smax >> least).max(a.smax >> most))
            }
            Binary::UDiv | Binary::SDiv | Binary::Shl => Self::full(width),
        }
    }

    fn tightened_or_full(self) -> Self {
        self.tightened().unwrap_or(Self::full(self.width))
    }
}
