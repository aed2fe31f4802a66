//! Unbounded integers, for specifications.

mod big;
mod hooks;
mod operators;
mod value;

#[allow(unused_imports, reason = "only a run of many inputs needs it")]
pub(crate) use hooks::reset;
pub use value::{Int, TryFromIntError};

use crate::Arbitrary;
use crate::input::Printer;

/// To the engine this is any integer at all, though only those of `i128` can be replayed.
#[unsafe(no_mangle)]
fn __refute_int_any() -> Int {
    crate::native::hooks::__refute_draw_i128().into()
}

impl Arbitrary for Int {
    fn any() -> Self {
        __refute_int_any()
    }

    fn __show(&self, out: &mut Printer) {
        let suffix = if i32::try_from(*self).is_ok() { "" } else { "_i128" };
        out.text("Int::from(").debug(self).text(suffix).text(")");
    }
}
