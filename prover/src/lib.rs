//! Proofs by checked decomposition, about a [`Program`] that the engine has made of compiled code.

mod checker;
mod definitions;
pub mod endpoint;
mod evaluate;
mod goals;
mod invariants;
mod kernel;
mod library;
mod parallel;
mod proof;
mod recheck;
mod refuter;
mod search;
mod sequent;
mod simplify;
mod sorts;
mod stored;
mod terms;
mod unfolding;

use std::time::Instant;

use refute_specs::program::Program;

pub use checker::{Checker, Z3};
pub use invariants::Obstacle;
pub use library::Library;
pub use proof::Proof;
pub use recheck::recheck;
pub use search::{Advisor, Limits};
pub use stored::Unreadable;

/// What a search has to work with.
#[derive(Clone, Copy)]
pub struct Means<'a> {
    pub checker: &'a dyn Checker,
    pub library: &'a Library<'a>,
    pub advisor: Option<&'a Advisor<'a>>,
    pub limits: Limits,
}

/// What it gives is to be trusted only once [`recheck`] has passed it. `earlier` is a proof that no longer holds.
pub fn prove(program: &Program, earlier: Option<&Proof>, means: Means<'_>, deadline: Instant) -> Result<Proof, Obstacle> {
    let general = |what: String| Obstacle { site: Default::default(), what, state: None };
    let kernel = kernel::Kernel::new(means.checker, definitions::Definitions::of(program).map_err(general)?, deadline);
    let search = search::Search::new(&kernel, means.library, means.advisor, means.limits);
    invariants::prove(&search, &goals::simplified(program, &kernel.definitions), earlier).map_err(|obstacle| match kernel.trouble.get() {
        Some(trouble) => general(trouble.clone()),
        None if kernel.is_spent() && obstacle.state.is_none() => Obstacle { what: format!("time ran out; {}", obstacle.what), ..obstacle },
        None => obstacle,
    })
}
