//! Questions about pointers.

pub(crate) mod hooks;
mod validity;

use std::intrinsics::{align_of_val, size_of_val};
use std::ptr::Pointee;

use validity::Validity;

/// Whether the pointer is aligned, and leads to a valid value in a live object.
pub fn can_dereference<T: ?Sized>(pointer: *const T) -> bool {
    is_aligned(pointer) && can_read_unaligned(pointer)
}

/// Whether the pointer leads to a valid value in a live object.
#[expect(clippy::not_unsafe_ptr_arg_deref, reason = "it is checked first")]
pub fn can_read_unaligned<T: ?Sized>(pointer: *const T) -> bool {
    // SAFETY: the bytes are there.
    is_inbounds(pointer) && unsafe { T::is_valid(pointer) }
}

/// Whether the pointer is aligned, and has room for a `T` in a live object that is not read-only.
pub fn can_write<T: ?Sized>(pointer: *mut T) -> bool {
    is_aligned(pointer) && can_write_unaligned(pointer)
}

/// Whether the pointer has room for a `T` in a live object that is not read-only.
pub fn can_write_unaligned<T: ?Sized>(pointer: *const T) -> bool {
    has_room(pointer, true)
}

/// Whether the pointer has room for a `T` in a live object. A value of no bytes fits anywhere.
pub fn is_inbounds<T: ?Sized>(pointer: *const T) -> bool {
    has_room(pointer, false)
}

/// Whether both pointers lie within one live object, or at its end.
pub fn same_allocation<T: ?Sized>(first: *const T, second: *const T) -> bool {
    let (first, second) = (first as *const u8, second as *const u8);
    hooks::reaches(first, 0, false)
        && hooks::reaches(second, 0, false)
        && hooks::shares_object(first, second)
}

/// The size of the value, unless the pointer's length makes it exceed `isize::MAX`.
pub fn checked_size_of_raw<T: ?Sized>(pointer: *const T) -> Option<usize> {
    T::checked_size(pointer)
}

/// The alignment of the value. Every type that this accepts has one.
pub fn checked_align_of_raw<T: ?Sized>(pointer: *const T) -> Option<usize> {
    Some(T::alignment(pointer))
}

fn is_aligned<T: ?Sized>(pointer: *const T) -> bool {
    pointer.addr() & (T::alignment(pointer) - 1) == 0
}

fn has_room<T: ?Sized>(pointer: *const T, writes: bool) -> bool {
    checked_size_of_raw(pointer)
        .is_some_and(|size| size == 0 || hooks::reaches(pointer as *const u8, size, writes))
}

/// The compiler's own answers are undefined for a length that is too large.
trait Measure {
    fn alignment(pointer: *const Self) -> usize;

    fn checked_size(pointer: *const Self) -> Option<usize>;
}

impl<T: ?Sized> Measure for T {
    default fn alignment(pointer: *const Self) -> usize {
        // SAFETY: there is no length, and even a raw pointer has a valid table of methods.
        unsafe { align_of_val(pointer) }
    }

    default fn checked_size(pointer: *const Self) -> Option<usize> {
        // SAFETY: as above.
        Some(unsafe { size_of_val(pointer) })
    }
}

impl<T: ?Sized + Pointee<Metadata = usize>> Measure for T {
    fn alignment(_: *const Self) -> usize {
        // SAFETY: no length is less.
        unsafe { align_of_val(with_length::<T>(0)) }
    }

    /// The padding after a slice repeats whenever its length grows by the alignment, so the size
    /// follows from those of short values.
    fn checked_size(pointer: *const Self) -> Option<usize> {
        let (length, period) = (std::ptr::metadata(pointer), T::alignment(pointer));
        // SAFETY: the lengths are no more than the alignment.
        let size = |length| unsafe { size_of_val(with_length::<T>(length)) };
        let whole_periods = (length / period).checked_mul(size(period) - size(0))?;
        whole_periods.checked_add(size(length % period)).filter(|&size| size <= isize::MAX as usize)
    }
}

fn with_length<T: ?Sized + Pointee<Metadata = usize>>(length: usize) -> *const T {
    std::ptr::from_raw_parts(std::ptr::null::<u8>(), length)
}
