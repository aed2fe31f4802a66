//! The hooks behind the runtime's `Int`.

use super::{Model, Outcome, Shim, give};
use crate::Scalar;
use crate::exec::{Executor, Occurrence, Step};
use crate::state::State;
use crate::term::{Division, IntegerOp, MAX_WIDTH, Term, WORD};
use crate::value::Value;

/// By the part of its name after `__refute_int_`.
pub fn named(name: &str) -> Option<Shim> {
    use Division::{Euclidean, Truncating};
    macro_rules! binary {
        ($op:expr) => {
            (2, |executor, state, given| {
                let a = executor.integer(state, given[0])?;
                give(a.integer_binary($op, executor.integer(state, given[1])?))
            })
        };
    }
    let (arity, run): (usize, Model) = match name {
        "any" => (0, any),
        "from_signed" => {
            (1, |executor, state, given| give(executor.defined(state, given[0])?.widen(true)))
        }
        "from_unsigned" => {
            (1, |executor, state, given| give(executor.defined(state, given[0])?.widen(false)))
        }
        "narrow" => (3, narrow),
        "add" => binary!(IntegerOp::Add),
        "sub" => binary!(IntegerOp::Sub),
        "mul" => binary!(IntegerOp::Mul),
        "div" => binary!(IntegerOp::Quotient(Truncating)),
        "rem" => binary!(IntegerOp::Remainder(Truncating)),
        "div_euclid" => binary!(IntegerOp::Quotient(Euclidean)),
        "rem_euclid" => binary!(IntegerOp::Remainder(Euclidean)),
        "less" => binary!(IntegerOp::Less),
        "equal" => binary!(IntegerOp::Equal),
        _ => return None,
    };
    Some(Shim::Model { arity, run })
}

impl Executor<'_> {
    pub(super) fn integer(&mut self, state: &mut State, word: Value) -> Step<Term> {
        const FORGED: &str = "an `Int` made from other data";
        if word.width() != WORD {
            return Err(self.unsupported(state, FORGED));
        }
        let word = self.defined(state, word)?;
        let (integer, is_genuine) = state.facts.prune(word).recover_integer();
        self.note_where(state, is_genuine.not(), Occurrence::Unsupported(FORGED.into()));
        Ok(integer)
    }
}

fn any(executor: &mut Executor<'_>, state: &mut State, _: &[Value]) -> Step<Outcome> {
    if executor.environment.given_draws.is_some() {
        return give(executor.draw(state, Scalar::I128)?.widen(true));
    }
    let variables = &mut executor.environment.integers;
    let variable =
        *variables.entry(state.draws.count).or_insert_with(|| Term::variable(MAX_WIDTH, true));
    state.draws.push(Scalar::I128, variable);
    give(Term::unknown_integer(variable))
}

fn narrow(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let integer = executor.integer(state, given[0])?;
    match (given[1].bits.as_u64(), given[2].bits.as_u64()) {
        (Some(width @ 1..=128), Some(is_signed)) => {
            give(integer.narrow(width as u32, is_signed != 0).zext(MAX_WIDTH))
        }
        _ => Err(executor.unsupported(state, "an `Int` narrowed to an unknown type")),
    }
}
