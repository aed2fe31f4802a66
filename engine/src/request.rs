//! What the engine is asked to do.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Strategy;
use crate::report::{Candidate, Draw};

/// Where the compiled code is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sources {
    /// The toolchain that compiled the code. Its LLVM reads the bitcode.
    pub sysroot: PathBuf,
    /// The folder of the standard library's rlibs.
    pub target_libdir: PathBuf,
    /// One unoptimised bitcode file for each crate outside the standard library.
    pub crates: Vec<PathBuf>,
}

/// The most that each kind of size may be drawn as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sizes {
    /// Bytes of a text, or numbers in a collection.
    pub scalars: u32,
    /// Other items in a collection.
    pub items: u32,
    /// Calls of methods on a value that has been constructed.
    pub calls: u32,
}

/// With neither, a question that the built-in solvers cannot answer leaves a gap.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Solvers {
    pub z3: Option<PathBuf>,
    /// It takes bit-vectors and floats from Z3.
    pub bitwuzla: Option<Bitwuzla>,
}

/// Its makers publish it as a module for Python.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bitwuzla {
    pub python: PathBuf,
    /// Where the module is.
    pub folder: PathBuf,
}

/// One harness to decide.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// The symbol of a function without parameters or result.
    pub entry: String,
    pub time_limit: Duration,
    /// Bytes, for this process and its solvers together.
    pub memory_limit: u64,
    /// The loop and recursion bound at which deepening stops.
    pub unwind: u32,
    /// Concrete mode has no such limits.
    pub sizes: Sizes,
    /// Look for every distinct failure, not just the first.
    pub keep_going: bool,
    /// A confirmed panic is reported, but the search goes on for other kinds of failure.
    pub expects_panic: bool,
    pub solvers: Solvers,
    pub seed: u64,
    pub strategy: Strategy,
    /// Concrete mode: run on just these draws.
    pub draws: Option<Vec<Draw>>,
    /// The keys that `__refute_is_on` is true of.
    pub switches: Vec<u64>,
    pub goal: Goal,
}

/// What a search looks for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Goal {
    #[default]
    Failure,
    /// A failure of a concrete run, and how often it passed each instruction on the way.
    Visits,
    /// A failure with this line in its stack, in a file whose path ends so. Others only drop their inputs.
    FailureAt(String, u32),
    /// Which covers and which of these places some input gets to. A failure counts as an end.
    Reach(Vec<Landmark>),
    /// The limits on sizes are raised to admit the witness. No observer is asked.
    Near { witness: Vec<Draw>, question: crate::Question },
    /// No search, but the code as logic, for inputs of any size.
    Logic(Replacement),
}

/// The calls that their contracts stand in for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Replacement {
    pub functions: Vec<refute_specs::program::Function>,
    /// Those that the function under contract makes of itself.
    pub recursion: bool,
}

/// The code that starts within a stretch of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landmark {
    /// As in a [`crate::Frame`].
    pub file: String,
    /// A line and a column. Both ends count.
    pub start: (u32, u32),
    pub end: (u32, u32),
}

impl Landmark {
    pub fn contains(&self, frame: &crate::Frame) -> bool {
        (self.start..=self.end).contains(&(frame.line, frame.column)) && self.file == frame.file
    }
}

impl Goal {
    pub(crate) fn needs_names(&self) -> bool {
        matches!(self, Self::Near { question: crate::Question::Trail, .. } | Self::Logic(_))
    }

    pub(crate) fn landmarks(&self) -> &[Landmark] {
        match self {
            Self::Reach(landmarks) => landmarks,
            _ => &[],
        }
    }
}

/// The caller's part in a search.
pub trait Observer {
    /// Whether the candidate really fails. Undefined behaviour has been confirmed in concrete mode
    /// before it gets here. A rejected candidate leaves a gap, so the harness cannot be proved.
    fn confirm(&mut self, candidate: &Candidate) -> bool;

    /// The search starts over with a deeper loop bound.
    fn deepening(&mut self, _bound: u32) {}
}

/// Takes the engine's word for each failure.
pub struct Credulous;

impl Observer for Credulous {
    fn confirm(&mut self, _: &Candidate) -> bool {
        true
    }
}
