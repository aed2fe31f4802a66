//! What a traced build calls. `harnessgen/src/trace` writes the calls.
//!
//! Most are `const`, so that they fit in a `const fn`. At compile time they do nothing.

#![doc(hidden)]

mod aside;
mod recorder;
mod show;

use std::intrinsics::const_eval_select;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use recorder::*;
pub use show::{Fields, Printed, Printer, Show};

use crate::native::hooks::__refute_cover;

/// One call of a traced function, known by how many are open.
#[derive(Clone, Copy)]
pub struct Frame(u32);

/// Closes a frame however its function ends.
pub struct Guard(pub Frame);

impl Drop for Guard {
    fn drop(&mut self) {
        close(self.0);
    }
}

macro_rules! at_run_time {
    ($(
        $(#[$doc:meta])*
        $visibility:vis fn $name:ident($($parameter:ident: $ty:ty),*) -> $result:ty $body:block else $idle:expr;
    )*) => {$(
        $(#[$doc])*
        $visibility const fn $name($($parameter: $ty),*) -> $result {
            const fn idle($(_: $ty),*) -> $result {
                $idle
            }
            fn run($($parameter: $ty),*) -> $result $body
            const_eval_select(($($parameter,)*), idle, run)
        }
    )*};
}

at_run_time! {
    pub fn enter() -> Frame { Frame(__refute_native_trace_enter()) } else Frame(0);

    fn close(frame: Frame) -> () { __refute_native_trace_close(frame.0) } else ();

    /// Says whether the step's values are wanted.
    pub fn step(frame: Frame, site: u32) -> bool {
        match __refute_native_trace_step(frame.0, site) {
            Answer::Skipped => tell_engine(site),
            Answer::Counted => {}
            Answer::Kept => return true,
        }
        false
    } else false;

    fn show(value: &dyn Show) -> () { __refute_native_trace_value(value) } else ();

    /// True in a copy of the process, which must go on to [`place`]. So it does no harm if finding
    /// the place runs the user's code.
    pub fn aside() -> bool { __refute_native_trace_aside() } else false;

    fn show_aside(value: &dyn Show) -> () { __refute_native_trace_place(value) } else ();
}

/// The engine lets a static with such a name be written within a `modifies` frame.
#[unsafe(no_mangle)]
static __refute_steps: AtomicU64 = AtomicU64::new(0);

/// Only the engine sees undefined behaviour, and covers tell the command how many steps came
/// before it. A label is `\x04`, then the count and the site, as eight hexadecimal digits each.
fn tell_engine(site: u32) {
    if std::thread::panicking() {
        return;
    }
    let mut rest = (__refute_steps.fetch_add(1, Relaxed) + 1) << 32 | site as u64;
    let (mut label, mut index) = ([4; 17], 16);
    while index > 0 {
        label[index] = b"0123456789abcdef"[rest as usize & 15];
        (rest, index) = (rest >> 4, index - 1);
    }
    __refute_cover(true, label.as_ptr(), label.len());
}

/// Closes the frames within this one. A panic that is caught leaves some open, and so does a macro
/// that returns from a `const fn`.
pub const fn resume(frame: Frame) {
    close(Frame(frame.0 + 1));
}

pub const fn value<T: ?Sized>(value: &T) {
    show(&value);
}

pub const fn place<T: ?Sized>(place: &T) {
    show_aside(&place);
}

/// A step that shows a place.
pub const fn seen<T: ?Sized>(frame: Frame, site: u32, place: &T) -> &T {
    if step(frame, site) {
        value(place);
    }
    place
}

/// A step that shows a value on its way.
pub const fn passed<T>(frame: Frame, site: u32, value: T) -> T {
    seen(frame, site, &value);
    value
}

pub const fn leave<T>(frame: Frame, site: u32, result: T) -> T {
    seen(frame, site, &result);
    close(frame);
    result
}

/// The site for true follows that for false.
pub const fn decided(frame: Frame, site: u32, condition: bool) -> bool {
    step(frame, site + condition as u32);
    condition
}

/// A step only if `?` is about to return this.
pub fn tried<T>(frame: Frame, site: u32, operand: T) -> T {
    trait Tried {
        fn returns(&self) -> bool;
    }
    impl<T> Tried for T {
        default fn returns(&self) -> bool {
            false
        }
    }
    impl<T> Tried for Option<T> {
        fn returns(&self) -> bool {
            self.is_none()
        }
    }
    impl<T, E> Tried for Result<T, E> {
        fn returns(&self) -> bool {
            self.is_err()
        }
    }
    impl<B, C> Tried for ControlFlow<B, C> {
        fn returns(&self) -> bool {
            self.is_break()
        }
    }
    if operand.returns() { leave(frame, site, operand) } else { operand }
}
