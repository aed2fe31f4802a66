//! The compiled code as logic, for the prover: every way to fail, with loops cut at their heads.
//!
//! Specifications, the items of long lists and the invariants of loops are mere unknowns to the
//! engine. It thus keeps every real path and some more, and `meanings` says what each unknown stands for.

mod export;
mod hazards;
mod induction;
mod laws;
mod meanings;
mod parts;
mod shape;
mod sums;
mod translate;
mod walk;

pub use meanings::{Described, Items, Meaning, Meanings, Notice, Way};

use std::time::Instant;

use crate::exec::Executor;
use crate::image::{Callee, Image};
use crate::limits::Limits;
use crate::shims::{Environment, Hashes};
use crate::solver::Solver;
use crate::symbols::Symbols;
use crate::{Gap, Goal, Report, Request};

pub fn describe(symbols: &Symbols, request: &Request) -> Report {
    attempt(symbols, request).unwrap_or_else(|gap| Report { gaps: vec![gap], ..Report::default() })
}

fn attempt(symbols: &Symbols, request: &Request) -> Result<Report, Gap> {
    let refusal = |what: &str| Gap::Unsupported { what: what.to_owned(), stack: Vec::new() };
    let (Goal::Logic(replacement), false) = (&request.goal, request.expects_panic) else {
        return Err(refusal("a proof that code panics"));
    };
    let image = Image::new(symbols, false, &request.goal);
    let Some(Callee::Body(entry)) = image.exported(&request.entry).and_then(|id| image.callee(id))
    else {
        return Err(refusal("a harness that is not in the bitcode"));
    };
    let limits =
        Limits { deadline: Instant::now() + request.time_limit, memory: request.memory_limit };
    let solver = Solver::new(request.solvers.clone(), request.seed, request.strategy, limits);
    let mut environment = Environment::new(request, Hashes::Fixed);
    environment.logic = Some(Meanings::new(replacement.clone()).into());
    let executor = Executor::new(&image, solver, environment, entry.blocks[0].exit_origin);
    let mut walk = walk::Walk::new(executor, limits);
        let walked = walk.start(entry);
    let callees = walk.executor.logic().callees.clone();
    let program = match walked.and_then(|()| export::program(&mut walk)) {
        Ok(program) => program,
        // With contracts in the place of these, there may be no gap.
        Err(gap) => return Ok(Report { gaps: vec![gap], callees, ..Report::default() }),
    };
    Ok(Report { program: Some(program), callees, premises: walk.executor.premises.iter().copied().collect(),
        ..Report::default()
    })
}
