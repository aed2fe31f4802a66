//! Questions about the inputs that are like a given failing one, the witness.
//!
//! Such an input is known by its values for the witness's draws. It need not make all of those
//! draws, and may make others.

use serde::{Deserialize, Serialize};

use crate::{Draw, Formula};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Question {
    /// What the witness's own run depends on.
    Trail,
    /// What becomes of each of these. Other draws are zero.
    Try(Vec<Vec<u128>>),
    /// Whether an input that meets the condition has one of these fates.
    Find { condition: Formula, fates: Vec<Fate> },
}

/// Of an input that meets the assumptions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    Passes,
    /// In the same way as the witness, at the same place outside the standard library.
    FailsAlike,
    FailsOtherwise,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    /// The witness does not fail in the engine. The report's gaps may say why.
    NotReproduced,
    Trail(Trail),
    /// For as many as there was time for.
    Tried(Vec<Option<Fate>>),
    /// If there is none, the report's gaps and bounds say how sure that is.
    Found(Option<Neighbour>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trail {
    /// Those of its path that a formula can say.
    pub conditions: Vec<Formula>,
    /// Of the variables of the source.
    pub values: Vec<Formula>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Neighbour {
    pub fate: Fate,
    /// For each of the witness's draws.
    pub values: Vec<u128>,
    /// What it really draws.
    pub draws: Vec<Draw>,
}
