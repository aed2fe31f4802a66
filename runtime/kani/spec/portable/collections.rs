//! Finite sets, multisets and maps. They are lists, which need no order or hash and branch little.

use std::ops::{Add, Mul, Sub};

use super::{Int, Seq, Value, count, unspecified};

/// An item may be in its list more than once.
#[derive(Clone)]
pub struct Set<T>(pub(super) Seq<T>);

#[derive(Clone)]
pub struct Multiset<T>(pub(super) Seq<T>);

/// The last entry for a key counts.
#[derive(Clone)]
pub struct Map<K, V>(pub(super) Seq<(K, V)>);

impl<T: Value> Set<T> {
    pub fn of<const N: usize>(items: [T; N]) -> Self {
        Self(Seq::of(items))
    }

    /// Some may be there more than once.
    pub fn listed(&self) -> &[T] {
        self.0.items()
    }

    pub fn contains(&self, item: T) -> bool {
        self.0.contains(item)
    }

    pub fn len(&self) -> Int {
        let is_first = |at: Int, item: T| Int::from(!self.0.take(at).contains(item));
        self.0.map(is_first).fold_left(count(0), |sum, one| sum + one)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn finite(&self) -> bool {
        true
    }

    pub fn insert(&self, item: T) -> Self {
        Self(self.0.push(item))
    }

    pub fn remove(&self, item: T) -> Self {
        self.filter(|own| own != item)
    }

    pub fn filter(&self, condition: impl Fn(T) -> bool) -> Self {
        Self(self.0.filter(condition))
    }

    pub fn map<U: Value>(&self, function: impl Fn(T) -> U) -> Set<U> {
        Set(self.0.map_values(function))
    }

    pub fn all(&self, condition: impl Fn(T) -> bool) -> bool {
        self.0.all(condition)
    }

    pub fn any(&self, condition: impl Fn(T) -> bool) -> bool {
        self.0.any(condition)
    }

    pub fn union(&self, other: Self) -> Self {
        Self(self.0.clone() + other.0)
    }

    pub fn intersect(&self, other: Self) -> Self {
        self.filter(|item| other.contains(item))
    }

    pub fn difference(&self, other: Self) -> Self {
        self.filter(|item| !other.contains(item))
    }

    pub fn subset_of(&self, other: Self) -> bool {
        self.all(|item| other.contains(item))
    }

    pub fn disjoint(&self, other: Self) -> bool {
        self.all(|item| !other.contains(item))
    }
}

impl<T: Value> Set<Set<T>> {
    pub fn flatten(&self) -> Set<T> {
        Set(self.0.map_values(|set| set.0).flatten())
    }
}

impl<T: Value> PartialEq for Set<T> {
    fn eq(&self, other: &Self) -> bool {
        self.subset_of(other.clone()) & other.subset_of(self.clone())
    }
}

impl<T: Value> Multiset<T> {
    pub fn of<const N: usize>(items: [T; N]) -> Self {
        Self(Seq::of(items))
    }

    pub fn count(&self, item: T) -> Int {
        // Machine arithmetic is the cheaper to reason about.
        count(self.0.fold_left(0, |sum: usize, own| sum.wrapping_add(usize::from(own == item))))
    }

    pub fn contains(&self, item: T) -> bool {
        self.0.contains(item)
    }

    pub fn len(&self) -> Int {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn dom(&self) -> Set<T> {
        self.0.to_set()
    }

    pub fn insert(&self, item: T) -> Self {
        Self(self.0.push(item))
    }

    pub fn remove(&self, item: T) -> Self {
        self.0.index_of_first(item).map_or_else(|| self.clone(), |at| Self(self.0.remove(at)))
    }

    pub fn filter(&self, condition: impl Fn(T) -> bool) -> Self {
        Self(self.0.filter(condition))
    }

    #[allow(clippy::should_implement_trait)]
    pub fn add(&self, other: Self) -> Self {
        Self(self.0.clone() + other.0)
    }

    #[allow(clippy::should_implement_trait)]
    pub fn sub(&self, other: Self) -> Self {
        other.0.fold_left(self.clone(), |rest, item| rest.remove(item))
    }

    pub fn subset_of(&self, other: Self) -> bool {
        self.0.all(|item| self.count(item.clone()) <= other.count(item))
    }
}

impl<T: Value> PartialEq for Multiset<T> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.subset_of(other.clone())
    }
}

impl<K: Value, V: Value> Map<K, V> {
    pub fn of<const N: usize>(entries: [(K, V); N]) -> Self {
        Self(Seq::of(entries))
    }

    pub fn listing(entries: Seq<(K, V)>) -> Self {
        Self(entries)
    }

    pub fn new(keys: Set<K>, value: impl Fn(K) -> V) -> Self {
        Self(keys.0.map_values(|key| (key.clone(), value(key))))
    }

    pub fn dom(&self) -> Set<K> {
        Set(self.0.map_values(|(key, _)| key))
    }

    pub fn values(&self) -> Set<V> {
        self.dom().map(|key| self.index(key))
    }

    pub fn get(&self, key: K) -> Option<V> {
        self.0.items().iter().rfind(|(own, _)| *own == key).map(|(_, value)| value.clone())
    }

    pub fn index(&self, key: K) -> V {
        self.get(key).unwrap_or_else(|| unspecified(&"a key is not in its map"))
    }

    pub fn contains_key(&self, key: K) -> bool {
        self.0.any(|(own, _)| own == key)
    }

    pub fn contains_value(&self, value: V) -> bool {
        self.values().contains(value)
    }

    pub fn contains_pair(&self, key: K, value: V) -> bool {
        self.get(key) == Some(value)
    }

    pub fn len(&self) -> Int {
        self.dom().len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn insert(&self, key: K, value: V) -> Self {
        Self(self.0.push((key, value)))
    }

    pub fn remove(&self, key: K) -> Self {
        self.remove_keys(Set::of([key]))
    }

    pub fn remove_keys(&self, keys: Set<K>) -> Self {
        Self(self.0.filter(|(key, _)| !keys.contains(key)))
    }

    pub fn restrict(&self, keys: Set<K>) -> Self {
        Self(self.0.filter(|(key, _)| keys.contains(key)))
    }

    pub fn union_prefer_right(&self, other: Self) -> Self {
        Self(self.0.clone() + other.0)
    }

    pub fn submap_of(&self, other: Self) -> bool {
        self.dom().all(|key| other.contains_pair(key.clone(), self.index(key)))
    }

    pub fn map_values<W: Value>(&self, function: impl Fn(V) -> W) -> Map<K, W> {
        Map::new(self.dom(), |key| function(self.index(key)))
    }

    pub fn map_entries<W: Value>(&self, function: impl Fn(K, V) -> W) -> Map<K, W> {
        Map::new(self.dom(), |key| function(key.clone(), self.index(key)))
    }
}

impl<K: Value, V: Value> PartialEq for Map<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.submap_of(other.clone()) & other.dom().subset_of(self.dom())
    }
}

macro_rules! lists {
    ($($type:ident<$($part:ident),*>)*) => {$(
        impl<$($part: Value),*> Value for $type<$($part),*> {
            fn placeholder() -> Self {
                Self::of([])
            }
        }
    )*};
}

lists!(Set<T> Multiset<T> Map<K, V>);

macro_rules! set_operators {
    ($($trait:ident $operator:ident $method:ident)*) => {$(
        impl<T: Value> $trait for Set<T> {
            type Output = Self;

            fn $operator(self, other: Self) -> Self {
                self.$method(other)
            }
        }
    )*};
}

set_operators!(Add add union Sub sub difference Mul mul intersect);
