//! Raw pointers as inputs, good and bad.

use std::alloc::{Layout, alloc, dealloc};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use crate::input::{Printer, part};
use crate::native::hooks::__refute_draw_below;
use crate::{Arbitrary, assume};

/// Fixed, so that a native run and the engine agree on which offsets are aligned.
const ALIGNMENT: usize = 64;

/// Makes pointers into a buffer of its own, which is on the heap so that nothing follows its end.
#[derive(Debug)]
pub struct PointerGenerator<const N: usize> {
    buffer: *mut u8,
    layout: Layout,
}

/// A generator with room for `N` values of `T`.
pub fn pointer_generator<T, const N: usize>() -> PointerGenerator<N> {
    let layout = Layout::from_size_align(size_of::<[T; N]>().max(1), ALIGNMENT);
    let layout = layout.expect("no type is near `isize::MAX` in size");
    // SAFETY: the size is not zero.
    let buffer = unsafe { alloc(layout) };
    assume(!buffer.is_null());
    PointerGenerator { buffer, layout }
}

impl<const N: usize> Drop for PointerGenerator<N> {
    fn drop(&mut self) {
        // SAFETY: the buffer was allocated with this layout.
        unsafe { dealloc(self.buffer, self.layout) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllocationStatus {
    /// Made from an integer.
    Dangling,
    /// To a variable whose scope has ended.
    DeadObject,
    Null,
    /// With room for the value, but perhaps not aligned.
    InBounds,
    /// Too near the buffer's end to have room for the value.
    OutOfBounds,
}

impl Arbitrary for AllocationStatus {
    fn any() -> Self {
        let all = [Self::InBounds, Self::OutOfBounds, Self::Null, Self::Dangling, Self::DeadObject];
        all[__refute_draw_below(all.len())]
    }

    fn __show(&self, out: &mut Printer) {
        out.text("AllocationStatus::").debug(self);
    }
}

#[derive(Debug)]
pub struct ArbitraryPointer<'a, T> {
    pub ptr: *mut T,
    pub status: AllocationStatus,
    /// Whether a value was written through it.
    pub is_initialized: bool,
    buffer: PhantomData<&'a T>,
}

impl<const N: usize> PointerGenerator<N> {
    /// A generator with room for `N` bytes.
    #[expect(clippy::new_without_default, reason = "Kani's has none")]
    pub fn new() -> Self {
        pointer_generator::<u8, N>()
    }

    /// A pointer of any status.
    #[track_caller]
    pub fn any_alloc_status<T: Arbitrary>(&mut self) -> ArbitraryPointer<'_, T> {
        let (status, last) = (part("status"), self.last_offset::<T>());
        let ptr = match status {
            AllocationStatus::InBounds => return self.any_in_bounds(),
            AllocationStatus::OutOfBounds => self.at(offset(last + 1, self.layout.size())),
            AllocationStatus::Null => std::ptr::null_mut(),
            AllocationStatus::Dangling => {
                std::ptr::dangling_mut::<T>().wrapping_add(offset(0, size_of::<T>().max(1) - 1))
            }
            AllocationStatus::DeadObject => {
                let mut variable = MaybeUninit::<T>::uninit();
                variable.as_mut_ptr()
            }
        };
        ArbitraryPointer { ptr, status, is_initialized: false, buffer: PhantomData }
    }

    /// A pointer to any offset with room for a `T`, which may or may not hold one.
    #[track_caller]
    pub fn any_in_bounds<T: Arbitrary>(&mut self) -> ArbitraryPointer<'_, T> {
        let ptr: *mut T = self.at(offset(0, self.last_offset::<T>()));
        let (status, is_initialized) = (AllocationStatus::InBounds, part("is_initialized"));
        if is_initialized {
            // SAFETY: there is room at that offset.
            unsafe { ptr.write_unaligned(part("value")) };
        }
        ArbitraryPointer { ptr, status, is_initialized, buffer: PhantomData }
    }

    #[track_caller]
    fn last_offset<T>(&self) -> usize {
        let spare = self.layout.size().checked_sub(size_of::<T>());
        spare.expect("the generator's buffer is too small for this type")
    }

    fn at<T>(&self, offset: usize) -> *mut T {
        self.buffer.wrapping_add(offset).cast()
    }
}

fn offset(least: usize, most: usize) -> usize {
    let offset = part("offset");
    assume((least <= offset) & (offset <= most));
    offset
}
