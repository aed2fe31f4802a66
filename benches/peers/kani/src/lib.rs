//! As much of Kani's interface as the benchmark's harnesses use, with values from another tool.
//!
//! A program calls `kani::main!()`, and runs the harness that `HARNESS` names until it panics.
#![cfg(any(feature = "libfuzzer", feature = "proptest"))]

#[cfg_attr(feature = "libfuzzer", path = "libfuzzer.rs")]
#[cfg_attr(feature = "proptest", path = "proptest.rs")]
pub mod peer;
pub mod stopwatch;

pub use inventory;
pub use kani_macros::{
    ignored as ensures, ignored as modifies, ignored as proof_for_contract, ignored as requires,
    ignored as should_panic, ignored as stub, ignored as stub_verified, ignored as unwind, proof,
};
pub use peer::{Arbitrary, any};

use std::panic::{catch_unwind, resume_unwind};

pub struct Harness {
    pub path: &'static str,
    pub body: fn(),
}

inventory::collect!(Harness);

impl Harness {
    fn chosen() -> &'static Self {
        let wanted = std::env::var("HARNESS").expect("HARNESS names the harness to run");
        inventory::iter::<Self>()
            .find(|harness| harness.path.split_once("::").is_some_and(|(_, name)| name == wanted))
            .expect("HARNESS is the path of a harness, without its crate")
    }

    fn run(&self) {
        // Only a rejection unwinds this far: a panic ends the process in the stopwatch's hook.
        let _ = catch_unwind(self.body);
    }
}

/// Leaves the harness without calling the panic hook.
fn reject() -> ! {
    resume_unwind(Box::new(()))
}

pub fn assume(condition: bool) {
    if !condition {
        reject()
    }
}

pub fn assert(condition: bool, message: &str) {
    assert!(condition, "{message}");
}

pub fn any_where<T: peer::Drawn, F: FnOnce(&T) -> bool>(is_wanted: F) -> T {
    let value = any();
    assume(is_wanted(&value));
    value
}

#[macro_export]
macro_rules! cover {
    ($($ignored:tt)*) => {};
}

pub mod vec {
    pub fn any_vec<T: crate::peer::Drawn, const MAX: usize>() -> Vec<T> {
        (0..crate::peer::up_to(MAX)).map(|_| crate::any()).collect()
    }
}

pub mod slice {
    use crate::peer::up_to;

    pub fn any_slice_of_array<T, const N: usize>(items: &[T; N]) -> &[T] {
        let end = up_to(N);
        &items[up_to(end)..end]
    }
}
