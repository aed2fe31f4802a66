//! Kani's interface, on top of the engine's hooks.
//!
//! The engine executes this crate along with the harness, so its code is plain: `while` loops and
//! few calls. Whatever only a native run needs sits behind a `__refute_native_*` hook.

#![feature(const_eval_select, core_intrinsics, ptr_metadata, specialization, transmutability)]
#![allow(incomplete_features, internal_features)]

pub mod arbitrary;
pub mod bolero;
pub mod bounded_arbitrary;
pub mod callers;
pub mod contracts;
pub mod draw;
pub mod float;
pub mod futures;
pub mod fuzz_target;
mod input;
pub mod int;
#[doc(hidden)]
pub mod internal;
pub mod invariant;
pub mod logic;
mod macros;
pub mod mem;
mod native;
mod pointer_generator;
pub mod review;
pub mod shadow;
pub mod slice;
pub mod spec;
mod stubs;
pub mod switches;
pub mod trace;
pub mod vec;
pub mod verus;

pub use arbitrary::Arbitrary;
pub use bounded_arbitrary::BoundedArbitrary;
pub use futures::{RoundRobin, block_on, block_on_with_spawn, spawn, yield_now};
pub use int::*;
pub use invariant::Invariant;
pub use kani_macros::*;
pub use pointer_generator::*;

use input::Origin;
use native::hooks;

/// Every valid value of `T`.
#[track_caller]
pub fn any<T: Arbitrary>() -> T {
    input::record(Origin::caller(), T::any, T::__show)
}

/// Every valid value of `T` that `filter` accepts.
#[track_caller]
pub fn any_where<T: Arbitrary, F: FnOnce(&T) -> bool>(filter: F) -> T {
    let value = any();
    hooks::__refute_assume(review::assumed(filter(&value)));
    value
}

/// Every value of `T` whose size is at most `N`.
#[track_caller]
pub fn bounded_any<T: BoundedArbitrary, const N: usize>() -> T {
    input::record(Origin::caller(), T::bounded_any::<N>, T::__show)
}

/// Leaves out the inputs for which `condition` is false.
#[track_caller]
pub fn assume(condition: bool) {
    hooks::__refute_assume(review::assumed(condition));
}

/// Fails with `message` unless `condition` holds.
#[track_caller]
pub const fn assert(condition: bool, message: &'static str) {
    if !condition {
        panic!("{}", message);
    }
}

/// Reports whether some input gets here with `condition` true.
pub const fn cover(condition: bool, message: &'static str) {
    const fn ignore(_: bool, _: &str) {}
    fn report(condition: bool, message: &str) {
        hooks::__refute_cover(condition, message.as_ptr(), message.len());
    }
    std::intrinsics::const_eval_select((condition, message), ignore, report);
}

/// Lets the playback tests that Kani generates compile. Witnesses do their job here.
pub fn concrete_playback_run<F: Fn()>(_values: Vec<Vec<u8>>, _harness: F) {
    internal::unsupported("kani::concrete_playback_run");
}
