//! Failing inputs: how they are stored, how one is run natively or in a debugger, and how it is made smaller.

mod attempt;
pub mod debugger;
mod family;
mod goal;
mod log;
mod native;
mod shrink;
mod stack;
mod stored;
mod whole;

pub use attempt::{Attempt, Role, Symptom};
pub use family::Family;
pub use goal::{Fault, GoalFailure};
pub use log::{Drawn, Ending, Failure, Origin, Run};
pub use native::{Feed, Limits, Probe, limit_process, run_natively};
pub use shrink::{Effort, shrink};
pub use stack::frames;
pub use stored::{Input, Kind, Place, Witness, WitnessError};
pub use whole::write_whole;
