//! What the expansions of the facade's macros call.

use std::ops::AddAssign;

use crate::BoundedArbitrary;
use crate::input::{self, Origin};
pub use crate::input::{Printer, part};
use crate::logic::{self, Unknown};
pub use crate::native::Harness;
pub use crate::native::hooks::{__refute_assume_labelled, __refute_cover};
use crate::native::hooks::{__refute_native_in_kani, __refute_unsupported};
use crate::native::playback::Layout;
pub use crate::stubs::*;

/// What `assume!` accepts as an `origin`.
#[expect(non_camel_case_types)]
pub enum AssumptionOrigin {
    callers,
    environment,
    precondition,
    type_invariant,
}

pub fn bounded_part<T: BoundedArbitrary, const N: usize>(label: &'static str) -> T {
    input::record(Origin::Label(label), T::bounded_any::<N>, T::__show)
}

/// A derived generator is about to draw its choice of variant as this type.
pub fn before_variant(scalar: &'static str, last: u32) {
    __refute_native_in_kani(&Layout::Variant { scalar, last });
}

/// A harness fails by returning an error, `None` or `false`.
pub fn finish<T>(result: T) {
    trait Outcome {
        fn is_error(&self) -> bool;
    }
    impl<T> Outcome for T {
        default fn is_error(&self) -> bool {
            false
        }
    }
    impl<T, E> Outcome for Result<T, E> {
        fn is_error(&self) -> bool {
            self.is_err()
        }
    }
    impl<T> Outcome for Option<T> {
        fn is_error(&self) -> bool {
            self.is_none()
        }
    }
    impl Outcome for bool {
        fn is_error(&self) -> bool {
            !self
        }
    }
    assert!(!result.is_error(), "it returned an error, `None` or `false`");
}

/// Leaves the inputs that get here undecided.
pub fn unsupported(what: &str) -> ! {
    __refute_unsupported(what.as_ptr(), what.len());
    unreachable!("neither the engine nor a native run goes past an unsupported operation")
}

/// A quantifier is a loop without an early exit, so that its paths rejoin in each round.
pub fn some_index_gives<I: Copy + PartialOrd + AddAssign + From<bool>>(
    wanted: bool,
    low: I,
    high: I,
    mut condition: impl FnMut(I) -> bool,
) -> bool {
    if logic::is_on() {
        return logic::is_ever(false, move || {
            let index = I::unknown();
            crate::native::hooks::__refute_assume((low <= index) & (index < high));
            condition(index) == wanted
        });
    }
    let (mut index, mut found) = (low, false);
    while index < high {
        found |= condition(index) == wanted;
        index += I::from(true);
    }
    found
}

pub fn unbounded_quantifier(_condition: impl FnMut(usize) -> bool) -> bool {
    unsupported("a quantifier without a range")
}
