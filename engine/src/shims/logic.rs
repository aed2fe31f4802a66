//! The hooks behind `runtime/kani/logic`, each of which starts with `__refute_logic_`.
//!
//! | Hook | Meaning |
//! |---|---|
//! | `is_on() -> bool` | whether the goal is [`crate::Goal::Logic`]. No other hook is called unless it is |
//! | `integer(Int)`, `truth(bool)`, `items(start, count, size, kind)` | a handle for the mathematical value |
//! | `apply(text, len, handles, count)` | a handle for the value of a formula |
//! | `holds(handle) -> bool` | its truth, as a new unknown |
//! | `any(size, kind) -> u128`, `fill(start, count, size, kind)` | an unknown, and as many as fill a new object |
//! | `invariant(bool)` | the source states this of the innermost loop |
//! | `condition() -> bool` | a new unknown, which paths of its own will define |
//! | `turns_aside(condition, may_fail) -> bool` | forks, and is true on those paths |
//! | `conclude(condition, value)` | ends one of them |
//! | `replaces(name, len, site, is_recursive) -> bool` | whether a contract is to stand in for this call |
//! | `returned(name, len, site)` | the function under contract has |
//!
//! A kind is 0 for unsigned integers, 1 for signed ones and 2 for `bool`.

use std::rc::Rc;

use refute_specs::program::{Function, split_formula};

use super::{Model, Outcome, Shim, give, nothing};
use crate::FailureKind;
use crate::exec::{Access, Executor, Occurrence, Step, Stop};
use crate::logic::{Described, Items, Meaning, Meanings, Notice, Way};
use crate::memory::{Array, Contents};
use crate::state::{Aside, State};
use crate::term::{MAX_WIDTH, ObjectId, Region, Term};
use crate::value::Value;

const SIGNED: u64 = 1;
const TRUTH: u64 = 2;

pub fn named(name: &str) -> Option<Shim> {
    let (arity, run): (usize, Model) = match name {
        "is_on" => (0, |executor, _, _| give(Term::truth(executor.environment.logic.is_some()))),
        "integer" => (1, |executor, state, given| {
            let integer = executor.integer(state, given[0])?;
            give(executor.logic().handle(Described::Integer(integer)))
        }),
        "truth" => (1, |executor, state, given| {
            let truth = executor.defined(state, given[0])?.nonzero();
            give(executor.logic().handle(Described::Bits(truth)))
        }),
        "items" => (4, items),
        "apply" => (4, apply),
        "holds" => (1, |executor, _, given| {
            let claim = executor.logic().described(given[0].bits);
            give(executor.logic().unknown(1, Meaning::Claim(claim)))
        }),
        "any" => (2, any),
        "fill" => (4, fill),
        "invariant" => (1, |executor, state, given| {
            let holds = executor.defined(state, given[0])?.nonzero();
            executor.logic().notices.push((Notice::Invariant(holds), Way::of(state)));
            nothing()
        }),
        "condition" => (0, |executor, _, _| {
            let fork = executor.logic().unknown(1, Meaning::Fork);
            give(executor.logic().unknown(1, Meaning::Condition { fork, cases: Vec::new() }))
        }),
        "turns_aside" => (2, turns_aside),
        "conclude" => (2, conclude),
        "replaces" => (4, replaces),
        "returned" => (3, returned),
        _ => return None,
    };
    Some(Shim::Model { arity, run })
}

impl Executor<'_> {
    pub fn logic(&mut self) -> &mut Meanings {
        self.environment.logic.as_mut().expect("the runtime asks first whether logic is on")
    }

    fn function_under_contract(&mut self, state: &mut State, given: &[Value]) -> Step<Function> {
        Ok(Function { instance: self.text(state, given[0], given[1])?.to_string(), site: self.constant(state, given[2])? })
    }

    fn constant(&mut self, state: &State, value: Value) -> Step<u64> {
        value
            .bits
            .as_u64()
            .ok_or_else(|| self.unsupported(state, "a hook with an unknown argument"))
    }
}

fn items(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let (count, size) = (executor.length(state, given[1])?, executor.constant(state, given[2])?);
    let kind = executor.constant(state, given[3])?;
    let mut items =
        match executor.locate(state, given[0], count.mul(Term::word(size)), 1, Access::Read)? {
            None => Items::none(size),
            Some(span) => {
                let object = executor.object(state, span.object)?.expect("the object was located");
                let (items, is_undefined) =
                    Items::read(state, &object.contents, span.offset, count, size);
                let broken = Occurrence::Failure(
                    FailureKind::UndefinedBehavior,
                    "an uninitialised item".into(),
                );
                executor.note_where(state, is_undefined, broken);
                items
            }
        };
    items.item = if kind == TRUTH { items.item.nonzero() } else { items.item };
    items.is_signed = Some(kind == SIGNED);
    give(executor.logic().handle(Described::Items(items)))
}

