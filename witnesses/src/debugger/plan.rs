//! Where a debugger is to stop. `refute_plan.py` follows it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::Code;

#[derive(Default, Serialize)]
pub struct Plan {
    /// Besides these, a debugger stops on a signal.
    pub stops: Vec<Stop>,
    /// The innermost frame in one of these is selected.
    pub own_files: BTreeSet<PathBuf>,
    /// The stack is too deep to list, and its innermost frame may be only half made.
    pub overflows: bool,
    /// When to interrupt a run that does not end.
    #[serde(skip)]
    pub patience: Option<Duration>,
}

#[derive(Serialize)]
pub struct Stop {
    /// Each starts counting when the one before it is done. The last one stops the run.
    pub stages: Vec<Stage>,
    /// What the debugger then says.
    pub announcement: String,
    /// The run goes on. The next stop adds this announcement, and the locals as they were here.
    pub only_looks: bool,
}

/// It is done when the run gets to any one of its addresses for the `pass`th time.
#[derive(Serialize)]
pub struct Stage {
    pub addresses: Vec<u64>,
    pub pass: u64,
}

/// What the runtime tells a debugger of, by calling a function.
#[derive(Clone, Copy)]
pub enum Moment {
    Start,
    /// A generated harness has made its inputs.
    Prepared,
    Panic,
    Exit,
    /// The run is about to end at an operation that only the engine can perform.
    Unsupported,
}

impl Moment {
    pub(super) fn address(self, code: &Code) -> Option<u64> {
        code.hook(match self {
            Self::Start => "__refute_debug_start",
            Self::Prepared => "__refute_prepared",
            Self::Panic => "__refute_debug_panic",
            Self::Exit => "__refute_debug_exit",
            Self::Unsupported => "__refute_unsupported",
        })
    }

    pub fn stage(self, code: &Code, pass: u64) -> Stage {
        Stage { addresses: Vec::from_iter(self.address(code)), pass }
    }
}
