//! States that run in step, so that they can merge.
//!
//! They share one call stack. In each function the states at the earliest block run first, and a
//! call is over for all of them before any goes on. So states wait for each other wherever paths
//! join, and at the end of each round of a loop.

use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHasher;

use super::activation::{Activation, Waiting};
use super::findings::MOST_FRAMES;
use super::profile::Whereabouts;
use crate::exec::{Executor, Occurrence, Route};
use crate::ir::{BlockId, Exit, Function, Origin};
use crate::shims::Payload;
use crate::solver::Answer;
use crate::state::{Example, Group, State, WayOut, merge_similar};
use crate::strategy::Merging;
use crate::{FailureKind, Premise};

/// A larger group is split, and the parts go their own ways.
const LARGEST_GROUP: usize = 512;
/// A deeper stack would overflow a real thread's.
const DEEPEST_STACK: usize = 50_000;
const VETTING_PATIENCE: Duration = Duration::from_secs(4);
const MOST_DOUBTS: u32 = 2;

/// A block, told apart by the calls that led to it and by how far the loops around it have got.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    rounds: u32,
    call_chain: u64,
    block: BlockId,
}

pub struct World {
    activations: Vec<Activation>,
    turn: u64,
    /// Of the round that is ending.
    way_out: WayOut,
    /// How many states in a row the solvers could not vet.
    doubts: u32,
    /// Its part of all paths, if each fork were to split them evenly.
    pub share: f64,
}

/// How a world's states are to be run.
#[derive(Clone, Copy)]
pub struct Rules {
    pub unwind: u32,
    /// Without it, every fork makes a new world.
    pub merging: Merging,
}

/// What running one block gave rise to, besides the executor's events.
#[derive(Default)]
pub struct Offspring {
    /// Worlds whose states are about to fail. They should run first.
    pub doomed: Vec<World>,
    pub postponed: Vec<World>,
}

impl World {
    pub fn new(entry: Rc<Function>, start: State) -> Self {
        let mut state = Box::new(start);
        state.enter(&entry, &[]);
        let mut activation = Activation::new(entry, 0);
        activation.advance(0, state, 0);
        Self {
            activations: vec![activation],
            turn: 0,
            way_out: WayOut::Used,
            doubts: 0,
            share: 1.0,
        }
    }

    /// The calls that led to the current function, innermost first.
    pub fn callers(&self) -> impl Iterator<Item = Origin> {
        self.stack().skip(1)
    }

    /// The end of the block that ran last, and the calls that led to it.
    pub fn stack(&self) -> impl Iterator<Item = Origin> {
        self.activations.iter().rev().map(|each| each.function.blocks[each.at].exit_origin)
    }

    /// `origin` is in the block that ran last.
    pub fn whereabouts(&self, origin: Origin) -> Whereabouts {
        let innermost = self.activations.iter().rev().take(MOST_FRAMES);
        let loops = innermost.flat_map(|Activation { function, at, .. }| {
            let running = function.loops.iter().rev().filter(|blocks| blocks.contains(at));
            running.map(|blocks| function.blocks[*blocks.end()].exit_origin)
        });
        let stack = [origin].into_iter().chain(self.callers()).take(MOST_FRAMES).collect();
        Whereabouts { stack, loops: loops.collect() }
    }

    /// The state that is to run next in a world without merging, and where it is.
    pub fn lone_state(&mut self) -> Option<(Place, &mut State)> {
        let top = self.activations.last_mut()?;
        let waiting = top.waiting.last_mut()?;
        let state = waiting.states.first_mut()?;
        let frames = state.callers.iter().map(|frame| &**frame).chain([&state.frame]);
        let rounds = frames.flat_map(|frame| &frame.loops).map(|rounds| rounds.count).max();
        Some((
            Place { rounds: rounds.unwrap_or(0), call_chain: top.call_chain, block: waiting.block },
            state,
        ))
    }

    /// The function that is to run next, and the states that wait in it.
    pub fn next_states(&mut self) -> Option<(&Function, impl Iterator<Item = &State>)> {
        self.resume();
        let top = self.activations.last()?;
        Some((
            &top.function,
            top.waiting.iter().flat_map(|waiting| &waiting.states).map(|state| &**state),
        ))
    }

    pub fn retain(&mut self, mut is_kept: impl FnMut(&State) -> bool) {
        for activation in &mut self.activations {
            let mut has_any = |states: &mut Group| {
                states.retain(|state| is_kept(state));
                !states.is_empty()
            };
            activation.waiting.retain_mut(|waiting| has_any(&mut waiting.states));
            activation.calls.retain_mut(|(_, states)| has_any(states));
        }
    }

