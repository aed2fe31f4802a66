//! The input of a `fuzz_target!`, which `harnessgen/src/source/libfuzzer.rs` makes into a harness.

#![doc(hidden)]

use std::fmt::Debug;

use crate::input::{self, Origin, Printer};
use crate::native::hooks::{__refute_draw_u8, __refute_native_close, __refute_native_open};
use crate::{Arbitrary, draw};

/// A hash table of two items comes out in one order this many times with a chance of 2^-32.
const REPETITIONS: usize = 32;

pub fn bytes(name: &'static str) -> &'static [u8] {
    list(name, || input::record(Origin::Label("len"), draw::scalars, usize::__show))
}

fn list(name: &'static str, length: fn() -> usize) -> &'static [u8] {
    __refute_native_open(&Origin::Label(name), std::any::type_name::<&[u8]>);
    let bytes = &*draw::list(length(), __refute_draw_u8).leak();
    __refute_native_close(&|out| _ = out.text(&format!("b\"{}\"", bytes.escape_ascii())));
    bytes
}

/// The witness shows the value, so that a change to its generator makes the witness stale. If the
/// value does not look the same each time, it shows the bytes.
pub fn decoded<T: Debug>(name: &'static str, decode: fn(&'static [u8]) -> Option<T>) -> T {
    __refute_native_open(&Origin::Label(name), std::any::type_name::<T>);
    // The source cannot name these bytes, and without a label `explain` does not try to.
    let bytes = list("bytes", draw::scalars);
    let value = draw::valid(decode(bytes));
    __refute_native_close(&|out: &mut Printer| {
        let text = format!("{value:?}");
        let is_same = |_| decode(bytes).is_some_and(|again| format!("{again:?}") == text);
        if (0..REPETITIONS).all(is_same) { _ = out.text(&text) } else { out.opaque() }
    });
    value
}
