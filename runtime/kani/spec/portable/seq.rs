//! Finite sequences, with the methods and names of Verus's.

use std::convert::TryFrom;
use std::ops::Add;

use super::{Domain, Doubt, Int, Multiset, Set, Shared, Value, count, max, min, step, unspecified};

const OUT_OF_RANGE: Doubt = &"an index is out of range";

/// Its parts share its items.
#[derive(Clone)]
pub struct Seq<T> {
    all: Shared<Vec<T>>,
    start: usize,
    size: usize,
}

impl<T> From<Vec<T>> for Seq<T> {
    fn from(items: Vec<T>) -> Self {
        Self { start: 0, size: items.len(), all: Shared::new(items) }
    }
}

/// The index, if it is less than `limit`.
fn position(index: Int, limit: usize) -> Option<usize> {
    match usize::try_from(index) {
        Ok(position) if position < limit => Some(position),
        _ => None,
    }
}

impl<T> Seq<T> {
    pub fn items(&self) -> &[T] {
        &self.all.as_slice()[self.start..self.start + self.size]
    }

    /// Iterators cost the engine several times as much.
    pub(super) fn visit(&self, mut visit: impl FnMut(&T)) {
        let (all, mut at) = (self.all.as_slice(), self.start);
        while at < self.start + self.size {
            visit(&all[at]);
            at += 1;
        }
    }
}

impl<T: Value> Seq<T> {
    pub fn of<const N: usize>(items: [T; N]) -> Self {
        Vec::from(items).into()
    }

    pub fn new(length: Int, item: impl Fn(Int) -> T) -> Self {
        let mut items = Vec::new();
        (count(0)..length).each(&mut |index| {
            step();
            items.push(item(index));
        });
        items.into()
    }

    fn changed(&self, change: impl FnOnce(&mut Vec<T>)) -> Self {
        let mut items = self.items().to_vec();
        change(&mut items);
        items.into()
    }

    fn changed_at(
        &self,
        index: Int,
        limit: usize,
        change: impl FnOnce(&mut Vec<T>, usize),
    ) -> Self {
        match position(index, limit) {
            Some(at) => self.changed(|items| change(items, at)),
            None => unspecified(OUT_OF_RANGE),
        }
    }

    pub fn len(&self) -> Int {
        count(self.size)
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0
    }

    pub fn index(&self, index: Int) -> T {
        match position(index, self.size) {
            Some(at) => self.all.as_slice()[self.start + at].clone(),
            None => unspecified(OUT_OF_RANGE),
        }
    }

    pub fn first(&self) -> T {
        self.index(count(0))
    }

    pub fn last(&self) -> T {
        self.index(self.len() - 1)
    }

    pub fn subrange(&self, start: Int, end: Int) -> Self {
        match (position(start, self.size + 1), position(end, self.size + 1)) {
            (Some(start), Some(end)) if start <= end => {
                Self { all: self.all.clone(), start: self.start + start, size: end - start }
            }
            _ => unspecified(OUT_OF_RANGE),
        }
    }

    pub fn take(&self, length: Int) -> Self {
        self.subrange(count(0), length)
    }

    pub fn skip(&self, length: Int) -> Self {
        self.subrange(length, self.len())
    }

    pub fn drop_first(&self) -> Self {
        self.skip(count(1))
    }

    pub fn drop_last(&self) -> Self {
        self.take(self.len() - 1)
    }

    pub fn push(&self, item: T) -> Self {
        self.changed(|items| items.push(item))
    }

    pub fn update(&self, index: Int, item: T) -> Self {
        self.changed_at(index, self.size, |items, at| items[at] = item)
    }

    pub fn insert(&self, index: Int, item: T) -> Self {
        self.changed_at(index, self.size + 1, |items, at| items.insert(at, item))
    }

    pub fn remove(&self, index: Int) -> Self {
        self.changed_at(index, self.size, |items, at| drop(items.remove(at)))
    }

    pub fn reverse(&self) -> Self {
        self.changed(|items| items.reverse())
    }

