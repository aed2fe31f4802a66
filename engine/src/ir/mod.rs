//! The engine's own code: scalar instructions over mutable registers.
//!
//! Vectors and aggregates are spread over several registers. Every promise that the compiler made
//! to LLVM is an instruction of its own. A call ends its block.

mod liveness;
mod order;

use std::fmt;
use std::hash::BuildHasher;
use std::ops::RangeInclusive;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::llvm;
use crate::term::{Binary, Compare, FloatOp, Overflow, Term, Width};
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(pub u32);

/// Blocks are numbered in the order in which waiting states are run.
pub type BlockId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    Constant(Value),
}

impl From<Term> for Operand {
    fn from(term: Term) -> Self {
        Self::Constant(term.into())
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

/// A function of the C maths library, by what it computes on `f64` and on `f32`.
#[derive(Clone, Copy, Debug)]
pub struct MathFunction {
    pub name: &'static str,
    pub wide: fn(f64, f64) -> f64,
    pub narrow: fn(f32, f32) -> f32,
}

/// An operation whose result depends on its operands alone.
#[derive(Clone, Copy, Debug)]
pub enum Pure {
    Copy,
    Binary(Binary),
    Compare(Compare),
    Overflows(Overflow),
    Select,
    Extract {
        low: Width,
        width: Width,
    },
    Concat,
    ZExt(Width),
    SExt(Width),
    /// A pointer, moved by a number of bytes.
    Offset,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    Reverse {
        part: Width,
    },
    FunnelLeft,
    FunnelRight,
    Float(FloatOp, Width),
    FloatEq,
    FloatLt,
    Unordered,
    FloatNeg,
    FloatAbs,
    CopySign,
    /// The smaller or larger float. A NaN loses to a number, and either zero may win a tie.
    FloatExtreme {
        is_max: bool,
    },
    Math(MathFunction),
    /// A float, raised to an `i32`.
    IntegerPower,
    Freeze,
    /// The first operand, made poison if the second is false.
    PoisonUnless,
}

#[derive(Clone, Debug)]
pub enum Operation {
    Pure(Pure),
    Load {
        width: Width,
        align: u64,
    },
    /// A pointer, then a value.
    Store {
        align: u64,
    },
    /// A target, a source and a length.
    Copy {
        may_overlap: bool,
        /// Of the target and the source.
        aligns: [u64; 2],
    },
    /// A target, a byte and a length.
    Fill {
        align: u64,
    },
    /// A pointer to a new stack object that is not yet live.
    Reserve {
        align: u64,
    },
    /// Makes a reserved stack object live and uninitialised.
    Activate {
        size: u64,
    },
    Release,
    /// Undefined behaviour, described here, if the operand is false.
    Require(&'static str),
    RequireDefined,
    /// A pointer and a byte offset, which must keep it within its object.
    RequireInBounds,
    /// Two pointers, which are subtracted.
    RequireSameObject,
    /// A pointer, and how many bytes must be behind it.
    RequireDereferenceable,
    Abort,
    /// Something arbitrary, described here, is fixed to one choice.
    Choice(&'static str),
    Unsupported(Rc<str>),
    /// Meets the cover with this label.
    Visit(Rc<str>),
    /// The operand is the value of this variable of the source.
    Name(&'static str),
}

/// The LLVM instruction or function that something was lowered from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Origin(pub llvm::Value);

#[derive(Clone)]
pub struct Instruction {
    pub operation: Operation,
    pub operands: SmallVec<[Operand; 3]>,
    pub result: Option<Register>,
    pub origin: Origin,
}

/// What a call and its callee must agree on, besides the widths of their values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Convention {
    /// LLVM's number for it.
    pub code: u32,
    /// A bit for the result and for each parameter, set if it travels in float registers or, as a
    /// large struct does in C, on the stack.
    pub floats: u128,
}

#[derive(Clone, Debug)]
pub enum Exit {
    Jump(BlockId),
    /// The operands are conditions. The first that holds picks its target; if none does, the last.
    Branch(SmallVec<[BlockId; 2]>),
    /// The operands are a function pointer and its arguments.
    Call {
        results: SmallVec<[(Register, Width); 2]>,
        /// Where a return goes and, if panics are followed, where unwinding does.
        next: SmallVec<[BlockId; 2]>,
        convention: Convention,
    },
    Return,
    /// A panic leaves the function.
    Unwind,
    Unreachable,
    /// The one way back to the head of a loop.
    Repeat {
        head: BlockId,
        number: usize,
        /// Only a failure leads out of the loop.
        is_endless: bool,
    },
}

impl Exit {
    pub fn targets(&self) -> &[BlockId] {
        match self {
            Self::Jump(next) | Self::Repeat { head: next, .. } => std::slice::from_ref(next),
            Self::Branch(targets) | Self::Call { next: targets, .. } => targets,
            Self::Return | Self::Unwind | Self::Unreachable => &[],
        }
    }

    fn targets_mut(&mut self) -> &mut [BlockId] {
        match self {
            Self::Jump(next) | Self::Repeat { head: next, .. } => std::slice::from_mut(next),
            Self::Branch(targets) | Self::Call { next: targets, .. } => targets,
            Self::Return | Self::Unwind | Self::Unreachable => &mut [],
        }
    }
}

#[derive(Clone)]
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    pub exit_operands: Vec<Operand>,
    pub exit_origin: Origin,
    /// The registers whose values on entry may still be read.
    pub live: Vec<Register>,
    /// No path from here returns or loops.
    pub is_doomed: bool,
    /// The number of the loop that starts here.
    pub heads_loop: Option<usize>,
}

impl Block {
    pub fn new(origin: Origin) -> Self {
        Self {
            instructions: Vec::new(),
            exit: Exit::Unreachable,
            exit_operands: Vec::new(),
            exit_origin: origin,
            live: Vec::new(),
            is_doomed: false,
            heads_loop: None,
        }
    }
}

pub struct Function {
    pub name: Rc<str>,
    /// A hash of the name, which is the same in every run.
    pub number: u64,
    /// The arguments arrive in the first registers.
    pub parameters: Vec<Width>,
    pub convention: Convention,
    pub registers: usize,
    /// By number, from the head of each to its one way back.
    pub loops: Vec<RangeInclusive<BlockId>>,
    pub blocks: Vec<Block>,
    /// It is the user's, and the image keeps the names of its variables.
    pub is_named: bool,
}

impl Function {
    /// Orders the blocks, of which the first is the entry, and works out what is live in each.
    pub fn new(
        name: Rc<str>,
        parameters: Vec<Width>,
        convention: Convention,
        registers: usize,
        blocks: Vec<Block>,
    ) -> Self {
        let (blocks, loops) = order::arrange(blocks);
        let number = FxBuildHasher.hash_one(&name);
        let mut function = Self {
            name,
            number,
            parameters,
            convention,
            registers,
            loops,
            blocks,
            is_named: false,
        };
        liveness::analyse(&mut function);
        function
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |operands: &[Operand]| -> String {
            let show = |operand: &Operand| match operand {
                Operand::Register(register) => format!(" r{}", register.0),
                Operand::Constant(value) if value.is_garbage() => " undefined".to_owned(),
                Operand::Constant(value) => format!(" {:?}", value.bits),
            };
            operands.iter().map(show).collect()
        };
        writeln!(out, "fn {}{:?}", self.name, self.parameters)?;
        for (id, block) in self.blocks.iter().enumerate() {
            writeln!(out, "{id}:")?;
            for each in &block.instructions {
                let result = each.result.map(|r| format!("r{} = ", r.0)).unwrap_or_default();
                writeln!(out, "    {result}{:?}{}", each.operation, list(&each.operands))?;
            }
            writeln!(out, "    {:?}{}", block.exit, list(&block.exit_operands))?;
        }
        Ok(())
    }
}
