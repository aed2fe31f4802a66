//! Arbitrary parts of an array.

use std::ops::Range;

use crate::Arbitrary;
use crate::input::{self, Origin};

/// Every subslice of `array`, the empty ones included.
#[track_caller]
pub fn any_slice_of_array<T, const LENGTH: usize>(array: &[T; LENGTH]) -> &[T] {
    &array[any_range(LENGTH)]
}

/// Every mutable subslice of `array`, the empty ones included.
#[track_caller]
pub fn any_slice_of_array_mut<T, const LENGTH: usize>(array: &mut [T; LENGTH]) -> &mut [T] {
    &mut array[any_range(LENGTH)]
}

#[track_caller]
fn any_range(length: usize) -> Range<usize> {
    let range: Range<usize> = input::record(Origin::caller(), Arbitrary::any, Range::__show);
    crate::assume(range.end <= length);
    crate::assume(range.start <= range.end);
    range
}
