//! Functions that the engine runs itself: the runtime's hooks, the allocator, and the few parts of
//! the C library and the operating system that it models.

mod bytes;
mod hashing;
mod heap;
mod hooks;
mod integers;
mod logic;
mod pointers;
mod system;
mod utf8;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;

pub use hashing::Hashes;
pub use system::{NO_FEATURES, Start};

use crate::anchor::Anchor;
use crate::exec::{Executor, Step, Values};
use crate::ir::{MathFunction, Origin, Register};
use crate::logic::Meanings;
use crate::lower::math_function;
use crate::state::State;
use crate::term::{ObjectId, Term, Width};
use crate::value::Value;
use crate::{Draw, FailureKind, Request, Scalar, Sizes};

/// What a panic carries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Payload {
    Message,
    /// A value that the program chose, which may have a destructor.
    Value,
}

pub enum Outcome {
    Values(Values),
    /// Call this function instead, with the same arguments.
    Forward(ObjectId),
    Panic(Payload),
    /// The function's own code is to run.
    Declined,
}

fn nothing() -> Step<Outcome> {
    Ok(Outcome::Values(smallvec![]))
}

fn give(result: impl Into<Value>) -> Step<Outcome> {
    Ok(Outcome::Values(smallvec![result.into()]))
}

/// A model of a function, given the right number of arguments.
type Model = fn(&mut Executor<'_>, &mut State, &[Value]) -> Step<Outcome>;

#[derive(Clone, Copy)]
pub enum Shim {
    Model {
        arity: usize,
        run: Model,
    },
    Draw(Scalar),
    Math(MathFunction),
    /// Does nothing, and returns zero.
    Skip,
    Fail(FailureKind, &'static str),
    Panic(Payload),
    Refuse(&'static str),
}

impl Shim {
    /// For a function that is replaced even though its bitcode is there.
    pub fn overriding(name: &str) -> Option<Self> {
        match name {
            // It subtracts addresses, which is hard on a solver when they are unknown.
            "core::ub_checks::maybe_is_nonoverlapping::runtime" => {
                Some(Self::Model { arity: 4, run: bytes::is_nonoverlapping })
            }
            // The debug check leaves out whether the memory is there.
            "core::slice::raw::from_raw_parts::precondition_check"
            | "core::slice::raw::from_raw_parts_mut::precondition_check" => {
                Some(Self::Model { arity: 4, run: bytes::check_slice })
            }
            _ => hooks::named(name.strip_prefix("__refute_")?),
        }
    }

    /// For a function whose own code runs whenever the model declines.
    pub fn guarding(name: &str) -> Option<Self> {
        hashing::named(name)
    }

    /// For a function that the user's crates do not define.
    pub fn external(name: &str) -> Option<Self> {
        let math = || math_function(name).or_else(|| math_function(name.strip_suffix('f')?));
        (heap::named(name).or_else(|| bytes::named(name)).or_else(|| system::named(name)))
            .or_else(|| math().map(Self::Math))
    }

    /// For a function of the standard library that never returns.
    pub fn failure(name: &str, unwinds: bool) -> Self {
        use FailureKind::{Abort, UndefinedBehavior};
        let (kind, message) = match name.rsplit("::").next().unwrap_or_default() {
            "panic_misaligned_pointer_dereference" => (UndefinedBehavior, "a misaligned access"),
            "panic_null_pointer_dereference" => {
                (UndefinedBehavior, "an access through a null pointer")
            }
            "panic_invalid_enum_construction" => {
                (UndefinedBehavior, "an enum made from an invalid value")
            }
            "panic_nounwind" | "panic_nounwind_fmt" => {
                (UndefinedBehavior, "a broken precondition of an unsafe function")
            }
            "abort" | "abort_internal" | "handle_alloc_error" => (Abort, "the process aborts"),
            "exit" => (Abort, "the process exits"),
            "panic_cannot_unwind" | "panic_in_cleanup" => (Abort, "a panic that cannot unwind"),
            _ if !unwinds => (Abort, "the process aborts"),
            "resume_unwind" | "panic_with_hook" => return Self::Panic(Payload::Value),
            _ => return Self::Panic(Payload::Message),
        };
        Self::Fail(kind, message)
    }
}

/// What all paths of one request share. Naming things by their place in a run, not by when they were
/// made, lets more states merge and more solver answers be used again.
pub struct Environment {
    /// Concrete mode.
    pub given_draws: Option<Vec<Draw>>,
    sizes: Sizes,
    switches: Vec<u64>,
    pub anchor: Option<Anchor>,
    pub logic: Option<Box<Meanings>>,
    pub hasher: hashing::Hasher,
    /// The objects that hold a generated harness's inputs. A caller could have passed one twice.
    pub generated: FxHashSet<ObjectId>,
    inputs: FxHashMap<(usize, Scalar), Term>,
    /// The variables behind drawn integers, by position.
    integers: FxHashMap<usize, Term>,
    heap: FxHashMap<heap::Site, ObjectId>,
    results: FxHashMap<(&'static str, Term, Term), Term>,
    /// For each call of `memcmp`, whether it is known to use only the sign of the result.
    sign_tests: FxHashMap<Origin, bool>,
}

impl Environment {
    pub fn new(request: &Request, hashes: Hashes) -> Self {
        let (generated, inputs, integers, heap, results, sign_tests) = Default::default();
        Self {
            given_draws: request.draws.clone(),
            sizes: request.sizes,
            anchor: None,
            logic: None,
            switches: request.switches.clone(),
            hasher: hashing::Hasher::new(hashes),
            generated,
            inputs,
            integers,
            heap,
            results,
            sign_tests,
        }
    }

    pub fn uninterpreted(&mut self, function: &'static str, a: Term, b: Term) -> Term {
        *self.results.entry((function, a, b)).or_insert_with(|| Term::variable(a.width(), false))
    }
}

impl Executor<'_> {
    fn forward(&mut self, state: &State, symbol: &str) -> Step<Outcome> {
        let missing = || format!("a harness whose runtime lacks `{symbol}`");
        self.image
            .exported(symbol)
            .map(Outcome::Forward)
            .ok_or_else(|| self.unsupported(state, &missing()))
    }

    pub fn shim(
        &mut self,
        state: &mut State,
        shim: Shim,
        arguments: &[Value],
        results: &[(Register, Width)],
    ) -> Step<Outcome> {
        match (shim, arguments) {
            (Shim::Model { arity, run }, _) if arguments.len() >= arity => {
                run(self, state, arguments)
            }
            (Shim::Draw(scalar), _) => give(self.draw(state, scalar)?),
            (Shim::Math(function), &[a, .., b] | &[a @ b]) if matches!(a.width(), 32 | 64) => {
                give(Value::computed(self.math(function, a.bits, b.bits), arguments))
            }
            (Shim::Skip, _) => Ok(Outcome::Values(
                results.iter().map(|&(_, width)| Term::zero(width).into()).collect(),
            )),
            (Shim::Panic(payload), _) => Ok(Outcome::Panic(payload)),
            (Shim::Refuse(what), _) => Err(self.unsupported(state, what)),
            (Shim::Fail(kind, message), _) => Err(self.fail(state, kind, message)),
            _ => Err(self.unsupported(state, "a C function declared with an unusual type")),
        }
    }
}
