//! Quantifiers. None stops early, so that the engine's paths rejoin in each round.

use std::marker::PhantomData;
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use super::{
    Doubt, Int, Multiset, Seq, Set, Value, count, doubt, note_choice, step, take_doubt, unspecified,
};

/// How many integers are tried of a range that has no end.
const SAMPLE: usize = 12;
const NO_RANGE: Doubt = &"no finite range was found for a quantifier";

/// The values that a variable takes.
pub trait Domain<T> {
    /// False if there are others that it left out.
    fn each(self, visit: &mut dyn FnMut(T)) -> bool;
}

impl Domain<Int> for Range<Int> {
    fn each(mut self, visit: &mut dyn FnMut(Int)) -> bool {
        while self.start < self.end {
            visit(self.start);
            self.start += 1;
        }
        true
    }
}

impl Domain<Int> for RangeInclusive<Int> {
    fn each(self, visit: &mut dyn FnMut(Int)) -> bool {
        let (mut next, last) = self.into_inner();
        while next <= last {
            visit(next);
            next += 1;
        }
        true
    }
}

impl Domain<Int> for RangeFrom<Int> {
    fn each(self, visit: &mut dyn FnMut(Int)) -> bool {
        (0..SAMPLE).for_each(|offset| visit(self.start + count(offset)));
        false
    }
}

impl Domain<Int> for RangeToInclusive<Int> {
    fn each(self, visit: &mut dyn FnMut(Int)) -> bool {
        (self.end + 1 - count(SAMPLE)..).each(visit)
    }
}

impl Domain<Int> for RangeTo<Int> {
    fn each(self, visit: &mut dyn FnMut(Int)) -> bool {
        (..=self.end - 1).each(visit)
    }
}

impl Domain<Int> for RangeFull {
    fn each(self, visit: &mut dyn FnMut(Int)) -> bool {
        (-count(2)..).each(visit)
    }
}

impl<T, const N: usize> Domain<T> for [T; N] {
    fn each(self, visit: &mut dyn FnMut(T)) -> bool {
        IntoIterator::into_iter(self).for_each(visit);
        true
    }
}

impl<T: Value> Domain<T> for Seq<T> {
    fn each(self, visit: &mut dyn FnMut(T)) -> bool {
        self.visit(|item| visit(item.clone()));
        true
    }
}

impl<T: Value> Domain<T> for Set<T> {
    fn each(self, visit: &mut dyn FnMut(T)) -> bool {
        self.0.each(visit)
    }
}

impl<T: Value> Domain<T> for Multiset<T> {
    fn each(self, visit: &mut dyn FnMut(T)) -> bool {
        self.0.each(visit)
    }
}

impl<T, A: Domain<T>, B: Domain<T>> Domain<T> for (A, B) {
    fn each(self, visit: &mut dyn FnMut(T)) -> bool {
        self.0.each(visit) & self.1.each(visit)
    }
}

pub struct Anything<T>(PhantomData<T>);

/// All the values of a type, of which none is tried.
pub fn anything<T>() -> Anything<T> {
    Anything(PhantomData)
}

impl<T> Domain<T> for Anything<T> {
    fn each(self, _: &mut dyn FnMut(T)) -> bool {
        false
    }
}

/// One instance that definitely holds settles it, whatever is in doubt about the others.
pub fn exists<T>(domain: impl Domain<T>, condition: impl Fn(T) -> bool) -> bool {
    let (earlier, mut found, mut open) = (take_doubt(), false, None);
    let is_complete = domain.each(&mut |value| {
        step();
        let holds = condition(value);
        match take_doubt() {
            None => found |= holds,
            why => open = why,
        }
    });
    match (earlier, if is_complete { open } else { Some(NO_RANGE) }) {
        (Some(why), _) => doubt(why),
        (_, Some(why)) if !found => doubt(why),
        _ => {}
    }
    found
}

pub fn forall<T>(domain: impl Domain<T>, condition: impl Fn(T) -> bool) -> bool {
    !exists(domain, |value| !condition(value))
}

pub fn set_of<T: Value>(domain: impl Domain<T>, condition: impl Fn(T) -> bool) -> Set<T> {
    let mut members = Vec::new();
    let is_complete = domain.each(&mut |value| {
        step();
        if condition(value.clone()) {
            members.push(value);
        }
    });
    if is_complete { Set(members.into()) } else { unspecified(NO_RANGE) }
}

/// A logic says only that the choice meets the condition. If several do, the verdict is bounded.
pub fn choose<T: Value>(domain: impl Domain<T>, condition: impl Fn(T) -> bool) -> T {
    set_of(domain, condition).choose()
}

impl<T: Value> Set<T> {
    pub fn choose(&self) -> T {
        let Some(first) = self.0.items().first() else {
            return unspecified(&"`choose` finds no value");
        };
        if !self.0.all(|other| other == *first) {
            note_choice();
        }
        self.0.fold_left(
            first.clone(),
            |best, other| if other.precedes(&best) { other } else { best },
        )
    }
}

/// The integers from `low` to `high`, both included.
pub fn interval(low: Int, high: Int) -> Set<Int> {
    set_of(low..=high, |_| true)
}
