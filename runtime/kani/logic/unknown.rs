//! Values that are not drawn, as no run could replay them: results of replaced calls, the variables of
//! quantifiers, and the items of a list of any length.

use super::hooks::{__refute_logic_any, __refute_logic_list};
use crate::internal::unsupported;
use crate::native::hooks::__refute_assume;

const UNSIGNED: u8 = 0;
const SIGNED: u8 = 1;
const TRUTH: u8 = 2;

pub(crate) trait Unknown: Sized {
    /// How the engine is to read it, if it is an integer or a `bool`.
    const KIND: Option<u8>;

    fn unknown() -> Self;
}

impl<T> Unknown for T {
    default const KIND: Option<u8> = None;

    default fn unknown() -> Self {
        unsupported(&["making up a value of `", std::any::type_name::<T>(), "`"].concat())
    }
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Unknown for $type {
            const KIND: Option<u8> = Some(if <$type>::MIN == 0 { UNSIGNED } else { SIGNED });

            fn unknown() -> Self {
                __refute_logic_any(size_of::<Self>(), if <$type>::MIN == 0 { UNSIGNED } else { SIGNED }) as Self
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl Unknown for bool {
    const KIND: Option<u8> = Some(TRUTH);

    fn unknown() -> Self {
        __refute_logic_any(1, TRUTH) != 0
    }
}

impl Unknown for () {
    fn unknown() -> Self {}
}

impl<T> Unknown for Option<T> {
    fn unknown() -> Self {
        if bool::unknown() { Some(T::unknown()) } else { None }
    }
}

impl<T, E> Unknown for Result<T, E> {
    fn unknown() -> Self {
        if bool::unknown() { Ok(T::unknown()) } else { Err(E::unknown()) }
    }
}

impl<A, B> Unknown for (A, B) {
    fn unknown() -> Self {
        (A::unknown(), B::unknown())
    }
}

impl<A, B, C> Unknown for (A, B, C) {
    fn unknown() -> Self {
        (A::unknown(), B::unknown(), C::unknown())
    }
}

/// Any items, if they are integers or `bool`s.
pub(crate) fn list<T>(length: usize, has_room: bool) -> Option<Vec<T>> {
    let kind = T::KIND?;
    let (capacity, most) =
        (if has_room { usize::unknown() } else { length }, isize::MAX as usize / size_of::<T>());
    __refute_assume(length <= most);
    __refute_assume(capacity <= most);
    __refute_assume(length <= capacity);
    let items = __refute_logic_list(length, capacity, size_of::<T>(), align_of::<T>(), kind);
    // SAFETY: the hook has allocated that capacity, and filled that length with valid items.
    Some(unsafe { Vec::from_raw_parts(items.cast(), length, capacity) })
}
