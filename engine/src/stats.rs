//! Where a search's time went.

use std::iter::Sum;
use std::ops::{Add, Sub};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Frame;

/// Work of each kind, in all or at one place.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Work {
    /// All of it, the solvers' included.
    pub time: Duration,
    /// In the solvers that run in this process.
    pub solving: Duration,
    pub smt: Duration,
    /// The part of the SMT solvers' time that went on products and quotients of two unknowns.
    pub nonlinear: Duration,
    /// The part that went on floats.
    pub floats: Duration,
    pub forks: u64,
    pub merges: u64,
    /// Those that intervals did not answer.
    pub questions: u64,
    pub smt_questions: u64,
}

/// The work done under one stack of calls. Frames of the standard library are left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spot {
    /// Innermost first.
    pub stack: Vec<Frame>,
    /// The start of each loop that was running, innermost first.
    pub loops: Vec<Frame>,
    pub work: Work,
}

macro_rules! by_field {
    ($trait:ident $method:ident) => {
        impl $trait for Work {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self {
                    time: self.time.$method(other.time),
                    solving: self.solving.$method(other.solving),
                    smt: self.smt.$method(other.smt),
                    nonlinear: self.nonlinear.$method(other.nonlinear),
                    floats: self.floats.$method(other.floats),
                    forks: self.forks.$method(other.forks),
                    merges: self.merges.$method(other.merges),
                    questions: self.questions.$method(other.questions),
                    smt_questions: self.smt_questions.$method(other.smt_questions),
                }
            }
        }
    };
}

by_field!(Add add);
by_field!(Sub sub);

impl Sum for Work {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Self::add)
    }
}

impl Work {
    /// Running instructions and merging states.
    pub fn executing(&self) -> Duration {
        self.time.saturating_sub(self.solving + self.smt)
    }
}
