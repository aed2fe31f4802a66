//! Decides obligations in parallel.

mod advice;
mod conclude;
mod confirm;
mod contracts;
mod decide;
mod describe;
mod fuzz;
mod held;
mod hints;
mod ledger;
mod outcome;
mod pool;
mod race;
mod reach;
mod reproduce;
mod saved;
mod schedule;
mod stats;
mod vouch;

pub use conclude::is_runtimes;
pub use confirm::{NAMING_TIME, hang, hang_time, simpler, users_line};
pub use contracts::{relies_on_contracts, with_provers};
pub use decide::{Decider, request};
pub use describe::{describe_gaps, describe_gaps_after, unplaced_loop_bound};
pub use held::{Examiner, doubt};
pub use outcome::{Call, Cover, Decided, Failure, Finding, Footing, Outcome, Verdict};
pub use pool::Pool;
pub use reach::{LineCoverage, line_coverage};
pub use reproduce::{Reproduced, limits};
pub use saved::SavedWitnesses;
pub use schedule::Schedule;
pub use stats::Stats;