    #[allow(clippy::should_implement_trait)]
    pub fn add(&self, other: Self) -> Self {
        self.changed(|items| items.extend_from_slice(other.items()))
    }

    pub fn any(&self, condition: impl Fn(T) -> bool) -> bool {
        let mut found = false;
        self.visit(|item| found |= condition(item.clone()));
        found
    }

    pub fn all(&self, condition: impl Fn(T) -> bool) -> bool {
        !self.any(|item| !condition(item))
    }

    pub fn contains(&self, item: T) -> bool {
        self.any(|own| own == item)
    }

    pub fn __count(&self, item: T) -> Int {
        let mut found = 0;
        self.visit(|own| found += usize::from(*own == item));
        count(found)
    }

    pub fn index_of(&self, item: T) -> Int {
        super::choose(count(0)..self.len(), |index| self.index(index) == item)
    }

    pub fn index_of_first(&self, item: T) -> Option<Int> {
        self.items().iter().position(|own| *own == item).map(count)
    }

    pub fn index_of_last(&self, item: T) -> Option<Int> {
        self.items().iter().rposition(|own| *own == item).map(count)
    }

    pub fn no_duplicates(&self) -> bool {
        super::forall(count(0)..self.len(), |at| !self.take(at).contains(self.index(at)))
    }

    pub fn is_prefix_of(&self, other: Self) -> bool {
        self.size <= other.size && *self == other.take(self.len())
    }

    pub fn is_suffix_of(&self, other: Self) -> bool {
        self.size <= other.size && *self == other.skip(other.len() - self.len())
    }

    pub fn filter(&self, condition: impl Fn(T) -> bool) -> Self {
        let mut kept = Vec::with_capacity(self.size);
        self.visit(|item| {
            if condition(item.clone()) {
                kept.push(item.clone());
            }
        });
        kept.into()
    }

    pub fn map<U: Value>(&self, function: impl Fn(Int, T) -> U) -> Seq<U> {
        Seq::new(self.len(), |index| function(index, self.index(index)))
    }

    pub fn map_values<U: Value>(&self, function: impl Fn(T) -> U) -> Seq<U> {
        self.map(|_, item| function(item))
    }

    pub fn fold_left<U>(&self, start: U, function: impl Fn(U, T) -> U) -> U {
        self.items().iter().cloned().fold(start, function)
    }

    pub fn fold_right<U>(&self, function: impl Fn(T, U) -> U, start: U) -> U {
        self.reverse().fold_left(start, |sum, item| function(item, sum))
    }

    pub fn to_set(&self) -> Set<T> {
        Set(self.clone())
    }

    pub fn to_multiset(&self) -> Multiset<T> {
        Multiset(self.clone())
    }
}

impl Seq<Int> {
    /// Its name, like that of `__count`, is one that no trait of the user's has.
    pub fn __sum(&self) -> Int {
        let mut sum = count(0);
        self.visit(|item| sum += *item);
        sum
    }

    /// Zero if there is no item, as in Verus.
    pub fn max(&self) -> Int {
        self.items().iter().copied().reduce(max).unwrap_or(count(0))
    }

    pub fn min(&self) -> Int {
        self.items().iter().copied().reduce(min).unwrap_or(count(0))
    }
}

impl<T: Value> Seq<Seq<T>> {
    pub fn flatten(&self) -> Seq<T> {
        self.fold_left(Seq::of([]), |all, part| all + part)
    }
}

impl<T: Value> Add for Seq<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::add(&self, other)
    }
}

impl<T: PartialEq> PartialEq for Seq<T> {
    fn eq(&self, other: &Self) -> bool {
        if self.size != other.size {
            return false;
        }
        let (theirs, mut at, mut is_equal) = (other.all.as_slice(), other.start, true);
        self.visit(|item| {
            is_equal &= *item == theirs[at];
            at += 1;
        });
        is_equal
    }
}

impl<T: Value> Value for Seq<T> {
    fn placeholder() -> Self {
        Vec::new().into()
    }
}
