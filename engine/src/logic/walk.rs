//! Follows every path to its end, one at a time and without merging, so that each reads as one case.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::time::Duration;

use refute_specs::program::{HazardKind, Site};
use rustc_hash::FxHasher;

use super::induction::Loop;
use super::{Notice, Way, hazards};
use crate::exec::{Executor, Occurrence, Route, Values};
use crate::ir::{BlockId, Function, Origin};
use crate::limits::Limits;
use crate::solver::Answer;
use crate::state::{Group, Role, Stage, State};
use crate::term::Term;
use crate::{FailureKind, Frame, Gap, Premise};

const MOST_PATHS: usize = 2000;
/// Of calls of one function, if the path has forked since the first, and if it has not.
const DEEPEST_RECURSION: [usize; 2] = [6, 500];
const BLOCKS_PER_POLL: u32 = 256;
const PATIENCE: Duration = Duration::from_secs(3);

pub(super) struct Hazard {
    pub kind: HazardKind,
    pub site: Site,
    pub way: Way,
}

pub(super) struct Recursion {
    pub site: Site,
    pub way: Way,
    pub arguments: Vec<[Term; 2]>,
}

/// An invariant in the source.
pub(super) struct Stated {
    pub site: Site,
    pub way: Way,
    pub holds: Term,
    /// The same on each path that gets to it.
    pub place: (u64, Origin),
}

/// What the walk has come across. A trial of a loop takes its share back.
#[derive(Default)]
pub(super) struct Found {
    pub hazards: Vec<Hazard>,
    pub loops: Vec<Option<Loop>>,
    pub recursions: Vec<Recursion>,
    /// Until the innermost loop takes them.
    pub stated: Vec<Stated>,
}

impl Found {
    pub fn mark(&self) -> [usize; 4] {
        [self.hazards.len(), self.loops.len(), self.recursions.len(), self.stated.len()]
    }

    pub fn take_back(&mut self, [hazards, loops, recursions, stated]: [usize; 4]) {
        self.hazards.truncate(hazards);
        self.loops.truncate(loops);
        self.recursions.truncate(recursions);
        self.stated.truncate(stated);
    }
}

/// How a state leaves a stretch of a function's blocks.
pub(super) enum Departure {
    To(BlockId),
    /// To the head of a loop, from its end.
    Again(BlockId),
    Return(Values),
}

pub(super) type Departures = Vec<(Departure, Box<State>)>;

struct Call {
    function: Rc<Function>,
    /// In the caller.
    origin: Origin,
    chain: u64,
    arguments: Vec<Term>,
    path_length: usize,
}

pub(super) struct Walk<'a> {
    pub executor: Executor<'a>,
    pub found: Found,
    limits: Limits,
    calls: Vec<Call>,
    blocks: u32,
}

impl<'a> Walk<'a> {
    pub fn new(executor: Executor<'a>, limits: Limits) -> Self {
        Self { executor, found: Found::default(), limits, calls: Vec::new(), blocks: 0 }
    }

    pub fn start(&mut self, entry: Rc<Function>) -> Result<(), Gap> {
        let mut state = Box::new(State::new());
        state.enter(&entry, &[]);
        self.call(entry, self.executor.origin, state).map(drop)
    }

    /// Innermost first.
    pub fn stack(&self, origin: Origin) -> Vec<Frame> {
        let callers = self.calls.iter().skip(1).rev().map(|call| call.origin);
        [origin].into_iter().chain(callers).flat_map(|origin| origin.0.source_frames()).collect()
    }

    /// Whether the engine can show that every input on the path meets the condition.
    pub fn entails(&mut self, state: &State, condition: Term) -> bool {
        state.facts.decide(condition).unwrap_or_else(|| {
            self.excludes([state.path.conditions(), vec![condition.not()]].concat())
        })
    }

    pub fn excludes(&mut self, conditions: Vec<Term>) -> bool {
        let solver = &mut self.executor.solver;
        matches!(
            solver.decide(&conditions, &Default::default(), PATIENCE),
            Ok(Answer::Unsatisfiable)
        ) && !solver.has_limited_integers
    }

    /// Ends a path that cannot be followed. The proof then needs that no input takes it.
    pub fn give_up(&mut self, state: &State, origin: Origin, what: &str) {
        let what = if state.setup.stage == Stage::Preparing {
            "an input of any length, but for a list of integers or `bool`s"
        } else {
            what
        };
        self.executor.origin = origin;
        self.executor.note(state, Occurrence::Unsupported(what.into()));
        self.take_events(state.setup.asides.iter().any(|aside| aside.may_fail));
    }

    /// `is_suggestion`: the path only evaluates an invariant, which may as well be lost.
    fn take_events(&mut self, is_suggestion: bool) {
        for event in
            std::mem::take(&mut self.executor.events).into_iter().filter(|_| !is_suggestion)
        {
            let stack = self.stack(event.origin);
            if let Some(kind) = hazards::kind(&event, &stack) {
                let mut way = Way { path: event.path, draws: event.draws };
                // A copy of a list may be too large to allocate only if the list fits in no machine.
                if hazards::is_too_large(event.origin, &stack) {
                    self.executor.premises.insert(Premise::ListsFit);
                    self.executor
                        .logic()
                        .lists_fit(&way)
                        .into_iter()
                        .for_each(|fits| way.path.push(fits, Role::Given));
                }
                self.found.hazards.push(Hazard { kind, site: hazards::site(&stack), way });
            }
        }
    }

