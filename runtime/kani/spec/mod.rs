//! What translated specifications call: sequences, sets, maps, quantifiers and total arithmetic.
//!
//! `regress` copies `portable` into a plain test, with `plain.rs` in the place of this file.

#[doc(hidden)]
pub mod clause;
pub mod goal;
mod lifting;
#[cfg(false)]
mod plain;
mod portable;

use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};

pub use crate::__lift as lift;
pub use crate::Int;
pub use lifting::*;
pub use portable::*;

use crate::internal::unsupported;
use crate::native::hooks::__refute_bound;

/// A specification that takes more of either in a native run leaves that input undecided, so that
/// it is never taken for the code's own hang or stack overflow.
const MOST_STEPS: usize = 200_000;
const MOST_STACK_BYTES: usize = 1 << 20;

static STEPS: AtomicUsize = AtomicUsize::new(0);
static SHALLOWEST: AtomicUsize = AtomicUsize::new(0);

static DOUBT: AtomicPtr<&str> = AtomicPtr::new(std::ptr::null_mut());

/// Marks what is being evaluated as having no definite value.
fn doubt(why: Doubt) {
    DOUBT.store((&raw const *why).cast_mut(), Relaxed);
}

fn take_doubt() -> Option<Doubt> {
    let why = DOUBT.swap(std::ptr::null_mut(), Relaxed);
    // SAFETY: it is null, or the reference that `doubt` was given.
    unsafe { why.as_ref() }
}

#[unsafe(no_mangle)]
fn __refute_native_step() {
    let marker = 0u8;
    let here = (&raw const marker).addr();
    let depth = SHALLOWEST.fetch_max(here, Relaxed).saturating_sub(here);
    if STEPS.fetch_add(1, Relaxed) > MOST_STEPS || depth > MOST_STACK_BYTES {
        unsupported("a specification that takes too long to evaluate");
    }
}

/// Each round of a quantifier and each recursive call starts with this.
pub fn step() {
    __refute_native_step();
}

/// Leaves the input undecided if anything unspecified went into this value.
pub fn definite<T>(value: T) -> T {
    if let Some(why) = take_doubt() {
        unsupported(&["a claim that has no definite value, as ", why].concat());
    }
    value
}

fn count(size: usize) -> Int {
    size.into()
}

fn note_choice() {
    const WHY: &str = "`choose` took one of several values";
    __refute_bound(const { WHY.as_ptr() }, const { WHY.len() });
}
