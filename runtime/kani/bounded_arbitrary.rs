//! Types of which a harness can ask for every value up to a size.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};

use crate::input::{self, Origin, Printer, part};
use crate::native::hooks::__refute_native_in_kani;
use crate::native::playback::Layout;
use crate::{Arbitrary, assume, vec};

pub trait BoundedArbitrary: Sized {
    fn bounded_any<const N: usize>() -> Self;

    #[doc(hidden)]
    fn __show(&self, out: &mut Printer) {
        out.opaque();
    }
}

impl<T: Arbitrary> BoundedArbitrary for Vec<T> {
    fn bounded_any<const N: usize>() -> Self {
        __refute_native_in_kani(&Layout::Padded { most: N, item: vec::discard::<T> });
        vec::up_to::<T, N>()
    }

    fn __show(&self, out: &mut Printer) {
        out.text("vec!").list(self);
    }
}

impl<T: Arbitrary> BoundedArbitrary for Box<[T]> {
    fn bounded_any<const N: usize>() -> Self {
        vec::up_to::<T, N>().into_boxed_slice()
    }

    fn __show(&self, out: &mut Printer) {
        out.text("Box::from(").list(self).text(")");
    }
}

impl<T: Arbitrary> BoundedArbitrary for VecDeque<T> {
    fn bounded_any<const N: usize>() -> Self {
        vec::up_to::<T, N>().into()
    }

    fn __show(&self, out: &mut Printer) {
        out.text("VecDeque::from(").list(self).text(")");
    }
}

/// `N` counts bytes.
impl BoundedArbitrary for String {
    fn bounded_any<const N: usize>() -> Self {
        __refute_native_in_kani(&Layout::Text { most: N });
        let text = Self::from_utf8(vec::up_to::<u8, N>());
        assume(text.is_ok());
        text.unwrap_or_default()
    }

    fn __show(&self, out: &mut Printer) {
        out.text("String::from(").debug(self).text(")");
    }
}

impl<T: BoundedArbitrary> BoundedArbitrary for Option<T> {
    fn bounded_any<const N: usize>() -> Self {
        if part("is_some") { Some(T::bounded_any::<N>()) } else { None }
    }

    fn __show(&self, out: &mut Printer) {
        match self {
            Some(value) => show_call("Some", value, out),
            None => _ = out.text("None"),
        }
    }
}

impl<T: BoundedArbitrary, E: BoundedArbitrary> BoundedArbitrary for Result<T, E> {
    fn bounded_any<const N: usize>() -> Self {
        if part("is_ok") { Ok(T::bounded_any::<N>()) } else { Err(E::bounded_any::<N>()) }
    }

    fn __show(&self, out: &mut Printer) {
        match self {
            Ok(value) => show_call("Ok", value, out),
            Err(error) => show_call("Err", error, out),
        }
    }
}

fn show_call(function: &str, argument: &impl BoundedArbitrary, out: &mut Printer) {
    argument.__show(out.text(function).text("("));
    out.text(")");
}

/// Sets and maps are shown as the items that were inserted: a hash table's own order changes from
/// run to run, and would make every witness look stale.
macro_rules! collections {
    ($(impl[$($generics:tt)*] $type:ty = $item:ty;)*) => {$(
        impl<$($generics)*> BoundedArbitrary for $type {
            fn bounded_any<const N: usize>() -> Self {
                __refute_native_in_kani(&Layout::Flagged { most: N, item: vec::discard::<$item> });
                let (make, show) = (vec::up_to::<$item, N>, <Vec<$item> as BoundedArbitrary>::__show);
                input::record(Origin::Label("items"), make, show).into_iter().collect()
            }
        }
    )*};
}

collections! {
    impl[T: Arbitrary + Ord] BTreeSet<T> = T;
    impl[K: Arbitrary + Ord, V: Arbitrary] BTreeMap<K, V> = (K, V);
    impl[T: Arbitrary + Eq + Hash, S: BuildHasher + Default] HashSet<T, S> = T;
    impl[K: Arbitrary + Eq + Hash, V: Arbitrary, S: BuildHasher + Default] HashMap<K, V, S> = (K, V);
}
