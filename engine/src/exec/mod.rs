//! Runs one block on a group of states. Where they go next, and what they came across, is left in
//! lists for the search.

mod access;
mod branch;
mod control;
mod float;
mod frames;
mod pure;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use access::Access;

use crate::image::Image;
use crate::ir::{Block, BlockId, Function, Instruction, Operation, Origin};
use crate::shims::{Environment, Payload};
use crate::solver::Solver;
use crate::state::{Draws, Example, Group, Path, Role, Rounds, State};
use crate::term::{ObjectId, Region, Term};
use crate::value::Value;
use crate::visits::Tally;
use crate::{FailureKind, Premise};

/// Why a state cannot finish an instruction.
pub enum Stop {
    Ended,
    /// The instruction is to be run again on each side of this condition.
    Split(Term),
}

pub type Step<T = ()> = Result<T, Stop>;

pub type Values = SmallVec<[Value; 4]>;

pub enum Route {
    Block(BlockId),
    /// A block from which the state will never meet the others again.
    Doomed(BlockId),
    Repeat {
        head: BlockId,
        number: usize,
    },
    /// The state has already entered the function.
    Call(Rc<Function>),
    Return(Values),
    /// The call at the end of the block panics.
    Panic(Payload),
    Unwind,
}

/// Something that matters only if an input really gets there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Occurrence {
    Failure(FailureKind, Rc<str>),
    Unsupported(Rc<str>),
    /// The loop bound stopped the state.
    Cut,
    /// Something arbitrary was fixed.
    Choice(Rc<str>),
    /// So was a hash that depends on a random seed.
    FixedHash,
    Cover(Rc<str>),
    /// A panic is about to be caught, but the image has no landing pads.
    Catch,
    /// The harness returned.
    End,
}

pub struct Event {
    pub occurrence: Occurrence,
    pub origin: Origin,
    pub path: Path,
    pub example: Example,
    pub draws: Draws,
}

pub struct Executor<'a> {
    pub image: &'a Image<'a>,
    pub solver: Solver,
    pub environment: Environment,
    pub premises: BTreeSet<Premise>,
    /// Whether the latest block did. The search knows on whose behalf.
    pub has_allocated: bool,
    pub routes: Vec<(Route, Box<State>)>,
    pub events: Vec<Event>,
    pub names: Vec<(Term, &'static str)>,
    /// A hash of the calls that led to the current function.
    pub call_chain: u64,
    pub origin: Origin,
    /// Forks ask no solver: the side that the example does not take is left without one.
    pub follows_example: bool,
    /// A panic that nothing catches still unwinds, since a destructor may then fail.
    pub expects_panic: bool,
    /// The search asks only where inputs get to.
    pub failure_is_end: bool,
    pub tally: Option<Tally>,
    /// A group's states get the same new locals, or they could never merge.
    new_locals: FxHashMap<*const Instruction, ObjectId>,
}

impl<'a> Executor<'a> {
    pub fn new(
        image: &'a Image<'a>,
        solver: Solver,
        environment: Environment,
        origin: Origin,
    ) -> Self {
        Self {
            image,
            solver,
            environment,
            premises: BTreeSet::new(),
            has_allocated: false,
            routes: Vec::new(),
            events: Vec::new(),
            names: Vec::new(),
            call_chain: 0,
            follows_example: false,
            expects_panic: false,
            failure_is_end: false,
            tally: None,
            origin,
            new_locals: FxHashMap::default(),
        }
    }

    pub fn run(&mut self, function: &Function, block: &Block, group: Group) {
        if !self.new_locals.is_empty() {
            self.new_locals.clear();
        }
        let mut resumed: Vec<(Box<State>, usize)> = Vec::new();
        for state in group {
            self.run_from(function, block, state, 0, &mut resumed);
            while let Some((state, at)) = resumed.pop() {
                self.run_from(function, block, state, at, &mut resumed);
            }
        }
        if let Some(tally) = &mut self.tally {
            tally.count(block);
            tally.has_forked |= self.routes.len() > 1;
        }
    }

    fn run_from(
        &mut self,
        function: &Function,
        block: &Block,
        mut state: Box<State>,
        mut at: usize,
        resumed: &mut Vec<(Box<State>, usize)>,
    ) {
        let stop = loop {
            let Some(instruction) = block.instructions.get(at) else {
                self.origin = block.exit_origin;
                match self.exit(function, block, state) {
                    Ok(()) => return,
                    Err((stopped, stop)) => {
                        state = stopped;
                        break stop;
                    }
                }
            };
            self.origin = instruction.origin;
            if let Err(stop) = self.execute(&mut state, instruction) {
                break stop;
            }
            at += 1;
        };
        if let Stop::Split(condition) = stop {
            let sides = self.fork(state, condition, [Role::Branch; 2]);
            resumed.extend(sides.into_iter().flatten().map(|side| (side, at)));
        }
    }