fn apply(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let (text, mut handles) = (executor.text(state, given[0], given[1])?, Vec::new());
    for at in 0..executor.constant(state, given[3])? {
        handles.push(
            executor.load(state, given[2].bits.offset_by(Term::word(at * 8)).into(), 64, 8)?.bits,
        );
    }
    let logic = executor.logic();
    let arguments = Vec::from_iter(handles.into_iter().map(|handle| logic.described(handle)));
    split_formula(&text).0.zip(&arguments).for_each(|(name, value)| logic.name_described(value, name));
    let described = if text.is_empty() { Described::Opaque } else { Described::Applied(logic.formula(&text), arguments) };
    give(logic.handle(described))
}

fn any(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let (size, kind) = (executor.constant(state, given[0])?, executor.constant(state, given[1])?);
    let width = if kind == TRUTH { 1 } else { size as u32 * 8 };
    give(
        executor
            .logic()
            .introduce(state, width, Meaning::Number { is_signed: Some(kind == SIGNED) })
            .zext(MAX_WIDTH),
    )
}

fn fill(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let (size, kind) = (executor.constant(state, given[2])?, executor.constant(state, given[3])?);
    let (array, object) = (Array::new(size, kind == TRUTH), executor.provenance(state, given[0])?);
    let sequence =
        executor.logic().introduce_array(state, array.clone(), given[1].bits, Some(kind == SIGNED));
    // An empty list has no object.
    if let Some((id, _)) = object {
        *state.memory.contents_mut(id).expect("it has just been allocated") =
            Contents::unknown(array);
        executor.logic().sequences.insert(id, sequence);
    }
    nothing()
}

fn turns_aside(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let Some(&Meaning::Condition { fork, .. }) = executor.logic().meanings.get(&given[0].bits)
    else {
        return Err(executor.unsupported(state, "a quantifier that was not begun"));
    };
    let is_aside = state.facts.decide(fork).ok_or(Stop::Split(fork))?;
    if is_aside {
        let aside = Aside {
            start: (state.path.len(), state.draws.count),
            may_fail: !given[1].bits.is_zero(),
        };
        Rc::make_mut(&mut state.setup).asides.push(aside);
    }
    give(Term::truth(is_aside))
}

fn conclude(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let value = executor.defined(state, given[1])?.nonzero();
    let Aside { start: (path, draws), .. } =
        *state.setup.asides.last().expect("it has turned aside");
    let (mut conditions, bound) =
        (state.path.conditions().split_off(path), state.draws.values().split_off(draws));
    conditions.push(value);
    if !executor.logic().define(
        given[0].bits,
        bound.into_iter().map(|(_, value)| value).collect(),
        conditions,
    ) {
        return Err(executor.unsupported(state, "a quantifier whose body has no one value"));
    }
    Err(Stop::Ended)
}

fn replaces(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let callee = executor.function_under_contract(state, given)?;
    // Within a condition each call must have one result, and inputs are made by the real code.
    let may_replace = state.setup.asides.is_empty() && !state.setup.drops_failures();
    let logic = executor.logic();
    if !given[3].bits.is_zero() {
        let is_replaced = may_replace && logic.replacement.recursion;
        logic.notices.extend(is_replaced.then(|| (Notice::Recursion, Way::of(state))));
        return give(Term::truth(is_replaced));
    }
    let answer = Term::truth(may_replace && logic.replacement.functions.contains(&callee));
    if may_replace && !logic.callees.contains(&callee) {
        logic.callees.push(callee);
    }
    give(answer)
}

/// An input that is gone was the function's to drop, and a local that had no value yet is no input.
fn returned(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    executor.logic().subject = Some(executor.function_under_contract(state, given)?);
    let before = state.setup.inputs.map(|number| executor.logic().inputs[number].clone());
    let is_changed =
        |id: ObjectId| match before.as_ref().map(|before| before.get(id).zip(state.memory.get(id)))
        {
            _ if id.region() == Region::Static => executor.programs_static(id).is_some(),
            Some(pair) => {
                pair.is_some_and(|(old, new)| !Rc::ptr_eq(old, new) && !old.contents.is_blank())
            }
            None => true,
        };
    let has_effects = state.memory.ids().any(is_changed);
    executor.logic().has_effects |= has_effects;
    nothing()
}
