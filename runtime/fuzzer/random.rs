//! SplitMix64, and the choices made with it.

pub struct Random(u64);

pub fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

impl Random {
    pub const fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    pub fn wide(&mut self) -> u128 {
        u128::from(self.word()) << 64 | u128::from(self.word())
    }

    /// Zero if `count` is.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.word()) * count as u128) >> 64) as usize
    }

    /// From 1 to `most`, and more often small.
    pub fn few(&mut self, most: usize) -> usize {
        let cap = most.min(1 << self.below(7));
        1 + self.below(cap)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// One of the indices below `count` that fit, found from a random start.
    pub fn find(&mut self, count: usize, mut fits: impl FnMut(usize) -> bool) -> Option<usize> {
        let start = self.below(count);
        (start..count).chain(0..start).find(|&index| fits(index))
    }
}
