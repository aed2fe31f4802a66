//! Whether some bytes are a value of a type. Where the type does not tell, nothing is guessed.

use std::mem::{Assume, MaybeUninit, TransmuteFrom};
use std::num::NonZero;
use std::ptr::NonNull;

use super::hooks::{__refute_pointer_is_initialised, answer, is_initialised};
use crate::internal::unsupported;

pub trait Validity {
    /// Whether a value is just initialised bytes, so that a list of them needs no loop.
    const IS_BYTES: bool;

    /// The pointer must have room for the value in a live object. It need not be aligned.
    unsafe fn is_valid(pointer: *const Self) -> bool;
}

impl<T: ?Sized> Validity for T {
    default const IS_BYTES: bool = false;

    default unsafe fn is_valid(pointer: *const Self) -> bool {
        T::is_filled(pointer as *const u8)
    }
}

/// `impl[generics] Type, |bytes: Type that holds them| condition;`
macro_rules! scalars {
    ($(impl[$($generic:ident)?] $type:ty $(, |$bits:ident: $raw:ty| $is_allowed:expr)?;)*) => {$(
        impl<$($generic)?> Validity for $type {
            const IS_BYTES: bool = stringify!($($bits)?).is_empty();

            unsafe fn is_valid(pointer: *const Self) -> bool {
                is_initialised(pointer as *const u8, size_of::<Self>()) $(&& {
                    // SAFETY: the bytes are there and initialised.
                    let $bits = unsafe { (pointer as *const $raw).read_unaligned() };
                    answer($is_allowed)
                })?
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty)*) => {
        scalars!($(impl[] $type; impl[] NonZero<$type>, |bits: $type| bits != 0;)*);
    };
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

scalars! {
    impl[] f32;
    impl[] f64;
    impl[] bool, |bits: u8| bits <= 1;
    impl[] char, |bits: u32| char::from_u32(bits).is_some();
    impl[T] *const T;
    impl[T] *mut T;
    impl[T] NonNull<T>, |bits: *const T| !bits.is_null();
}

impl<T> Validity for MaybeUninit<T> {
    unsafe fn is_valid(_: *const Self) -> bool {
        true
    }
}

impl<T> Validity for [T] {
    unsafe fn is_valid(pointer: *const Self) -> bool {
        let (first, length) = (pointer as *const T, pointer.len());
        if T::IS_BYTES {
            return is_initialised(first as *const u8, length * size_of::<T>());
        }
        let (mut index, mut all) = (0, true);
        while index < length {
            // SAFETY: the caller's promise, and the index is within the slice.
            all &= unsafe { T::is_valid(first.add(index)) };
            index += 1;
        }
        all
    }
}

impl<T, const N: usize> Validity for [T; N] {
    const IS_BYTES: bool = T::IS_BYTES;

    unsafe fn is_valid(pointer: *const Self) -> bool {
        // SAFETY: the caller's promise.
        unsafe { <[T]>::is_valid(pointer) }
    }
}

/// UTF-8 is the library's invariant, not the language's.
impl Validity for str {
    unsafe fn is_valid(pointer: *const Self) -> bool {
        // SAFETY: the caller's promise.
        unsafe { <[u8]>::is_valid(pointer as *const [u8]) }
    }
}

/// The size of the largest type that the compiler is asked about.
const LARGEST: usize = 256;

/// What the compiler knows of layouts: whether every `Source` starts with a valid `Self`.
trait Accepts<Source> {
    const ACCEPTS: bool;
}

impl<T, Source> Accepts<Source> for T {
    default const ACCEPTS: bool = false;
}

impl<T: TransmuteFrom<Source, { Assume::SAFETY }>, Source> Accepts<Source> for T {
    const ACCEPTS: bool = true;
}

/// Bytes, of which just one may be uninitialised.
#[repr(C)]
struct HoleAt<const AT: usize>([u8; AT], MaybeUninit<u8>, [u8; LARGEST]);

/// Bytes, of which just one must be initialised.
#[repr(C)]
struct ByteAt<const AT: usize>([MaybeUninit<u8>; AT], u8);

/// A bit for each of the first 64 bytes, set if the condition holds with `$at` as its offset.
macro_rules! mask {
    (|$at:ident| $condition:expr) => {
        mask!($at, $condition, [0 8 16 24 32 40 48 56], [0 1 2 3 4 5 6 7])
    };
    ($at:ident, $condition:expr, [$($high:literal)*], $lows:tt) => {
        0 $(| mask!($at, $condition, $high, $lows))*
    };
    ($at:ident, $condition:expr, $high:literal, [$($low:literal)*]) => {
        0 $(| {
            const $at: usize = $high + $low;
            ($condition as u64) << $at
        })*
    };
}

/// Validity for the types, such as structs of numbers, that any initialised bytes are a value of.
trait Filled {
    fn is_filled(start: *const u8) -> bool;
}

impl<T: ?Sized> Filled for T {
    default fn is_filled(_: *const u8) -> bool {
        cannot_tell::<T>()
    }
}

impl<T: TransmuteFrom<[u8; LARGEST], { Assume::SAFETY }>> Filled for T {
    fn is_filled(start: *const u8) -> bool {
        let mut padding = const { mask!(|AT| <T as Accepts<HoleAt<AT>>>::ACCEPTS) };
        let mut needed = const { mask!(|AT| <ByteAt<AT> as Accepts<T>>::ACCEPTS) };
        let (mut offset, mut is_valid, mut is_invalid) = (0, true, false);
        while offset < size_of::<T>() {
            let is_missing = !__refute_pointer_is_initialised(start.wrapping_add(offset), 1);
            is_valid &= !is_missing | (padding & 1 == 1);
            is_invalid |= is_missing & (needed & 1 == 1);
            (offset, padding, needed) = (offset + 1, padding >> 1, needed >> 1);
        }
        if is_valid | is_invalid { answer(is_valid) } else { cannot_tell::<T>() }
    }
}

fn cannot_tell<T: ?Sized>() -> ! {
    unsupported(&["asking whether bytes are a valid `", std::any::type_name::<T>(), "`"].concat())
}
