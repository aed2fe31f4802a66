//! What decides a sequent that has been taken apart far enough.

mod sequences;
mod smt;
mod z3;

use std::time::Duration;

pub use z3::Z3;

use crate::definitions::Definitions;
use crate::evaluate::Assignment;
use crate::sequent::Sequent;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    /// Products and quotients of unknowns are mere functions. It is quick, and its answers do not vary.
    Linear,
    Nonlinear,
}

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub sequent: &'a Sequent,
    /// For the types of functions. Nothing is to be assumed of their bodies.
    pub definitions: &'a Definitions,
    pub arithmetic: Arithmetic,
    pub patience: Duration,
}

/// A proof rests on [`Checker::holds`] alone. An error means that the checker has broken down.
pub trait Checker: Sync {
    /// False if it does not, or if that was not found out in time.
    fn holds(&self, question: Question<'_>) -> Result<bool, String>;

    /// Values, with short sequences, that may make the sequent false. The caller tries them.
    fn suspect(&self, question: Question<'_>) -> Result<Option<Assignment>, String>;
}
