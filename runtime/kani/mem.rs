//! Questions about pointers.
//!
//! A native run cannot answer them, so a harness that asks one is `unknown`. They exist so that the
//! crate still compiles and its other harnesses are decided.

use crate::internal::unsupported;

macro_rules! questions {
    ($($name:ident($($pointer:ty),*) -> $answer:ty;)*) => {$(
        pub fn $name<T: ?Sized>($(_: $pointer),*) -> $answer {
            unsupported(concat!("kani::mem::", stringify!($name)))
        }
    )*};
}

questions! {
    can_dereference(*const T) -> bool;
    can_read_unaligned(*const T) -> bool;
    can_write(*mut T) -> bool;
    can_write_unaligned(*const T) -> bool;
    is_inbounds(*const T) -> bool;
    same_allocation(*const T, *const T) -> bool;
    checked_size_of_raw(*const T) -> Option<usize>;
    checked_align_of_raw(*const T) -> Option<usize>;
}
