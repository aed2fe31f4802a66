//! Statics that outlive a run. All others are put back after each one.

use std::cell::UnsafeCell;

pub struct Kept<T>(UnsafeCell<T>);

// SAFETY: the fuzzer uses these from one thread. Threads that a harness starts can race on them,
// which at worst ends this process or gives a candidate that no native run confirms.
unsafe impl<T> Sync for Kept<T> {}

impl<T> Kept<T> {
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// The reference must not be held while the harness runs.
    #[expect(clippy::mut_from_ref, reason = "instrumented code has no context to pass")]
    #[inline(always)]
    pub fn get(&self) -> &mut T {
        // SAFETY: each callback takes the reference anew, and none calls back into the harness.
        unsafe { &mut *self.0.get() }
    }
}

macro_rules! kept {
    ($(#[$meta:meta])* $visibility:vis static $name:ident: $type:ty = $value:expr;) => {
        $(#[$meta])*
        #[unsafe(link_section = "refute_kept")]
        $visibility static $name: $crate::kept::Kept<$type> = $crate::kept::Kept::new($value);
    };
}
pub(crate) use kept;
