//! The hooks that a harness calls. The crate's documentation lists them.

use std::rc::Rc;

use super::{Model, Outcome, Shim, give, nothing};
use crate::anchor::Anchor;
use crate::exec::{Access, Executor, Occurrence, Step, Stop};
use crate::logic::Meaning;
use crate::state::{Span, Stage, State, WriteFrame};
use crate::term::{ObjectId, Term, WORD};
use crate::value::Value;
use crate::{Scalar, Sizes};

/// The one kind of size that a proof leaves limited.
const CALLS: usize = 2;

/// By the part of its name after `__refute_`.
pub fn named(name: &str) -> Option<Shim> {
    let (arity, run): (usize, Model) = match name {
        "assume" | "assume_labelled" => (1, assume),
        "draw_below" => (1, draw_below),
        "draw_size" => (1, draw_size),
        "preparing" => (0, |_, state, _| enter_stage(state, Stage::Preparing)),
        "prepared" => (0, |executor, state, _| {
            executor.environment.generated.extend(state.memory.ids());
            if let Some(logic) = &mut executor.environment.logic {
                Rc::make_mut(&mut state.setup).inputs = Some(logic.inputs.len());
                logic.inputs.push(state.memory.clone());
            }
            enter_stage(state, Stage::Prepared)
        }),
        "excuse" => (1, |_, state, arguments| {
            Rc::make_mut(&mut state.setup).is_excused = !arguments[0].bits.is_zero();
            nothing()
        }),
        "has_switches" => {
            (0, |executor, _, _| give(Term::truth(!executor.environment.switches.is_empty())))
        }
        "is_on" => (1, |executor, _, arguments| {
            let is_it = |&key: &u64| arguments[0].bits.equals(Term::word(key));
            give(Term::any(executor.environment.switches.iter().map(is_it)))
        }),
        "cover" => (3, cover),
        "bound" => (2, bound),
        "unsupported" => (2, unsupported),
        "redirect" => (2, redirect),
        "frame_allow" => (2, frame_allow),
        "frame_enter" => (0, frame_enter),
        "frame_exit" => (0, frame_exit),
        "is_utf8" => (3, super::utf8::is_utf8),
        _ if let Some(name) = name.strip_prefix("int_") => return super::integers::named(name),
        _ if let Some(name) = name.strip_prefix("pointer_") => return super::pointers::named(name),
        _ if let Some(name) = name.strip_prefix("logic_") => return super::logic::named(name),
        _ if name.starts_with("native_") => return Some(Shim::Skip),
        _ => return Scalar::named(name.strip_prefix("draw_")?).map(Shim::Draw),
    };
    Some(Shim::Model { arity, run })
}

impl Executor<'_> {
    pub(super) fn draw(&mut self, state: &mut State, scalar: Scalar) -> Step<Term> {
        let (position, width) = (state.draws.count, scalar.width());
        let anchored = self.anchored(state, scalar);
        let value = match self.environment.given_draws.as_ref().map(|given| given.get(position)) {
            _ if let Some(value) = anchored => value,
            Some(Some(draw)) if draw.scalar == scalar => Term::constant(width, draw.bits),
            Some(_) => {
                return Err(self.unsupported(state, "a draw that the given input does not have"));
            }
            None => *(self.environment.inputs.entry((position, scalar)))
                .or_insert_with(|| Term::variable(width, scalar.is_signed())),
        };
        if scalar == Scalar::Char {
            let is_surrogate = value.extract(11, 21).equals(Term::constant(21, 0xD800 >> 11));
            self.assume(state, value.ule(value.like(char::MAX.into())).and(is_surrogate.not()))?;
        }
        state.draws.push(scalar, value);
        Ok(value)
    }

    /// The value that a question about a witness gives the next draw, if it does.
    fn anchored(&mut self, state: &mut State, scalar: Scalar) -> Option<Term> {
        let anchor = self.environment.anchor.as_mut()?;
        let id = state.tally.count((self.call_chain, scalar));
        match anchor {
            Anchor::Learning(ids, _) => {
                ids.extend((ids.len() == state.draws.count).then_some(id));
                None
            }
            Anchor::Set { values, others_are_zero } => {
                values.get(&id).copied().or(others_are_zero.then(|| Term::zero(scalar.width())))
            }
        }
    }

    pub(super) fn text(&mut self, state: &mut State, start: Value, len: Value) -> Step<Rc<str>> {
        let len = self.length(state, len)?;
        let mut bytes = Vec::new();
        if let Some(span) = self.locate(state, start, len, 1, Access::Read)? {
            for distance in 0..len.as_u64().unwrap_or_default() {
                bytes.push(
                    self.read(state, span, distance, 1)?
                        .bits
                        .as_u64()
                        .map_or(b'?', |byte| byte as u8),
                );
            }
        }
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    fn function(&mut self, state: &mut State, pointer: Value) -> Step<ObjectId> {
        let target = self.provenance(state, pointer)?;
        target
            .map(|(id, _)| id)
            .ok_or_else(|| self.unsupported(state, "a stub that is not a function"))
    }
}

