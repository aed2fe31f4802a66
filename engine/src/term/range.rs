//! What is known of a value: its unsigned and signed intervals, and the bits that are fixed.

use super::{Compare, ObjectId, WORD, Width, mask, signed};

/// No object starts in the first page or beyond the 56 bits of user space.
const LOWEST_ADDRESS: u128 = 4096;
const ADDRESS_BITS: Width = 56;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub umin: u128,
    pub umax: u128,
    pub smin: i128,
    pub smax: i128,
    pub zeros: u128,
    pub ones: u128,
    pub width: Width,
}

impl Range {
    pub fn full(width: Width) -> Self {
        let smax = mask(width - 1) as i128;
        Self { umin: 0, umax: mask(width), smin: -smax - 1, smax, zeros: 0, ones: 0, width }
    }

    pub fn constant(width: Width, value: u128) -> Self {
        let (zeros, extended) = (!value & mask(width), signed(value, width));
        Self { umin: value, umax: value, smin: extended, smax: extended, zeros, ones: value, width }
    }

    pub fn unsigned(width: Width, umin: u128, umax: u128) -> Self {
        Self { umin, umax, ..Self::full(width) }
    }

    pub fn signed(width: Width, smin: i128, smax: i128) -> Self {
        Self { smin, smax, ..Self::full(width) }
    }

    pub fn bits(width: Width, zeros: u128, ones: u128) -> Self {
        Self { zeros: zeros & mask(width), ones: ones & mask(width), ..Self::full(width) }
    }

    pub fn of_address(object: ObjectId) -> Self {
        let low = u128::from(object.align()) - 1;
        let (umin, umax) = (LOWEST_ADDRESS.max(low + 1), mask(ADDRESS_BITS) & !low);
        let zeros = mask(WORD) & !umax;
        Self { umin, umax, smin: umin as i128, smax: umax as i128, zeros, ones: 0, width: WORD }
    }

    /// Whether adding this to any address neither wraps nor changes its sign.
    pub fn is_modest_offset(&self) -> bool {
        self.smin >= -(LOWEST_ADDRESS as i128) && self.smax < 1 << 62
    }

    pub fn as_constant(&self) -> Option<u128> {
        (self.umin == self.umax).then_some(self.umin)
    }

    pub fn fits_signed(&self, width: Width) -> bool {
        let narrow = Self::full(width);
        narrow.smin <= self.smin && self.smax <= narrow.smax
    }

    pub fn contains(&self, value: u128) -> bool {
        (self.umin..=self.umax).contains(&value)
            && (self.smin..=self.smax).contains(&signed(value, self.width))
            && value & self.zeros == 0
            && value & self.ones == self.ones
    }

    /// The values in both, or nothing if there are plainly none.
    pub fn meet(&self, other: &Self) -> Option<Self> {
        Self {
            umin: self.umin.max(other.umin),
            umax: self.umax.min(other.umax),
            smin: self.smin.max(other.smin),
            smax: self.smax.min(other.smax),
            zeros: self.zeros | other.zeros,
            ones: self.ones | other.ones,
            width: self.width,
        }
        .tightened()
    }

    pub fn join(&self, other: &Self) -> Self {
        Self {
            umin: self.umin.min(other.umin),
            umax: self.umax.max(other.umax),
            smin: self.smin.min(other.smin),
            smax: self.smax.max(other.smax),
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            width: self.width,
        }
    }

    /// Without one value, if it lies at an end.
    pub fn without(mut self, value: u128) -> Option<Self> {
        if self.as_constant() == Some(value) {
            return None;
        }
        let extended = signed(value, self.width);
        self.umin += u128::from(self.umin == value);
        self.umax -= u128::from(self.umax == value);
        self.smin += i128::from(self.smin == extended && self.smin < self.smax);
        self.smax -= i128::from(self.smax == extended && self.smin < self.smax);
        self.tightened()
    }

    /// Lets each of the three views sharpen the others.
    pub fn tightened(mut self) -> Option<Self> {
        let (all, top) = (mask(self.width), 1u128 << (self.width - 1));
        let possible = !self.zeros & all;
        self.umin = self.umin.max(self.ones);
        self.umax = self.umax.min(possible);
        self.smin = self.smin.max(signed(self.ones | (possible & top), self.width));
        self.smax = self.smax.min(signed((possible & !top) | (self.ones & top), self.width));

        let [positive, negative] =
            self.pieces().map(|piece| piece.and_then(|(low, high)| self.aligned(low, high)));
        (self.umin, self.umax) = (positive.or(negative)?.0, negative.or(positive)?.1);
        self.smin = signed(negative.or(positive)?.0, self.width);
        self.smax = signed(positive.or(negative)?.1, self.width);

        let common = all & !mask(128 - (self.umin ^ self.umax).leading_zeros());
        self.ones |= self.umin & common;
        self.zeros |= !self.umin & common;
        (self.ones & self.zeros == 0).then_some(self)
    }

    /// The unsigned intervals of the values without the sign bit, and with it.
    pub fn pieces(&self) -> [Option<(u128, u128)>; 2] {
        let all = mask(self.width);
        let positive = (self.smax >= 0).then(|| (self.smin.max(0) as u128, self.smax as u128));
        let negative =
            (self.smin < 0).then(|| (self.smin as u128 & all, self.smax.min(-1) as u128 & all));
        [positive, negative]
            .map(|piece| piece.map(|(low, high)| (low.max(self.umin), high.min(self.umax))))
            .map(|piece| piece.filter(|(low, high)| low <= high))
    }

    /// The distance between neighbouring values that the fixed low bits allow, less one.
    pub fn stride_mask(&self) -> u128 {
        mask((self.zeros | self.ones).trailing_ones().min(self.width))
    }

    /// Moves both ends inwards to values with the fixed low bits.
    fn aligned(&self, low: u128, high: u128) -> Option<(u128, u128)> {
        let stride = self.stride_mask();
        let low = low.checked_add(self.ones.wrapping_sub(low) & stride)?;
        let high = high.checked_sub(high.wrapping_sub(self.ones) & stride)?;
        (low <= high).then_some((low, high))
    }

    /// The outcome of a comparison, if it is the same for all values.
    pub fn compare(&self, op: Compare, other: &Self) -> Option<bool> {
        let (always, never) = match op {
            Compare::Eq => (
                self.as_constant().is_some() && self.as_constant() == other.as_constant(),
                self.meet(other).is_none(),
            ),
            Compare::Ult => (self.umax < other.umin, self.umin >= other.umax),
            Compare::Slt => (self.smax < other.smin, self.smin >= other.smax),
        };
        (always || never).then_some(always)
    }
}
