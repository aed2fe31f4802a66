//! The rounds that a mutant goes through until it is killed or accepted, and how long each takes.

use std::time::Duration;

use super::judges::{Judge, hurried};
use crate::project::Package;
use crate::settings::Engine;

const GLANCE_TIME: Duration = Duration::from_millis(400);
const SEARCH_TIME: Duration = Duration::from_secs(2);
/// A proof gets this many times as long as on the real code, and at least this part of the limit.
const SLOWDOWN: u32 = 4;
const PARTS_OF_LIMIT: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    /// Both engines. Most mutants fail at once, on inputs that then kill others.
    Glance,
    /// The symbolic engine has its core to itself, since what is left mostly holds.
    Proof,
    /// The fuzzer tries what was left undecided, and what lies beyond a proof's bounds.
    Search,
}

impl Round {
    pub const ALL: [Self; 3] = [Self::Glance, Self::Proof, Self::Search];

    pub fn verb(self) -> &'static str {
        match self {
            Self::Glance => "Trying",
            Self::Proof => "Solving",
            Self::Search => "Fuzzing",
        }
    }

    /// Whether the user's choice of engine leaves anything to do in it.
    pub fn is_for(self, judge: &Judge) -> bool {
        self != Self::Search || judge.obligation.package.settings.engine() != Engine::Symbolic
    }

    /// The judge's package, with the settings of this round.
    pub fn package(self, judge: &Judge) -> Package {
        let package = judge.obligation.package;
        let settings = &package.settings;
        match self {
            Self::Glance => hurried(package, GLANCE_TIME, settings.engine()),
            Self::Proof => {
                let time = (settings.timeout() / PARTS_OF_LIMIT).max(judge.outcome.time * SLOWDOWN);
                hurried(
                    package,
                    Duration::from_secs_f64(time.as_secs_f64().ceil()),
                    Engine::Symbolic,
                )
            }
            Self::Search => hurried(package, SEARCH_TIME, Engine::Fuzz),
        }
    }
}
