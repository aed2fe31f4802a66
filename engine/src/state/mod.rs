//! The machine on one path, or on several that were merged.

mod draws;
mod merge;
mod path;
mod rounds;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use draws::Draws;
pub use merge::{LiveRegisters, merge_similar};
pub use path::{Path, Role};
pub use rounds::{Rounds, WayOut};

use crate::anchor::Tally;
use crate::facts::Facts;
use crate::ir::{Function, Operand};
use crate::memory::Memory;
use crate::term::{Model, ObjectId, Term};
use crate::value::Value;

/// States at one point of the program. They are boxed because they move about a lot.
pub type Group = SmallVec<[Box<State>; 2]>;

#[derive(Clone, Default)]
pub struct Frame {
    pub registers: Vec<Value>,
    pub loops: SmallVec<[Rounds; 1]>,
    /// Of the calls of this function that are on the stack.
    pub recursion: Rounds,
    /// The number of stack objects that belong to callers.
    pub stack_height: usize,
    /// A loop's number, and the state at the end of one of its recent rounds.
    earlier: Option<(usize, Rc<State>)>,
}

/// Bytes of one object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub object: ObjectId,
    pub offset: Term,
    pub len: Term,
}

/// What a function under contract may write, besides objects that it makes itself.
#[derive(Clone, PartialEq, Eq)]
pub struct WriteFrame {
    pub older: Vec<ObjectId>,
    pub allowed: Vec<Span>,
    /// The parts of the statics among `older` that the harness has not made arbitrary.
    pub fixed: Vec<Span>,
}

/// How far a generated harness has got with making its inputs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    /// A harness that someone wrote has no stages.
    #[default]
    Written,
    Preparing,
    Prepared,
}

/// What the harness has set up through hooks.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Setup {
    pub stage: Stage,
    pub redirects: Vec<(ObjectId, ObjectId)>,
    pub write_frames: Vec<WriteFrame>,
    pub allowed_next: Vec<Span>,
    pub is_excused: bool,
    /// For [`crate::Goal::Logic`]: the conditions that this path only serves to define, outermost first.
    pub asides: Vec<Aside>,
    /// The same goal's number for the memory as it was when the inputs had been made.
    pub inputs: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Aside {
    /// How long the path was, and how many values had been drawn.
    pub start: (usize, usize),
    pub may_fail: bool,
}

impl Setup {
    pub fn drops_failures(&self) -> bool {
        self.is_excused
            || self.stage == Stage::Preparing
            || self.asides.iter().any(|aside| aside.may_fail)
    }
}

/// An input that takes a path, or the nearest to one that is known.
#[derive(Clone)]
pub struct Example {
    pub model: Model,
    pub takes_path: bool,
}

#[derive(Clone)]
pub struct State {
    pub frame: Frame,
    pub callers: Vec<Rc<Frame>>,
    pub memory: Memory,
    pub path: Path,
    pub facts: Facts,
    pub example: Example,
    pub draws: Draws,
    /// Kept only for a question about a witness.
    pub tally: Tally,
    pub setup: Rc<Setup>,
    /// How many objects each chain of calls has allocated.
    pub allocations: Rc<FxHashMap<u64, u32>>,
}

impl State {
    pub fn new() -> Self {
        Self {
            frame: Frame::default(),
            callers: Vec::new(),
            memory: Memory::default(),
            path: Path::default(),
            facts: Facts::default(),
            example: Example { model: Model::default(), takes_path: true },
            draws: Draws::default(),
            tally: Tally::default(),
            setup: Rc::default(),
            allocations: Rc::default(),
        }
    }

    #[inline]
    pub fn read(&self, operand: Operand) -> Value {
        match operand {
            Operand::Register(register) => self.frame.registers[register.0 as usize],
            Operand::Constant(value) => value,
        }
    }

    pub fn enter(&mut self, function: &Function, arguments: &[Value]) {
        let mut registers = Vec::with_capacity(function.registers);
        registers.extend_from_slice(arguments);
        registers.resize(function.registers, Term::FALSE.into());
        let frame = Frame {
            registers,
            loops: SmallVec::from_elem(Rounds::default(), function.loops.len()),
            recursion: Rounds::start(&self.path),
            stack_height: self.memory.stack_height(),
            earlier: None,
        };
        self.callers.push(Rc::new(std::mem::replace(&mut self.frame, frame)));
    }

    pub fn leave(&mut self) {
        self.memory.pop_locals(self.frame.stack_height);
        self.frame = Rc::unwrap_or_clone(self.callers.pop().expect("each frame was entered"));
    }
}
