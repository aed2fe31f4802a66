//! Failing inputs: how they are stored, and how one is run natively.

mod log;
mod native;
mod stored;

pub use log::{Drawn, Ending, Failure, Origin, Run};
pub use native::{Limits, run_natively};
pub use stored::{Input, Kind, Place, Witness, WitnessError};
