//! Answers to a harness's questions about pointers, by the rules that accesses are held to.

use super::{Model, Outcome, Shim, give, nothing};
use crate::exec::{Access, Executor, Occurrence, Step};
use crate::state::State;
use crate::term::{Region, Term};
use crate::value::Value;

/// A real caller could pass parts of one larger object.
const OWN_OBJECTS: &str = "each generated input is a whole object of its own";

/// By the part of its name after `__refute_pointer_`.
pub fn named(name: &str) -> Option<Shim> {
    let (arity, run): (usize, Model) = match name {
        "reaches" => (3, reaches),
        "shares_object" => (2, shares_object),
        "is_initialised" => (2, is_initialised),
        "misused" => (0, misused),
        _ => return None,
    };
    Some(Shim::Model { arity, run })
}

fn reaches(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let (len, writes) = (executor.length(state, given[1])?, executor.defined(state, given[2])?);
    let Some((id, offset)) = executor.provenance(state, given[0])? else {
        return give(Term::FALSE);
    };
    let Some(object) = executor.object(state, id)? else { return give(Term::FALSE) };
    let is_forbidden = writes.nonzero().and(Term::truth(id.region() == Region::Constant));
    let fits = len.ule(object.size).and(offset.ule(object.size.sub(len)));
    if executor.environment.generated.contains(&id) {
        executor.note_where(state, fits.not(), Occurrence::Choice(OWN_OBJECTS.into()));
    }
    give(fits.and(is_forbidden.not()))
}

fn shares_object(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let mut object = |pointer| Ok(executor.provenance(state, pointer)?.map(|(id, _)| id));
    let (first, second) = (object(given[0])?, object(given[1])?);
    let is_generated = |id| executor.environment.generated.contains(&id);
    if first != second && first.into_iter().chain(second).any(is_generated) {
        executor.note(state, Occurrence::Choice(OWN_OBJECTS.into()));
    }
    give(Term::truth(first == second))
}

fn is_initialised(
    executor: &mut Executor<'_>,
    state: &mut State,
    given: &[Value],
) -> Step<Outcome> {
    let len = executor.length(state, given[1])?;
    let Some(span) = executor.locate(state, given[0], len, 1, Access::Read)? else {
        return give(Term::TRUE);
    };
    let bytes = executor.scan(state, [span])?.into_iter();
    give(Term::any(bytes.map(|(counts, [byte])| counts.and(byte.undefined.nonzero()))).not())
}

/// A harness that should panic may be testing the precondition itself.
fn misused(executor: &mut Executor<'_>, state: &mut State, _: &[Value]) -> Step<Outcome> {
    match executor.expects_panic {
        true => nothing(),
        false => Err(executor.undefined_behavior(state, "a pointer that a precondition forbids")),
    }
}
