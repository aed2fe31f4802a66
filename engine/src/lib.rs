//! Symbolic execution of LLVM bitcode.
//!
//! A harness talks to the engine through hooks: unmangled functions that the runtime defines for
//! native runs, and that the engine recognises by name and never enters.
//!
//! | Hook | Meaning |
//! |---|---|
//! | `__refute_draw_<scalar>() -> <scalar>` | any valid value of a [`Scalar`], spelt as in Rust |
//! | `__refute_draw_below(count: usize) -> usize` | a `usize` draw that is less than `count` |
//! | `__refute_draw_size(kind: u8) -> usize` | a `usize` draw up to the request's limit of that kind, counting [`Sizes`]' fields from 0 |
//! | `__refute_preparing()`, `__refute_prepared()` | in between, a failure only drops the input; afterwards, reading a mutable static is a bound |
//! | `__refute_excuse(is_excused: bool)` | while this constant is true, a failure only drops the input |
//! | `__refute_assume(holds: bool)` | drops the inputs for which it is false |
//! | `__refute_cover(met: bool, label: *const u8, len: usize)` | the label is a constant at the call |
//! | `__refute_assume_labelled(holds: bool, label: *const u8, len: usize)` | `assume`, with a constant label for a [`Survey`] |
//! | `__refute_has_switches() -> bool`, `__refute_is_on(key: u64) -> bool` | whether the request has any switch, or this one |
//! | `__refute_bound(why: *const u8, len: usize)` | the result is at most bounded |
//! | `__refute_unsupported(what: *const u8, len: usize)` | inputs that get here are undecided |
//! | `__refute_redirect(from: *const (), to: *const ())` | from now on, calls of one function go to the other |
//! | `__refute_frame_allow(start: *const u8, len: usize)` | the next frame may write here |
//! | `__refute_frame_enter()`, `__refute_frame_exit()` | in between, older memory is read-only unless allowed, or a static named `__refute_*` |
//! | `__refute_is_utf8(start: *const u8, len: usize, error: &mut [usize; 2]) -> bool` | validates text without branching |
//! | `__refute_int_*(..)` | makes, combines and compares unbounded integers, each held in an `i64` |
//! | `__refute_pointer_*(..)` | says whether a pointer reaches live or initialised bytes, or shares an object with another |
//! | `__refute_logic_*(..)` | for [`Goal::Logic`]: `shims/logic.rs` lists them |
//! | `__refute_native_*(..)` | skipped; a result, if any, is zero |
//!
//! Two functions go the other way. The engine calls the runtime's `__refute_print` in place of
//! printing, and its `__refute_from_utf8` in place of `str::from_utf8`.
//!
//! Terms are walked recursively, so the engine needs a thread with a stack of hundreds of megabytes.

mod anchor;
mod exec;
mod facts;
mod fingerprint;
mod formula;
mod history;
mod image;
mod ir;
mod landmarks;
mod limits;
mod llvm;
mod logic;
mod lower;
mod memory;
mod near;
mod report;
mod request;
mod search;
mod shims;
mod solver;
mod state;
mod stats;
mod strategy;
mod survey;
mod symbols;
mod term;
mod value;
mod visits;

use std::path::Path;

pub use fingerprint::{Fingerprint, Pin};
pub use formula::Formula;
pub use llvm::{instrument, load as load_llvm};
pub use near::{Fate, Neighbour, Question, Reply, Trail};
pub use report::{
    Bound, Candidate, Conclusion, Cover, CoverStatus, Draw, FailureKind, Frame, Gap, Premise,
    Report, Scalar,
};
pub use request::{
    Bitwuzla, Credulous, Goal, Landmark, Observer, Replacement, Request, Sizes, Solvers, Sources,
};
pub use stats::{Spot, Work};
pub use strategy::Strategy;
pub use survey::{AssumeCall, CallGraph, DrawCall, Effect, Reference, Routine, Survey, survey};
pub use term::{Binary, Compare, Overflow, from_f64, mask, signed, to_f64};
pub use visits::Visit;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(String);

/// A toolchain's standard library, which can be made ready before there is anything to check.
#[derive(Clone)]
pub struct Library(std::rc::Rc<symbols::Library>);

impl Library {
    pub fn open(sysroot: &Path, target_libdir: &Path) -> Result<Self, LoadError> {
        llvm::load(sysroot)?;
        Ok(Self(symbols::Library::open(target_libdir)?.into()))
    }

    /// Reads one more of the modules that most programs need. False if there was none left.
    pub fn read_ahead(&self) -> bool {
        self.0.read_ahead()
    }
}

/// Compiled code, read as it is needed. It serves any number of requests, on one thread.
pub struct Program {
    symbols: symbols::Symbols,
}

impl Program {
    pub fn open(sources: &Sources) -> Result<Self, LoadError> {
        Self::with(&Library::open(&sources.sysroot, &sources.target_libdir)?, sources)
    }

    /// The library must be that of the sources' toolchain.
    pub fn with(library: &Library, sources: &Sources) -> Result<Self, LoadError> {
        Ok(Self { symbols: symbols::Symbols::open(library.0.clone(), &sources.crates)? })
    }

    /// What the code that each of these symbols refers to may do.
    pub fn survey<'a>(&self, entries: impl IntoIterator<Item = &'a str>) -> Vec<Survey> {
        let mut surveyor = survey::Surveyor::new(&self.symbols);
        entries.into_iter().map(|entry| surveyor.survey(entry)).collect()
    }

    /// None for a symbol that does not exist. A proof also depends on the names of variables.
    pub fn fingerprints(&self, entries: &[String], with_names: bool) -> Vec<Option<Fingerprint>> {
        let named = (with_names && !entries.is_empty()).then(|| self.symbols.with_names());
        let Ok(named) = named.transpose() else { return entries.iter().map(|_| None).collect() };
        let symbols = named.as_ref().unwrap_or(&self.symbols);
        let mut reader = fingerprint::Fingerprinter::new(symbols);
        entries.iter().map(|entry| Some(reader.fingerprint(symbols.in_crates(entry)?))).collect()
    }

    /// All that these symbols refer to, and all of the crates with these indices in the sources.
    pub fn call_graph(&self, entries: &[String], whole_crates: &[usize]) -> CallGraph {
        CallGraph::of(&self.symbols, entries, whole_crates)
    }

    pub fn check(&self, request: &Request, observer: &mut dyn Observer) -> Report {
        let named = request.goal.needs_names().then(|| self.symbols.with_names().ok()).flatten();
        let symbols = named.as_ref().unwrap_or(&self.symbols);
        let report = match request.goal {
            Goal::Logic(_) => logic::describe(symbols, request),
            _ => search::run(symbols, request, observer),
        };
        term::reset();
        report
    }
}
