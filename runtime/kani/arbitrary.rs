//! Types of which a harness can ask for every value.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::cmp::{Ordering, Reverse};
use std::marker::{PhantomData, PhantomPinned};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::num::{NonZero, Saturating, Wrapping};
use std::ops::{Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use crate::input::{Printer, part};
use crate::native::hooks::*;
use crate::native::playback::Layout;

pub trait Arbitrary: Sized {
    fn any() -> Self;

    fn any_array<const N: usize>() -> [Self; N] {
        crate::draw::array(Self::any)
    }

    #[doc(hidden)]
    fn __show(&self, out: &mut Printer) {
        out.opaque();
    }
}

/// `impl[generics] Type = how to make it, |value, printer| how to write it;`
macro_rules! arbitrary {
    ($(impl[$($generics:tt)*] $type:ty = $any:expr, |$value:pat_param, $out:ident| $show:expr;)*) => {$(
        impl<$($generics)*> Arbitrary for $type {
            fn any() -> Self {
                $any
            }

            fn __show(&self, $out: &mut Printer) {
                let $value = self;
                $show;
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ident $draw:ident)*) => {$(
        arbitrary! {
            impl[] $type = $draw(), |&value, out| match value {
                // Bytes read better as numbers.
                _ if $type::BITS == 8 => out.debug(&value),
                _ => match ($type::MAX.abs_diff(value), $type::MIN.abs_diff(value)) {
                    (0, _) => out.text(concat!(stringify!($type), "::MAX")),
                    (below @ ..10, _) => out.text(concat!(stringify!($type), "::MAX - ")).debug(&below),
                    _ if $type::MIN == 0 => out.debug(&value),
                    (_, 0) => out.text(concat!(stringify!($type), "::MIN")),
                    (_, above @ ..10) => out.text(concat!(stringify!($type), "::MIN + ")).debug(&above),
                    _ => out.debug(&value),
                },
            };
            impl[] NonZero<$type> = {
                let value = $draw();
                __refute_assume(value != 0);
                #[expect(clippy::transmute_int_to_non_zero, reason = "`new_unchecked` branches")]
                // SAFETY: zero was just left out.
                unsafe { std::mem::transmute::<$type, Self>(value) }
            }, |value, out| out.text("NonZero::new(").value(&value.get()).text(").unwrap()");
        }
    )*};
}

integers! {
    u8 __refute_draw_u8 u16 __refute_draw_u16 u32 __refute_draw_u32 u64 __refute_draw_u64
    i8 __refute_draw_i8 i16 __refute_draw_i16 i32 __refute_draw_i32 i64 __refute_draw_i64
    u128 __refute_draw_u128 usize __refute_draw_usize
    i128 __refute_draw_i128 isize __refute_draw_isize
}

macro_rules! floats {
    ($($type:ident $draw:ident)*) => {$(
        arbitrary! {
            impl[] $type = $draw(), |&value, out| {
                let name = stringify!($type);
                match value {
                    $type::INFINITY => out.text(name).text("::INFINITY"),
                    $type::NEG_INFINITY => out.text(name).text("::NEG_INFINITY"),
                    $type::MAX => out.text(name).text("::MAX"),
                    $type::MIN => out.text(name).text("::MIN"),
                    _ if value.to_bits() == $type::NAN.to_bits() => out.text(name).text("::NAN"),
                    _ if value.is_nan() => {
                        out.text(&format!("{name}::from_bits({:#x})", value.to_bits()))
                    }
                    _ => out.debug(&value),
                }
            };
        }
    )*};
}

floats!(f32 __refute_draw_f32 f64 __refute_draw_f64);

macro_rules! wrappers {
    ($($type:ident $make:path, |$value:ident| $inner:expr;)*) => {$(
        arbitrary! {
            impl[T: Arbitrary] $type<T> = $make(T::any()),
                |$value, out| out.text(stringify!($make)).text("(").value::<T>($inner).text(")");
        }
    )*};
}

wrappers! {
    Box Box::new, |value| value;
    Rc Rc::new, |value| value;
    Arc Arc::new, |value| value;
    ManuallyDrop ManuallyDrop::new, |value| value;
    RefCell RefCell::new, |value| &value.borrow();
    Wrapping Wrapping, |value| &value.0;
    Saturating Saturating, |value| &value.0;
    Reverse Reverse, |value| &value.0;
}

arbitrary! {
    impl[] bool = __refute_draw_bool(), |value, out| out.debug(value);
    impl[] char = __refute_draw_char(), |value, out| out.debug(value);
    impl[] () = {}, |_, out| out.text("()");
    impl[] RangeFull = .., |_, out| out.text("..");
    impl[] PhantomPinned = Self, |_, out| out.text("PhantomPinned");
    impl[T: ?Sized] PhantomData<T> = Self, |_, out| out.text("PhantomData");

    impl[T: Arbitrary, const N: usize] [T; N] = T::any_array(), |items, out| out.list(items);
    impl[T: Arbitrary] Cell<T> = Self::new(T::any()), |_, out| out.opaque();
    impl[T: Arbitrary] UnsafeCell<T> = Self::new(T::any()), |_, out| out.opaque();
    impl[T: Arbitrary] MaybeUninit<T> =
        if part("is_init") { Self::new(part("value")) } else { Self::uninit() },
        |_, out| out.opaque();

    impl[T: Arbitrary] Option<T> = if __refute_draw_bool() { Some(T::any()) } else { None },
        |option, out| match option {
            Some(value) => out.text("Some(").value(value).text(")"),
            None => out.text("None"),
        };
    impl[T: Arbitrary, E: Arbitrary] Result<T, E> =
        if __refute_draw_bool() { Ok(T::any()) } else { Err(E::any()) },
        |result, out| match result {
            Ok(value) => out.text("Ok(").value(value).text(")"),
            Err(error) => out.text("Err(").value(error).text(")"),
        };
    impl[T: Arbitrary] Bound<T> = {
        __refute_native_in_kani(&Layout::Bound);
        match __refute_draw_u8() {
            0 => Self::Unbounded,
            1 => Self::Included(T::any()),
            _ => Self::Excluded(T::any()),
        }
    }, |bound, out| match bound {
        Self::Unbounded => out.text("Bound::Unbounded"),
        Self::Included(value) => out.text("Bound::Included(").value(value).text(")"),
        Self::Excluded(value) => out.text("Bound::Excluded(").value(value).text(")"),
    };
    impl[] Ordering = match __refute_draw_u8() {
        0 => Self::Equal,
        1 => Self::Less,
        _ => Self::Greater,
    }, |ordering, out| out.text("Ordering::").debug(ordering);

    impl[T: Arbitrary] Range<T> = T::any()..T::any(),
        |range, out| out.value(&range.start).text("..").value(&range.end);
    impl[T: Arbitrary] RangeInclusive<T> = T::any()..=T::any(),
        |range, out| out.value(range.start()).text("..=").value(range.end());
    impl[T: Arbitrary] RangeFrom<T> = T::any().., |range, out| out.value(&range.start).text("..");
    impl[T: Arbitrary] RangeTo<T> = ..T::any(), |range, out| out.text("..").value(&range.end);
    impl[T: Arbitrary] RangeToInclusive<T> = ..=T::any(),
        |range, out| out.text("..=").value(&range.end);

    impl[] Duration = {
        __refute_native_in_kani(&Layout::Duration);
        let (seconds, nanoseconds) = (__refute_draw_u64(), __refute_draw_u32());
        __refute_assume(nanoseconds < 1_000_000_000);
        Self::new(seconds, nanoseconds)
    }, |time, out| {
        out.text("Duration::new(").value(&time.as_secs());
        out.text(", ").value(&time.subsec_nanos()).text(")")
    };
}

/// Each element is a part, so that a pattern which takes the tuple apart can name it.
macro_rules! tuples {
    ([$($type:ident $index:tt)*]) => {};
    ([$($type:ident $index:tt)*] $last_type:ident $last:tt $($rest:tt)*) => {
        arbitrary! {
            impl[$($type: Arbitrary,)* $last_type: Arbitrary] ($($type,)* $last_type,) =
                ($(part(stringify!($index)),)* part(stringify!($last)),),
                |tuple, out| {
                    let end = if stringify!($last) == "0" { ",)" } else { ")" };
                    out.text("(")$(.value(&tuple.$index).text(", "))*.value(&tuple.$last).text(end)
                };
        }
        tuples!([$($type $index)* $last_type $last] $($rest)*);
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