    fn take_notices(&mut self) {
        for (notice, way) in std::mem::take(&mut self.executor.logic().notices) {
            let site = hazards::site(&self.stack(self.executor.origin));
            match notice {
                Notice::Invariant(holds) => self.found.stated.push(Stated {
                    site,
                    way,
                    holds,
                    place: (self.executor.call_chain, self.executor.origin),
                }),
                Notice::Recursion => {
                    // The hook is in `Call::begin`, which the function has just called.
                    let (inner, outer) = self.calls[..self.calls.len() - 1]
                        .split_last()
                        .expect("there is a harness");
                    let same =
                        outer.iter().find(|call| Rc::ptr_eq(&call.function, &inner.function));
                    let pairs = same
                        .into_iter()
                        .flat_map(|call| call.arguments.iter().zip(&inner.arguments));
                    let arguments = pairs.map(|(a, b)| [*a, *b]).collect();
                    let site = hazards::site(&inner.origin.0.source_frames());
                    self.found.recursions.push(Recursion { site, way, arguments });
                    self.executor.premises.insert(Premise::StackSuffices);
                }
            }
        }
    }

    /// The state has entered the function. It gives those that return, still in its frame.
    fn call(
        &mut self,
        function: Rc<Function>,
        origin: Origin,
        state: Box<State>,
    ) -> Result<Departures, Gap> {
        let earlier =
            Vec::from_iter(self.calls.iter().filter(|call| Rc::ptr_eq(&call.function, &function)));
        let is_unforked = earlier.first().is_none_or(|first| first.path_length == state.path.len());
        if earlier.len() >= DEEPEST_RECURSION[usize::from(is_unforked)] {
            self.give_up(&state, origin, "a recursion that no contract describes");
            return Ok(Vec::new());
        }
        let mut hasher = FxHasher::default();
        (self.calls.last().map(|call| call.chain), origin, function.number).hash(&mut hasher);
        let arguments = state.frame.registers[..function.parameters.len()]
            .iter()
            .map(|value| value.bits)
            .collect();
        let (chain, path_length) = (hasher.finish(), state.path.len());
        self.calls.push(Call { function: function.clone(), origin, chain, arguments, path_length });
        let departures = self.run(&function, 0..=function.blocks.len() - 1, None, state);
        self.calls.pop();
        departures
    }

    /// Runs a state from the first of some blocks until it leaves them. They are a whole function, or
    /// one round of the loop with this number.
    pub fn run(
        &mut self,
        function: &Function,
        blocks: RangeInclusive<BlockId>,
        round_of: Option<usize>,
        state: Box<State>,
    ) -> Result<Departures, Gap> {
        let (mut pending, mut departures) =
            (vec![(Departure::To(*blocks.start()), state)], Vec::new());
        while let Some((departure, state)) = pending.pop() {
            let next = match departure {
                Departure::Again(head) if round_of.is_some() && head == *blocks.start() => None,
                Departure::To(id) | Departure::Again(id) => {
                    Some(id).filter(|id| blocks.contains(id))
                }
                Departure::Return(_) => None,
            };
            match next.map(|id| (id, function.blocks[id].heads_loop)) {
                None => departures.push((departure, state)),
                Some((_, Some(number))) if round_of != Some(number) => {
                    pending.extend(self.pass_loop(function, number, state)?.into_iter().rev())
                }
                Some((id, _)) => pending.extend(self.step(function, id, state)?.into_iter().rev()),
            }
            if departures.len() + pending.len() > MOST_PATHS
                || self.found.hazards.len() > MOST_PATHS
            {
                let what = format!("a proof with more than {MOST_PATHS} paths");
                return Err(Gap::Unsupported { what, stack: self.stack(self.executor.origin) });
            }
        }
        Ok(departures)
    }

    fn step(
        &mut self,
        function: &Function,
        id: BlockId,
        state: Box<State>,
    ) -> Result<Departures, Gap> {
        self.blocks += 1;
        if self.blocks.is_multiple_of(BLOCKS_PER_POLL) {
            self.limits.check([])?;
        }
        let (block, mut departures) = (&function.blocks[id], Vec::new());
        let is_suggestion = state.setup.asides.iter().any(|aside| aside.may_fail);
        self.executor.call_chain = self.calls.last().map_or(0, |call| call.chain);
        self.executor.run(function, block, Group::from_iter([state]));
        self.take_events(is_suggestion);
        self.take_notices();
        for (route, state) in std::mem::take(&mut self.executor.routes) {
            self.executor.origin = block.exit_origin;
            match route {
                Route::Block(next) | Route::Doomed(next) => {
                    departures.push((Departure::To(next), state))
                }
                Route::Repeat { head, .. } => departures.push((Departure::Again(head), state)),
                Route::Return(values) => departures.push((Departure::Return(values), state)),
                // A panic that is caught is no failure, but nothing follows it here.
                Route::Panic(_) | Route::Unwind
                    if self
                        .calls
                        .iter()
                        .any(|call| call.function.name.starts_with("__rust_try")) =>
                {
                    self.give_up(&state, block.exit_origin, "catching a panic in a proof")
                }
                Route::Panic(_) | Route::Unwind => {
                    _ = self.executor.fail(&state, FailureKind::Panic, "a panic")
                }
                Route::Call(callee) => {
                    let crate::ir::Exit::Call { results, next, .. } = &block.exit else {
                        unreachable!("only a call calls")
                    };
                    for (departure, mut state) in self.call(callee, block.exit_origin, state)? {
                        let Departure::Return(values) = departure else {
                            unreachable!("a function is left by returning")
                        };
                        state.leave();
                        self.executor.origin = block.exit_origin;
                        if self.executor.receive(&mut state, results, &values).is_ok() {
                            departures.push((Departure::To(next[0]), state));
                        }
                    }
                }
            }
            self.take_events(is_suggestion);
        }
        Ok(departures)
    }
}
