//! Clauses of common forms over a function's parameters and result. Runs refute nearly all.

mod forms;
mod postconditions;
mod preconditions;
mod terms;

pub use postconditions::{Topic, by_cases, postconditions};
pub use preconditions::preconditions;

/// In one build. Each is compiled, so this limits its time.
const MOST_TEMPLATES: usize = 160;