fn assume(executor: &mut Executor<'_>, state: &mut State, arguments: &[Value]) -> Step<Outcome> {
    let holds = executor.defined(state, arguments[0])?;
    executor.assume(state, holds.nonzero())?;
    nothing()
}

fn draw_below(
    executor: &mut Executor<'_>,
    state: &mut State,
    arguments: &[Value],
) -> Step<Outcome> {
    let (count, value) =
        (executor.defined(state, arguments[0])?, executor.draw(state, Scalar::Usize)?);
    executor.assume(state, value.ult(count))?;
    give(value)
}

fn draw_size(executor: &mut Executor<'_>, state: &mut State, arguments: &[Value]) -> Step<Outcome> {
    let Sizes { scalars, items, calls } = executor.environment.sizes;
    let kind = arguments[0].bits.as_u64().unwrap_or(u64::MAX) as usize;
    let Some(&most) = [scalars, items, calls].get(kind) else {
        return Err(executor.unsupported(state, "a size of an unknown kind"));
    };
    if let Some(logic) = &mut executor.environment.logic
        && kind != CALLS
    {
        return give(logic.introduce(state, WORD, Meaning::Length));
    }
    let size = executor.draw(state, Scalar::Usize)?;
    if let Some(Anchor::Learning(_, largest)) = &mut executor.environment.anchor {
        largest[kind] = largest[kind].max(size.as_u64().unwrap_or_default() as u32);
    }
    if executor.environment.given_draws.is_none() {
        executor.assume(state, size.ule(Term::word(most.into())))?;
    }
    give(size)
}

fn enter_stage(state: &mut State, stage: Stage) -> Step<Outcome> {
    Rc::make_mut(&mut state.setup).stage = stage;
    nothing()
}

fn cover(executor: &mut Executor<'_>, state: &mut State, arguments: &[Value]) -> Step<Outcome> {
    let met = executor.defined(state, arguments[0])?;
    let label = executor.text(state, arguments[1], arguments[2])?;
    executor.note_where(state, met.nonzero(), Occurrence::Cover(label));
    nothing()
}

fn bound(executor: &mut Executor<'_>, state: &mut State, arguments: &[Value]) -> Step<Outcome> {
    let why = executor.text(state, arguments[0], arguments[1])?;
    executor.note(state, Occurrence::Choice(why));
    nothing()
}

fn unsupported(
    executor: &mut Executor<'_>,
    state: &mut State,
    arguments: &[Value],
) -> Step<Outcome> {
    let what = executor.text(state, arguments[0], arguments[1])?;
    Err::<Outcome, Stop>(executor.unsupported(state, &what))
}

fn redirect(executor: &mut Executor<'_>, state: &mut State, arguments: &[Value]) -> Step<Outcome> {
    let pair = (executor.function(state, arguments[0])?, executor.function(state, arguments[1])?);
    Rc::make_mut(&mut state.setup).redirects.push(pair);
    nothing()
}

fn frame_allow(
    executor: &mut Executor<'_>,
    state: &mut State,
    arguments: &[Value],
) -> Step<Outcome> {
    let len = executor.length(state, arguments[1])?;
    if let Some((object, offset)) = executor.provenance(state, arguments[0])? {
        Rc::make_mut(&mut state.setup).allowed_next.push(Span { object, offset, len });
    }
    nothing()
}

fn frame_enter(executor: &mut Executor<'_>, state: &mut State, _: &[Value]) -> Step<Outcome> {
    let fixed = executor.fixed_parts_of_statics(state);
    let (older, setup) = (state.memory.ids().collect(), Rc::make_mut(&mut state.setup));
    setup.write_frames.push(WriteFrame {
        older,
        fixed,
        allowed: std::mem::take(&mut setup.allowed_next),
    });
    nothing()
}

fn frame_exit(_: &mut Executor<'_>, state: &mut State, _: &[Value]) -> Step<Outcome> {
    Rc::make_mut(&mut state.setup).write_frames.pop();
    nothing()
}
