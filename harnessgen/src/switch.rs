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
    /// Generated values of the definition with this index may break its invariant.
    WaiveInvariant(usize),
    /// A length that an assumption limits goes a little past that limit.
    WidenLengths,
    /// The harness's own failures are excused, and its calls may turn aside into a probe.
    WatchCalls,
    /// A probe runs the whole obligation, not just its assumptions.
    Rehearse,
    /// A failure is excused unless the run has broken an assumption that is waived.
    OnlyHidden,
    /// A run may go on past a contract that it breaks.
    OptionalContracts,
    /// Of the clauses in `verus!`, only those that are switched on are checked.
    OnlyChosenClauses,
    /// By the key of its [`crate::verus::Claim`].
    Clause(u64),
    /// A run goes on past a false invariant or assertion of Verus's.
    PastHints,
}

impl Switch {
    /// The runtime knows these numbers too.
    pub fn key(self) -> u64 {
        match self {
            Self::Variant(number) => number.into(),
            Self::Waive(site) => 1 << 60 | site,
            Self::Demand(site) => 2 << 60 | site,
            Self::WaiveInvariant(index) => 3 << 60 | index as u64,
            Self::WidenLengths => 4 << 60,
            Self::WatchCalls => 5 << 60,
            Self::Rehearse => 6 << 60,
            Self::OnlyHidden => 7 << 60,
            Self::OptionalContracts => 8 << 60,
            Self::OnlyChosenClauses => 9 << 60,
            Self::Clause(key) => 10 << 60 | key,
            Self::PastHints => 11 << 60,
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
