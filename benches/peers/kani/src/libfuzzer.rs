//! Values read from libFuzzer's bytes by the `arbitrary` crate, as in a typed fuzz target.

use crate::Harness;
use arbitrary::Unstructured;
use std::cell::Cell;
use std::sync::OnceLock;

pub use arbitrary::Arbitrary;

pub trait Drawn: for<'a> Arbitrary<'a> {}
impl<T: for<'a> Arbitrary<'a>> Drawn for T {}

static HARNESS: OnceLock<&Harness> = OnceLock::new();

thread_local! {
    /// The part of the current input that has not been drawn. It is empty between runs.
    static REST: Cell<*const [u8]> = const { Cell::new(&[]) };
}

#[macro_export]
macro_rules! main {
    () => {
        libfuzzer_sys::fuzz_target!(init: $crate::peer::start(), |data: &[u8]| $crate::peer::run(data));
    };
}

pub fn start() {
    HARNESS.get_or_init(Harness::chosen);
    crate::stopwatch::start();
}

pub fn run(input: &[u8]) {
    REST.set(input);
    HARNESS.get().expect("libFuzzer initialises its target first").run();
    REST.set(&[]);
}

#[inline]
fn draw<T>(read: impl FnOnce(&mut Unstructured) -> arbitrary::Result<T>) -> T {
    // SAFETY: `REST` is empty or part of the input that `run` is borrowing further up this stack.
    // A copy would cost time, and its loop would add to the coverage that libFuzzer sees.
    let mut bytes = Unstructured::new(unsafe { &*REST.get() });
    let value = read(&mut bytes);
    REST.set(bytes.take_rest());
    value.unwrap_or_else(|_| crate::reject())
}

pub fn any<T: Drawn>() -> T {
    draw(|bytes| bytes.arbitrary())
}

pub(crate) fn up_to(most: usize) -> usize {
    draw(|bytes| bytes.int_in_range(0..=most))
}
