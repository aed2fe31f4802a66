//! The goals that PVS, TLAPS and SMT solvers could not prove.
//!
//! Each format is read into untyped [`Statement`]s, in which a type is just a set. One lowering then
//! infers the types, binds the user's Rust functions, and gives a [`Goal`].

pub mod code;
mod goal;
mod lower;
mod problem;
mod pvs;
mod smt;
mod statement;
mod term;
#[cfg(test)]
mod tests;
mod tla;
mod tokens;

pub use goal::*;
pub use problem::{Place, Problem};
pub use statement::{Entry, Prover, Statement};

/// Each becomes a file, and is compiled.
const MOST_GOALS: usize = 500;
/// Enough for the deepest term that is accepted, in a build without optimisation.
const STACK_BYTES: usize = 512 << 20;

/// The goals of a cleaned file, in order. `module` gives the text of a TLA+ module that it names.
///
/// This and all work on its results need [`with_stack`].
pub fn read(text: &str, module: &dyn Fn(&str) -> Option<String>) -> Result<Vec<Entry>, Problem> {
    let entries = if tla::recognises(text) {
        tla::read(text, module)?
    } else if pvs::recognises(text) {
        pvs::read(text)?
    } else if smt::recognises(text) {
        smt::read(text)?
    } else {
        let line = text.lines().position(|line| !line.trim().is_empty()).unwrap_or(0) + 1;
        return Err(Place { line, column: 1 }.problem(
            "found nothing to import: no PVS sequent, failed tlapm obligation, SMT-LIB query, \
             Verus diagnostic or Kani playback test",
        ));
    };
    Ok(entries)
}

/// Runs the work on a stack that holds any accepted term.
pub fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let result = thread.expect("a thread can be started").join();
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Adds an entry. A problem with one goal spares the others, unless it is with the file's size.
fn add(entries: &mut Vec<Entry>, entry: Entry) -> Result<(), Problem> {
    match &entry.statement {
        Err(problem) if problem.is_excess => Err(problem.clone()),
        _ if entries.len() == MOST_GOALS => {
            Err(entry.place.excess(format!("the file has over {MOST_GOALS} goals")))
        }
        _ => {
            entries.push(entry);
            Ok(())
        }
    }
}
