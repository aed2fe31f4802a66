//! The mathematical values of Rust's own types.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::convert::TryFrom;
use std::sync::Arc;

use super::{Int, Lift, Map, Multiset, Seq, Set, Shared, Text, Value};

/// A type with a mathematical counterpart. References and boxes leave no trace in it.
pub trait Mirror {
    type Spec: Value;

    fn mirror(&self) -> Self::Spec;
}

pub trait Primitive {
    fn to_int(&self) -> Int;
}

macro_rules! primitives {
    ($($type:ty as $wide:ty),*) => {$(
        impl Primitive for $type {
            #[allow(clippy::unnecessary_fallible_conversions, clippy::useless_conversion)]
            fn to_int(&self) -> Int {
                Int::try_from(*self as $wide).expect("it is within the range of `Int`")
            }
        }

        impl Mirror for $type {
            type Spec = Int;

            fn mirror(&self) -> Int {
                self.to_int()
            }
        }
    )*};
}

primitives!(
    u8 as u8,
    u16 as u16,
    u32 as u32,
    u64 as u64,
    u128 as u128,
    usize as usize,
    char as u32,
    i8 as i8,
    i16 as i16,
    i32 as i32,
    i64 as i64,
    i128 as i128,
    isize as isize
);

fn listed<T: Lift>(items: &[T]) -> Seq<T::Spec> {
    let (mut lifted, mut at) = (Vec::with_capacity(items.len()), 0);
    while at < items.len() {
        lifted.push(T::lift(&items[at]));
        at += 1;
    }
    lifted.into()
}

fn gathered<T>(items: impl Iterator<Item = T>) -> Seq<T> {
    items.collect::<Vec<T>>().into()
}

/// `[generics] type => counterpart, |value| how;`
macro_rules! mirrors {
    ($([$($generics:tt)*] $type:ty => $spec:ty, |$value:pat_param| $how:expr;)*) => {$(
        impl<$($generics)*> Mirror for $type {
            type Spec = $spec;

            #[allow(clippy::unused_unit)]
            fn mirror(&self) -> $spec {
                let $value = self;
                $how
            }
        }
    )*};
}

mirrors! {
    [] bool => bool, |value| *value;
    [] () => (), |_| ();
        [] str => Text, |text| text.into();
    [] String => Text, |text| text.as_str().into();
[T: ?Sized + Lift] &T => T::Spec, |value| T::lift(value);
    [T: ?Sized + Lift] &mut T => T::Spec, |value| T::lift(value);
    [T: ?Sized + Lift] Box<T> => T::Spec, |value| T::lift(value);
    [T: ?Sized + Lift] Shared<T> => T::Spec, |value| T::lift(value);
    [T: ?Sized + Lift] Arc<T> => T::Spec, |value| T::lift(value);
    [T: Lift] [T] => Seq<T::Spec>, |items| listed(items);
    [T: Lift, const N: usize] [T; N] => Seq<T::Spec>, |items| listed(items);
    [T: Lift] Vec<T> => Seq<T::Spec>, |items| listed(items.as_slice());
    [T: Lift] VecDeque<T> => Seq<T::Spec>, |items| gathered(items.iter().map(T::lift));
    [T: Lift] BTreeSet<T> => Set<T::Spec>, |items| Set(gathered(items.iter().map(T::lift)));
    [T: Lift, S] HashSet<T, S> => Set<T::Spec>, |items| Set(gathered(items.iter().map(T::lift)));
    [K: Lift, V: Lift] BTreeMap<K, V> => Map<K::Spec, V::Spec>, |map| Map(gathered(map.iter().map(|entry| entry.mirror())));
    [K: Lift, V: Lift, S] HashMap<K, V, S> => Map<K::Spec, V::Spec>, |map| Map(gathered(map.iter().map(|entry| entry.mirror())));
    [T: Lift] Option<T> => Option<T::Spec>, |value| value.as_ref().map(T::lift);
    [T: Lift, E: Lift] Result<T, E> => Result<T::Spec, E::Spec>, |value| value.as_ref().map(T::lift).map_err(E::lift);
    [A: Lift] (A,) => (A::Spec,), |(a,)| (A::lift(a),);
    [A: Lift, B: Lift] (A, B) => (A::Spec, B::Spec), |(a, b)| (A::lift(a), B::lift(b));
    [A: Lift, B: Lift, C: Lift] (A, B, C) => (A::Spec, B::Spec, C::Spec), |(a, b, c)| (A::lift(a), B::lift(b), C::lift(c));
    [A: Lift, B: Lift, C: Lift, D: Lift] (A, B, C, D) => (A::Spec, B::Spec, C::Spec, D::Spec),
        |(a, b, c, d)| (A::lift(a), B::lift(b), C::lift(c), D::lift(d));
}

/// Verus's `x@`, for the types whose mirror is their view already.
pub trait View: Clone {
    fn view(&self) -> Self {
        self.clone()
    }
}

impl View for Int {}
impl View for bool {}
impl<T: Value> View for Option<T> {}
impl<T: Value> View for Seq<T> {}
impl<T: Value> View for Set<T> {}
impl<T: Value> View for Multiset<T> {}
impl<K: Value, V: Value> View for Map<K, V> {}
impl<A: View, B: View> View for (A, B) {}

pub trait DeepView: Clone {
    fn deep_view(&self) -> Self {
        self.clone()
    }
}

impl DeepView for Int {}
impl DeepView for bool {}
impl<T: DeepView> DeepView for Option<T> {}
impl<T: DeepView> DeepView for Seq<T> {}
impl<A: DeepView, B: DeepView> DeepView for (A, B) {}
