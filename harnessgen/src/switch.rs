//! What can be turned on for one run of a build.

/// Where the runtime is told that a call is: see `site` in `runtime/kani/review.rs`.
pub type CallSite = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Switch {
    /// A variant of the code that a [`crate::Patch`] has put in.
    Variant(u32),
    /// The assumption there leaves out no input.
    Waive(CallSite),
    /// The assumption or precondition there is asserted.
    Demand(CallSite),
}

impl Switch {
    /// The runtime knows these numbers too.
    pub fn key(self) -> u64 {
        match self {
            Self::Variant(number) => number.into(),
            Self::Waive(site) => 1 << 60 | site,
            Self::Demand(site) => 2 << 60 | site,
        }
    }

    /// An expression that is true while it is on. It works in every edition, without `std`, and
    /// beside a module named `kani`.
    pub fn test(self) -> String {
        format!(
            "({{ extern crate kani as __refute_kani; __refute_kani::switches::is_on({}) }})",
            self.key()
        )
    }
}