    /// A world with the same call stack, and only these states.
    fn with_only(&self, block: BlockId, states: impl IntoIterator<Item = Box<State>>) -> Self {
        let mut activations: Vec<_> =
            self.activations.iter().map(Activation::without_states).collect();
        let top = activations.last_mut().expect("a block is being run");
        states.into_iter().for_each(|state| top.place(block, state, 0));
        Self { activations, turn: 0, share: 0.0, ..*self }
    }

    /// Runs one block. False if no state is left.
    pub fn step(
        &mut self,
        executor: &mut Executor<'_>,
        rules: Rules,
        offspring: &mut Offspring,
    ) -> bool {
        self.resume();
        let Some(Waiting { block: id, mut states, is_join, .. }) =
            self.activations.last_mut().and_then(|top| top.waiting.pop())
        else {
            return false;
        };
        let top = self.activations.last_mut().expect("the group is in an activation");
        let function = top.function.clone();
        let block = &function.blocks[id];
        (top.at, executor.call_chain) = (id, top.call_chain);
        self.turn += 1;

        let (merges, mut ends_round) = (rules.merging != Merging::Never, false);
        if let Exit::Repeat { number, is_endless, .. } = block.exit {
            ends_round = true;
            self.way_out = match top.end_round(number) {
                _ if is_endless => WayOut::None,
                // Without merging, those that left did so in other worlds.
                false if merges => WayOut::Unused,
                _ => WayOut::Used,
            };
        }
        if merges && states.len() > 1 && (is_join || ends_round) {
            let callers = self.activations[..self.activations.len() - 1]
                .iter()
                .map(Activation::live_across_call);
            // The outermost frame of a state is an empty one, from which the harness was called.
            let live: Vec<_> =
                [Vec::new()].into_iter().chain(callers).chain([block.live.clone()]).collect();
            let before = states.len();
            merge_similar(&mut states, &live, rules.merging);
            executor.solver.work.merges += (before - states.len()) as u64;
            if let Some(top) = self.activations.last_mut().filter(|_| ends_round) {
                top.hold_back_leaders(&mut states, &live);
            }
        }
        if states.len() > LARGEST_GROUP {
            offspring.postponed.push(self.with_only(id, states.drain(LARGEST_GROUP / 2..)));
        }

        executor.run(&function, block, states);
        if std::mem::take(&mut executor.has_allocated)
            && !executor.premises.contains(&Premise::AllocationSucceeds)
            && !self.is_bookkeeping(executor.origin)
        {
            executor.premises.insert(Premise::AllocationSucceeds);
        }
        let mut routes = std::mem::take(&mut executor.routes);
        // Without merging, one state goes on: if possible, one that an input is known to take.
        let goes_on = |route: &Route| !matches!(route, Route::Doomed(_) | Route::Panic(_));
        let onward = routes.iter().enumerate().filter(|(_, (route, _))| !merges && goes_on(route));
        let kept = onward.min_by_key(|(_, (_, state))| !state.example.takes_path).map(|(at, _)| at);
        for (at, (route, state)) in routes.drain(..).enumerate() {
            match route {
                Route::Block(_) | Route::Call(_) | Route::Return(_) | Route::Repeat { .. }
                    if kept.is_some_and(|kept| kept != at) =>
                {
                    self.share /= 2.0;
                    let mut apart = Self { share: self.share, ..self.with_only(id, []) };
                    apart.follow(route, state, executor, rules, offspring);
                    apart.resume();
                    offspring.postponed.push(apart);
                }
                _ => self.follow(route, state, executor, rules, offspring),
            }
        }
        executor.routes = routes;
        true
    }

    /// Whether the innermost code outside the standard library is the runtime's, for contracts.
    fn is_bookkeeping(&self, origin: Origin) -> bool {
        let mut frames =
            [origin].into_iter().chain(self.callers()).flat_map(|origin| origin.0.source_frames());
        frames
            .find(|frame| !frame.file.contains("/library/"))
            .is_some_and(|frame| frame.file.ends_with("/kani/contracts.rs"))
    }

