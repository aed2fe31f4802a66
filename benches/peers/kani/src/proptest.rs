//! Values from proptest's own strategies.

use crate::Harness;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use std::cell::RefCell;

pub use proptest::arbitrary::Arbitrary as Drawn;
pub use proptest_derive::Arbitrary;

thread_local! {
    /// Takes its seed from `PROPTEST_RNG_SEED`.
    static RUNNER: RefCell<TestRunner> = RefCell::default();
}

#[macro_export]
macro_rules! main {
    () => {
        fn main() {
            $crate::peer::search()
        }
    };
}

/// A harness draws as it goes, so it has no one strategy to give to `TestRunner::run`. This loop
/// stands in for that, and saves proptest its bookkeeping for each case.
pub fn search() -> ! {
    let harness = Harness::chosen();
    crate::stopwatch::start();
    loop {
        harness.run();
    }
}

fn draw<S: Strategy>(strategy: S) -> S::Value {
    let tree = RUNNER.with_borrow_mut(|runner| strategy.new_tree(runner));
    tree.unwrap_or_else(|_| crate::reject()).current()
}

pub fn any<T: Drawn>() -> T {
    draw(proptest::arbitrary::any::<T>())
}

pub(crate) fn up_to(most: usize) -> usize {
    draw(0..=most)
}
