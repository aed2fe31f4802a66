//! What `audit` has found. It is the JSON too, so fields may be added but never changed.

use refute_harnessgen::Assumption;
use refute_witnesses::Input;
use serde::Serialize;

use crate::check::{Failure, Verdict};

#[derive(Serialize)]
pub struct Review {
    pub id: String,
    pub name: String,
    pub location: String,
    pub verdict: Verdict,
    /// Why what is wrong with it does not fail the run.
    pub allowed_because: Option<String>,
    pub consistency: Consistency,
    pub unreachable: Vec<Unreachable>,
    pub assumptions: Vec<Reviewed>,
    pub witnesses: Vec<Labelled>,
}

impl Review {
    pub fn fails(&self) -> bool {
        let is_contradictory = matches!(self.consistency, Consistency::Contradictory { .. });
        self.allowed_because.is_none()
            && (is_contradictory
                || self.assumptions.iter().any(|each| each.keeping() == Some(Keeping::Violated)))
    }
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum Consistency {
    Consistent,
    /// Without any one of the assumptions with these names, the rest of them can hold.
    Contradictory {
        conflict: Vec<String>,
        minimal: bool,
    },
    Unknown {
        reason: String,
    },
}

#[derive(Serialize)]
pub struct Unreachable {
    pub kind: Check,
    pub text: String,
    pub location: String,
    /// Some input gets there once the assumptions are dropped.
    pub because_of_assumptions: bool,
    pub limits: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    Assertion,
    Cover,
}

#[derive(Serialize)]
pub struct Reviewed {
    #[serde(flatten)]
    pub assumption: Assumption,
    /// `None` for a limit of the tool's, a stub or the environment.
    pub need: Option<Need>,
    /// For each function whose arguments it is about.
    pub callers: Vec<Callers>,
}

impl Reviewed {
    /// The worst that is said of its callers.
    pub fn keeping(&self) -> Option<Keeping> {
        self.callers.iter().map(|callers| callers.status).max()
    }
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum Need {
    Needed {
        witness: Box<Labelled>,
    },
    /// No input that breaks it fails. The verdict is the obligation's without it.
    Unneeded {
        verdict: Verdict,
        limits: Option<String>,
    },
    Unknown {
        reason: String,
    },
}

#[derive(Serialize)]
pub struct Callers {
    pub function: String,
    /// Then other crates can call it too, with anything.
    pub public: bool,
    /// The worst of the sites'.
    pub status: Keeping,
    pub reason: Option<String>,
    pub sites: Vec<CallSite>,
}

/// From the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Keeping {
    Guaranteed,
    Unknown,
    Violated,
}

#[derive(Serialize)]
pub struct CallSite {
    pub caller: String,
    pub location: String,
    pub status: Keeping,
    /// The public functions from which it was checked.
    pub entry_points: Vec<String>,
    /// Why it is unknown.
    pub reason: Option<String>,
    /// Within which it is guaranteed.
    pub limits: Option<String>,
    pub witness: Option<Entrance>,
}

/// A call of a public function, which has been run natively.
#[derive(Clone, Serialize)]
pub struct Entrance {
    pub entry_point: String,
    pub inputs: Vec<Input>,
}

#[derive(Serialize)]
pub struct Labelled {
    /// `None` for one that is not saved.
    pub path: Option<String>,
    #[serde(flatten)]
    pub failure: Failure,
    pub label: Label,
    /// The calls that fail in the same way.
    pub reached_by: Vec<Entrance>,
    /// The public functions that were shown not to, and those for which that is not known.
    pub not_reached_by: Vec<String>,
    pub undecided_for: Vec<String>,
    /// Why the label is unknown.
    pub reason: Option<String>,
    /// Within which it is not reached.
    pub limits: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Label {
    PublicApi,
    LocalOnly,
    Unknown,
}

impl Labelled {
    pub fn unknown(path: Option<String>, failure: Failure, reason: Option<String>) -> Self {
        Self {
            path,
            failure,
            label: Label::Unknown,
            reached_by: Vec::new(),
            not_reached_by: Vec::new(),
            undecided_for: Vec::new(),
            reason,
            limits: None,
        }
    }
}