    /// Notes a panic, and gives the function that unwinds from it if that may lead to more.
    fn panic(
        &self,
        state: &mut State,
        payload: Payload,
        executor: &mut Executor<'_>,
    ) -> Option<Rc<Function>> {
        if !self.activations.iter().any(|each| each.function.name.starts_with("__rust_try")) {
            executor.fail(state, FailureKind::Panic, "a panic");
            if !executor.expects_panic || state.setup.drops_failures() {
                return None;
            }
            Rc::make_mut(&mut state.setup).write_frames.clear();
        } else if payload == Payload::Value {
            executor.unsupported(state, "catching a panic that carries a value");
            return None;
        } else if !executor.image.unwinds {
            executor.note(state, Occurrence::Catch);
            return None;
        }
        executor.image.raise().or_else(|| {
            executor.unsupported(state, "unwinding, with this toolchain");
            None
        })
    }

    /// Asks every solver about a state that has no example and is about to go round a loop. If no
    /// input takes it, each further round would only make the questions harder.
    fn may_be_real(
        &mut self,
        state: &mut State,
        executor: &mut Executor<'_>,
        rules: Rules,
    ) -> bool {
        if executor.follows_example || self.doubts >= MOST_DOUBTS {
            return true;
        }
        let patience =
            if rules.merging == Merging::Careful { VETTING_PATIENCE } else { VETTING_PATIENCE / 8 };
        match executor.solver.decide(&state.path.conditions(), &state.example.model, patience) {
            Ok(Answer::Unsatisfiable) => {
                self.doubts = 0;
                return false;
            }
            Ok(Answer::Satisfiable(model)) => state.example = Example { model, takes_path: true },
            _ => self.doubts += 1,
        }
        true
    }

    /// Enters or leaves calls until some states are ready to run.
    fn resume(&mut self) {
        while let Some(top) = self.activations.last_mut() {
            if let Some((function, states)) = top.calls.pop() {
                let mut hasher = FxHasher::default();
                (top.call_chain, top.at, function.number).hash(&mut hasher);
                let mut callee = Activation::new(function, hasher.finish());
                states.into_iter().for_each(|state| callee.advance(0, state, 0));
                self.activations.push(callee);
            } else if top.waiting.is_empty() {
                self.activations.pop();
            } else {
                return;
            }
        }
    }

    fn follow(
        &mut self,
        route: Route,
        mut state: Box<State>,
        executor: &mut Executor<'_>,
        rules: Rules,
        offspring: &mut Offspring,
    ) {
        let (turn, depth) = (self.turn, self.activations.len());
        match route {
            Route::Block(block) => self.activations[depth - 1].advance(block, state, turn),
            Route::Doomed(block) => offspring.doomed.push(self.with_only(block, [state])),
            Route::Repeat { head, number } => {
                let live = &self.activations[depth - 1].function.blocks[head].live;
                if state
                    .go_round(number, self.way_out, live)
                    .is_none_or(|count| count > rules.unwind)
                {
                    return executor.note(&state, Occurrence::Cut);
                }
                if state.example.takes_path || self.may_be_real(&mut state, executor, rules) {
                    self.activations[depth - 1].place(head, state, turn);
                }
            }
            Route::Call(function) => {
                if let Some(outer) =
                    self.activations.iter().rposition(|each| Rc::ptr_eq(&each.function, &function))
                {
                    state.frame.recursion = state.callers[outer + 1].recursion.next(&state.path);
                }
                if state.frame.recursion.count > rules.unwind {
                    return executor.note(&state, Occurrence::Cut);
                } else if depth > DEEPEST_STACK {
                    executor.fail(&state, FailureKind::Abort, "the stack overflows");
                    return;
                }
                let calls = &mut self.activations[depth - 1].calls;
                match calls.iter_mut().find(|(callee, _)| Rc::ptr_eq(callee, &function)) {
                    Some((_, states)) => states.push(state),
                    None => calls.push((function, Group::from_iter([state]))),
                }
            }
            Route::Return(_) if depth == 1 => executor.note(&state, Occurrence::End),
            Route::Return(values) => {
                let caller = &mut self.activations[depth - 2];
                let (results, next) = caller.pending_call();
                state.leave();
                if executor.receive(&mut state, results, &values).is_ok() {
                    caller.advance(next[0], state, turn);
                }
            }
            Route::Panic(payload) => {
                if let Some(raise) = self.panic(&mut state, payload, executor) {
                    state.enter(&raise, &[]);
                    self.follow(Route::Call(raise), state, executor, rules, offspring);
                }
            }
            Route::Unwind if depth == 1 => {}
            Route::Unwind => {
                let caller = &mut self.activations[depth - 2];
                state.leave();
                match *caller.pending_call().1 {
                    [_, pad] => caller.advance(pad, state, turn),
                    _ => _ = executor.unsupported(&state, "a panic within the panic runtime"),
                }
            }
        }
    }
}
