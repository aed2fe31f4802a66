//! What only the engine knows of a pointer. A native run that asks goes no further.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::internal::unsupported;

/// Whether an answer since the current clause began was "no". The engine lets a static with such a
/// name be written within a frame.
#[unsafe(no_mangle)]
static __refute_has_refused: AtomicBool = AtomicBool::new(false);

pub fn reaches(start: *const u8, len: usize, writes: bool) -> bool {
    !start.is_null() && answer(__refute_pointer_reaches(start, len, writes))
}

pub fn shares_object(first: *const u8, second: *const u8) -> bool {
    answer(__refute_pointer_shares_object(first, second))
}

pub fn is_initialised(start: *const u8, len: usize) -> bool {
    answer(__refute_pointer_is_initialised(start, len))
}

pub fn answer(is_yes: bool) -> bool {
    __refute_has_refused.store(__refute_has_refused.load(Relaxed) | !is_yes, Relaxed);
    is_yes
}

pub fn forget_refusals() {
    __refute_has_refused.store(false, Relaxed);
}

/// For a precondition that is false. If a pointer is why, no native run could confirm the panic.
pub fn blame_any_refusal() {
    if __refute_has_refused.load(Relaxed) {
        __refute_pointer_misused();
    }
}

fn unanswerable() -> ! {
    unsupported("only the engine can answer a question about a pointer")
}

/// Whether the bytes lie in a live object, which must not be read-only if they are to be written.
#[unsafe(no_mangle)]
fn __refute_pointer_reaches(_start: *const u8, _len: usize, _writes: bool) -> bool {
    unanswerable()
}

/// Whether both were made from one object, live or not, or both from integers.
#[unsafe(no_mangle)]
fn __refute_pointer_shares_object(_first: *const u8, _second: *const u8) -> bool {
    unanswerable()
}

/// Whether all the bytes are initialised. They must lie in a live object.
#[unsafe(no_mangle)]
pub(super) fn __refute_pointer_is_initialised(_start: *const u8, _len: usize) -> bool {
    unanswerable()
}

/// Undefined behaviour, unless the harness should panic.
#[unsafe(no_mangle)]
fn __refute_pointer_misused() {}
