//! Vectors of arbitrary elements.

use crate::input::{self, Origin};
use crate::native::hooks;
use crate::native::playback::Layout;
use crate::{Arbitrary, BoundedArbitrary};

/// Every vector of at most `MAX_LENGTH` elements.
#[track_caller]
pub fn any_vec<T: Arbitrary, const MAX_LENGTH: usize>() -> Vec<T> {
    let layout = Layout::PaddedUnlessEmpty { most: MAX_LENGTH, item: discard::<T> };
    hooks::__refute_native_in_kani(&layout);
    crate::bounded_any::<Vec<T>, MAX_LENGTH>()
}

/// Every vector of `EXACT_LENGTH` elements.
#[track_caller]
pub fn exact_vec<T: Arbitrary, const EXACT_LENGTH: usize>() -> Vec<T> {
    let make = || <[T]>::into_vec(Box::new(T::any_array::<EXACT_LENGTH>()));
    input::record(Origin::caller(), make, <Vec<T> as BoundedArbitrary>::__show)
}

/// Takes the draws of one item.
pub(crate) fn discard<T: Arbitrary>() {
    std::mem::forget(T::any());
}

pub(crate) fn up_to<T: Arbitrary, const N: usize>() -> Vec<T> {
    let length: usize = input::part("len");
    hooks::__refute_assume(length <= N);
    // No spare capacity, so that reading past the end leaves the allocation.
    let mut items = Vec::<T>::with_capacity(length);
    let first = items.as_mut_ptr();
    // The trip count is a constant, so it does not use up the harness's loop bound.
    let mut index = 0;
    while index < N {
        if index < length {
            // SAFETY: the index is within the capacity.
            unsafe { first.add(index).write(T::any()) };
        }
        index += 1;
    }
    // SAFETY: the loop wrote that many elements.
    unsafe { items.set_len(length) };
    items
}
