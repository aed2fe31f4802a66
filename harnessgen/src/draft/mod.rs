//! What a function's source suggests for its contract, and how a clause is written into it.
//! Everything here is a guess until it has been checked.

mod branches;
mod clause;
mod documentation;
mod function;
mod guards;
mod logic;
mod phrases;
mod repair;
mod scope;
mod sort;
pub mod templates;
mod trial;

#[cfg(test)]
mod tests;

pub use clause::{Clause, Role};
pub use documentation::{Documentation, Reading, Sentence};
pub use function::{Function, Site, sites};
pub use guards::{Check, CheckKind};
pub use scope::Scope;
pub use trial::Trial;