    #[inline]
    fn execute(&mut self, state: &mut State, instruction: &Instruction) -> Step {
        let mut operands = [Value::from(Term::FALSE); 3];
        for (value, &operand) in operands.iter_mut().zip(&instruction.operands) {
            *value = state.read(operand);
        }
        let [a, b, c] = operands;
        let result = match instruction.operation {
            Operation::Pure(pure) => {
                self.compute(state, pure, &operands[..instruction.operands.len()])?
            }
            Operation::Load { width, align } => self.load(state, a, width, align)?,
            Operation::Reserve { align } => {
                let id = self
                    .new_locals
                    .entry(instruction)
                    .or_insert_with(|| ObjectId::new(Region::Stack, align));
                Term::address(*id).into()
            }
            Operation::Store { align } => return self.store(state, a, b, align),
            Operation::Copy { may_overlap, aligns } => {
                return self.copy(state, [a, b], aligns, c, may_overlap);
            }
            Operation::Fill { align } => return self.fill(state, a, align, b, c),
            Operation::Activate { size } => {
                let (id, _) =
                    a.bits.as_fixed_pointer().expect("a local is reserved before it is live");
                state.memory.push_local(id, size);
                return Ok(());
            }
            Operation::Release => {
                a.bits.as_fixed_pointer().into_iter().for_each(|(id, _)| state.memory.remove(id));
                return Ok(());
            }
            // An undefined operand is reported where it is observed.
            Operation::Require(broken) => {
                return self.require(state, a.bits.or(a.undefined), broken);
            }
            Operation::RequireDefined => return self.defined(state, a).map(drop),
            Operation::RequireInBounds => return self.require_in_bounds(state, a, b),
            Operation::RequireSameObject => return self.require_same_object(state, a, b),
            Operation::RequireDereferenceable => {
                return self.locate(state, a, b.bits, 1, Access::Refer).map(drop);
            }
            Operation::Abort => {
                return Err(self.fail(state, FailureKind::Abort, "the process aborts"));
            }
            Operation::Choice(why) => {
                self.note(state, Occurrence::Choice(why.into()));
                return Ok(());
            }
            Operation::Name(name) if let Some(logic) = &mut self.environment.logic => {
                logic.name(state, a.bits, name);
                return Ok(());
            }
            Operation::Name(name) => {
                self.names.extend((!a.bits.is_constant()).then_some((a.bits, name)));
                return Ok(());
            }
            Operation::Visit(ref label) => {
                self.note(state, Occurrence::Cover(label.clone()));
                return Ok(());
            }
            Operation::Unsupported(ref what) => return Err(self.unsupported(state, what)),
        };
        if let Some(register) = instruction.result {
            state.frame.registers[register.0 as usize] = result;
        }
        Ok(())
    }

    /// Starts counting afresh when a state comes to a loop from outside it.
    pub fn enter_block(block: &Block, state: &mut State) {
        if let Some(number) = block.heads_loop {
            state.frame.loops[number] = Rounds::start(&state.path);
        }
    }

    pub fn note(&mut self, state: &State, occurrence: Occurrence) {
        self.note_if(state, Term::TRUE, state.example.clone(), occurrence);
    }

    fn note_if(
        &mut self,
        state: &State,
        condition: Term,
        example: Example,
        occurrence: Occurrence,
    ) {
        let occurrence = match occurrence {
            Occurrence::Failure(..) if state.setup.drops_failures() => return,
            Occurrence::Failure(..) if self.failure_is_end => Occurrence::End,
            other => other,
        };
        let mut path = state.path.clone();
        path.push(condition, Role::Given);
        self.events.push(Event {
            occurrence,
            origin: self.origin,
            path,
            example,
            draws: state.draws.clone(),
        });
    }

    pub fn fail(&mut self, state: &State, kind: FailureKind, message: &str) -> Stop {
        self.note(state, Occurrence::Failure(kind, message.into()));
        Stop::Ended
    }

    pub fn undefined_behavior(&mut self, state: &State, message: &str) -> Stop {
        self.fail(state, FailureKind::UndefinedBehavior, message)
    }

    pub fn unsupported(&mut self, state: &State, what: &str) -> Stop {
        self.note(state, Occurrence::Unsupported(what.into()));
        Stop::Ended
    }
}
