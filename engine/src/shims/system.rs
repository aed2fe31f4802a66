//! The little of the operating system that is modelled. Files, clocks, threads and the network
//! are not, so code that reaches them is undecided.

use super::{Model, Outcome, Shim, give};
use crate::exec::{Access, Executor, Occurrence, Step};
use crate::state::State;
use crate::term::{Term, WORD};
use crate::value::Value;
use crate::{FailureKind, Premise};

pub const NO_FEATURES: &str = "a processor without optional features";

/// What one of the standard library's mutable statics holds when a harness starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    AsWritten,
    /// Its initialiser is one of several possibilities, described here.
    Choice(&'static str),
    /// The loader or the code around `main` may have set it, as they do the program's arguments.
    Unknown,
}

impl Start {
    pub fn of(name: &str) -> Self {
        /// Locks, caches and counters, which behave alike whether or not they have been used.
        const INDIFFERENT: &[&str] = &[
            "std::alloc::",
            "std::backtrace::",
            "std::hash::",
            "std::io::stdio::",
            "std::panic::",
            "std::panicking::panic_count::",
            "std::sync::",
            "std::sys::backtrace::",
            "std::sys::env::",
            "std::sys::random::",
            "std::sys::thread_local::",
            "std::thread::current::id::",
            "std::thread::id::",
        ];
        let is_in = |path: &str| name.trim_start_matches('<').starts_with(path);
        if !is_in("std::") || INDIFFERENT.iter().copied().any(is_in) {
            Self::AsWritten
        } else if is_in("std::thread::current::") || is_in("std::thread::main_thread::") {
            Self::Choice("the harness runs on a thread without a name")
        } else if is_in("std::panicking::HOOK") {
            Self::Choice("no panic hook is run")
        } else {
            Self::Unknown
        }
    }
}

pub fn named(name: &str) -> Option<Shim> {
    let (arity, run): (usize, Model) = match name {
        // Destructors of thread-locals run after the harness is over.
        "std::sys::thread_local::destructors::linux_like::register"
        | "std::sys::thread_local::guard::key::enable"
        | "__cxa_thread_atexit_impl" => return Some(Shim::Skip),
        "abort" => return Some(Shim::Fail(FailureKind::Abort, "the process aborts")),
        "exit" | "_exit" => return Some(Shim::Fail(FailureKind::Abort, "the process exits")),
        "std::io::stdio::_print" | "std::io::stdio::_eprint" => (0, print),
        "core::str::converts::from_utf8" => {
            (0, |executor, state, _| executor.forward(state, "__refute_from_utf8"))
        }
        "getenv" => (1, |executor, state, _| {
            executor.note(state, Occurrence::Choice("no environment variable is set".into()));
            give(Term::zero(WORD))
        }),
        "write" => (3, write),
        "syscall" => (3, syscall),
        "std::sys::random::linux::hashmap_random_keys" => (0, super::hashing::seed),
        "std_detect::detect::os::detect_features" => (0, |executor, state, _| {
            executor.note(state, Occurrence::Choice(NO_FEATURES.into()));
            give(Term::zero(128))
        }),
        _ => return None,
    };
    Some(Shim::Model { arity, run })
}

/// The arguments are still formatted, since that runs the user's code.
fn print(executor: &mut Executor<'_>, state: &mut State, _: &[Value]) -> Step<Outcome> {
    executor.premises.insert(Premise::PrintingSucceeds);
    executor.forward(state, "__refute_print")
}

fn write(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    if !matches!(executor.length(state, given[0])?.as_u64(), Some(1 | 2)) {
        return Err(executor.unsupported(state, "writing to a file"));
    }
    executor.premises.insert(Premise::PrintingSucceeds);
    let len = executor.length(state, given[2])?;
    executor.locate(state, given[1], len, 1, Access::Read)?;
    give(len)
}

fn syscall(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let is_futex = given[0].bits.as_u64() == Some(libc::SYS_futex as u64);
    let wakes =
        given[2].bits.as_u64() == Some((libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG) as u64);
    match (is_futex, wakes) {
        (true, true) => give(Term::zero(WORD)),
        (true, false) => Err(executor.unsupported(state, "waiting for another thread")),
        _ => Err(executor.unsupported(state, "a system call")),
    }
}
