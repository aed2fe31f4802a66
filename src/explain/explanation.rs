//! What `explain` has found. It is the JSON too, so fields may be added but never changed.

use refute_witnesses::Input;
use serde::Serialize;

use crate::check::{Failure, Verdict};

#[derive(Serialize)]
pub struct Explanation {
    pub id: String,
    pub name: String,
    pub path: String,
    #[serde(flatten)]
    pub failure: Failure,
    /// Why nothing more is said.
    pub reason: Option<String>,
    pub free: Option<Free>,
    pub condition: Option<Sufficient>,
    pub nearest_passing: Option<Passing>,
    pub precondition: Option<Precondition>,
    /// Such as why one of the last three is missing.
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Free {
    /// They can all be anything at once.
    pub inputs: Vec<String>,
    /// The rest, as `label = value`.
    pub fixed: Vec<String>,
    /// Otherwise time ran out, and more may be free.
    pub complete: bool,
    pub limits: Option<String>,
}

#[derive(Serialize)]
pub struct Sufficient {
    pub expression: String,
    #[serde(skip)]
    pub lines: Vec<String>,
    pub limits: Option<String>,
}

#[derive(Serialize)]
pub struct Passing {
    pub inputs: Vec<Input>,
    /// As `label = value`.
    pub changes: Vec<String>,
    /// No input that differs less passes.
    pub minimal: bool,
}

#[derive(Clone, Serialize)]
pub struct Pasted {
    pub rust: String,
    pub expression: String,
    /// `file:line`
    pub before: String,
}

#[derive(Serialize)]
pub struct Precondition {
    #[serde(flatten)]
    pub pasted: Pasted,
    /// Of the obligation, once it has the precondition.
    pub verdict: Verdict,
    pub reason: Option<String>,
    /// A way in which it then still fails.
    pub next: Option<Failure>,
}
