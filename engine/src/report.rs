//! What the engine found.

use serde::{Deserialize, Serialize};

use crate::{Spot, Visit};

/// The type of one draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    Bool,
    Char,
    U8,
    U16,
    U32,
    U64,
    U128,
    Usize,
    I8,
    I16,
    I32,
    I64,
    I128,
    Isize,
    F32,
    F64,
}

/// One value that a harness drew.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Draw {
    pub scalar: Scalar,
    /// The value's bit pattern, extended with zeros.
    pub bits: u128,
}

/// A place in the source, as the debug information gives it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    /// The demangled path, without a hash.
    pub function: String,
    /// Joined to the compiler's working folder, so absolute unless it was remapped.
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Frame {
    /// Whether it is in the standard library, or in a crate that comes with that.
    pub(crate) fn is_in_library(&self) -> bool {
        ["/rustc/", "/rust/deps/"].iter().any(|root| self.file.starts_with(root))
            || self.file.contains("/lib/rustlib/src/")
    }

    /// Whether it is in neither that nor the runtime, whose files the tool puts in this folder.
    pub(crate) fn is_users(&self) -> bool {
        !self.is_in_library() && !self.file.starts_with("/cargo-refute/")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FailureKind {
    Panic,
    /// The process aborts or exits.
    Abort,
    UndefinedBehavior,
    /// A function under contract wrote outside its `modifies` clause.
    Frame,
}

/// An input on which the engine saw the harness fail.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Candidate {
    pub kind: FailureKind,
    /// For a panic, only a native run gives the real message.
    pub message: String,
    /// Innermost first.
    pub stack: Vec<Frame>,
    pub draws: Vec<Draw>,
}

/// A limit within which the result holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bound {
    /// Some input runs a loop or recursion for longer than this.
    Unwind { limit: u32, stack: Vec<Frame> },
    /// Something arbitrary was fixed to one choice, described here.
    Choice(String),
    /// The standard hasher gave one set of hashes.
    Hashes { may_fail_under_others: bool },
    /// The one input that was seen to reach the end does so only under hashes that may not be real.
    MaybeVacuous,
}

/// Why some inputs are undecided.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Gap {
    Time,
    Memory,
    Unsupported {
        what: String,
        stack: Vec<Frame>,
    },
    /// The solver is missing, failed or gave up.
    Solver(String),
    /// A candidate that did not fail when it was run.
    Unconfirmed(Candidate),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CoverStatus {
    Met,
    /// No input meets it, within the report's bounds.
    Unmet,
    /// The search ended first.
    Undecided,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cover {
    /// The text that the harness passed to the cover hook.
    pub label: String,
    pub status: CoverStatus,
}

/// What the model of the environment takes for granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Premise {
    AllocationSucceeds,
    PrintingSucceeds,
    /// Functions such as `sin` give this machine's results.
    LocalMaths,
    /// A list that is grown or copied is within the address space.
    ListsFit,
    /// A recursion of any depth has room.
    StackSuffices,
}

/// The strongest claim that a report supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Fails,
    Unknown,
    Bounded,
    Vacuous,
    Holds,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// Confirmed failures, one for each place.
    pub failures: Vec<Candidate>,
    pub gaps: Vec<Gap>,
    pub bounds: Vec<Bound>,
    /// An input that runs the harness to its end.
    pub passing: Option<Vec<Draw>>,
    pub covers: Vec<Cover>,
    /// For each landmark of the request's goal, whether an input gets there.
    pub landmarks: Vec<CoverStatus>,
    /// To the question of the request's goal.
    pub reply: Option<crate::Reply>,
    /// For [`crate::Goal::Logic`], unless there is a gap.
    pub program: Option<refute_specs::program::Program>,
    /// For the same goal, the functions with contracts that are called, whether or not they were replaced.
    pub callees: Vec<refute_specs::program::Function>,
    pub premises: Vec<Premise>,
    /// The deepest loop bound up to which every input was decided.
    pub deepest_bound: Option<u32>,
    /// Where the search was when time or memory ran out, innermost first.
    pub busy_at: Vec<Frame>,
    /// Where the time went, the costliest first.
    pub spots: Vec<Spot>,
    /// For [`crate::Goal::Visits`], in the order of their last passes. None if the run forked.
    pub visits: Vec<Visit>,
}

impl Report {
    pub fn conclusion(&self) -> Conclusion {
        if !self.failures.is_empty() {
            Conclusion::Fails
        } else if !self.gaps.is_empty() {
            Conclusion::Unknown
        } else if !self.bounds.is_empty() {
            Conclusion::Bounded
        } else if self.passing.is_none() {
            Conclusion::Vacuous
        } else {
            Conclusion::Holds
        }
    }
}
