//! What the runtime does for `prove`, when inputs have any size. Nothing can then loop over them, so
//! a specification is not evaluated: the engine is told its text and its arguments.

#![doc(hidden)]

mod describe;
pub(crate) mod hooks;
mod unknown;

pub use describe::{Describe, describe};
pub use hooks::__refute_logic_is_on as is_on;
pub(crate) use unknown::{Unknown, list};

use crate::native::hooks::__refute_frame_enter;
use hooks::*;

/// Stands for a mathematical value.
pub type Handle = u64;

/// `specs/src/program.rs` says what the text may be.
pub fn apply(formula: &'static str, arguments: &[Handle]) -> Handle {
    __refute_logic_apply(formula.as_ptr(), formula.len(), arguments.as_ptr(), arguments.len())
}

pub fn holds(formula: &'static str, arguments: &[Handle]) -> bool {
    __refute_logic_holds(apply(formula, arguments))
}

/// A value of which nothing is known.
pub fn opaque() -> Handle {
    apply("", &[])
}

/// Whether `condition` is true for some of the unknowns that it makes. It runs on paths of its own,
/// which end with it, so it may change nothing. If it `may_fail`, it is false where it does.
pub(crate) fn is_ever(may_fail: bool, condition: impl FnOnce() -> bool) -> bool {
    let answer = __refute_logic_condition();
    if __refute_logic_turns_aside(answer, may_fail) {
        __refute_frame_enter();
        __refute_logic_conclude(answer, condition());
    }
    answer
}

/// Offers an invariant of the innermost loop, which is otherwise ignored.
pub fn suggest(invariant: impl FnOnce() -> bool) {
    if is_on() {
        __refute_logic_invariant(is_ever(true, invariant));
    }
}
