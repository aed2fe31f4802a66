//! What generated harnesses make their inputs with. `harnessgen/src/recipe/value.rs` reads the
//! same draws back, so the two must agree on their order.

#![doc(hidden)]

use crate::native::hooks::{
    __refute_assume, __refute_draw_size, __refute_draw_u8, __refute_prepared,
};
pub use crate::native::hooks::{__refute_draw_below as choice, __refute_preparing as preparing};
use crate::switches::is_on;
use crate::{Arbitrary, Invariant, logic, review};

/// The kinds of size, each with a limit of its own.
const SCALARS: u8 = 0;
const ITEMS: u8 = 1;
const CALLS: u8 = 2;

/// How far past the obligation's own limit a length goes, once that limit is waived.
const EXTRA_LENGTH: usize = 4;

pub fn prepared() {
    __refute_prepared();
    review::go_on();
}

pub fn scalar<T: Arbitrary>() -> T {
    T::any()
}

pub fn within<T: Arbitrary + PartialOrd>(low: T, high: T) -> T {
    let value = T::any();
    __refute_assume((low <= value) & (value <= high));
    value
}

pub fn array<T, const N: usize>(mut item: impl FnMut() -> T) -> [T; N] {
    let mut array = std::mem::MaybeUninit::<[T; N]>::uninit();
    let (first, mut index) = (&raw mut array as *mut T, 0);
    while index < N {
        // SAFETY: the index is within the array.
        unsafe { first.add(index).write(item()) };
        index += 1;
    }
    // SAFETY: the loop wrote every element.
    unsafe { array.assume_init() }
}

/// A length of a text, or of a list of numbers.
pub fn scalars() -> usize {
    __refute_draw_size(SCALARS)
}

/// A length of any other list.
pub fn items() -> usize {
    __refute_draw_size(ITEMS)
}

/// A length whose limits the obligation gives.
pub fn between(least: usize, most: usize) -> usize {
    if is_on(review::WIDEN_LENGTHS) {
        return choice(most + EXTRA_LENGTH + 1);
    }
    let length = choice(most + 1);
    __refute_assume(length >= least);
    length
}

/// How many methods to call on a value.
pub fn calls() -> usize {
    __refute_draw_size(CALLS)
}

/// It has no spare capacity, so that reading past its end leaves the allocation.
pub fn list<T>(length: usize, mut item: impl FnMut() -> T) -> Vec<T> {
    let mut items = Vec::<T>::with_capacity(length);
    let (first, mut index) = (items.as_mut_ptr(), 0);
    while index < length {
        // SAFETY: the index is within the capacity.
        unsafe { first.add(index).write(item()) };
        index += 1;
    }
    // SAFETY: the loop wrote that many items.
    unsafe { items.set_len(length) };
    items
}

/// A list of plain scalars. In a proof it has any spare capacity, unless only its items can be seen.
pub fn numbers<T: Arbitrary>(length: usize, is_for_slice: bool) -> Vec<T> {
    if logic::is_on()
        && let Some(items) = logic::list(length, !is_for_slice)
    {
        return items;
    }
    list(length, T::any)
}

pub fn text(length: usize) -> String {
    valid(String::from_utf8(list(length, __refute_draw_u8)).ok())
}

/// Drops the inputs for which there is no value.
pub fn valid<T>(value: Option<T>) -> T {
    __refute_assume(value.is_some());
    value.expect("no run goes past an assumption that is false")
}

/// Drops the values that break their type's invariant. `definition` is the type's number.
pub fn safe<T: Invariant>(value: T, definition: u64) -> T {
    __refute_assume(review::invariant(value.is_safe(), definition));
    value
}
