//! Makes a failing input simpler: fewer draws first, then smaller ones. It works on the draws, so
//! whatever it finds is an input that the harness can build.

mod number;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use refute_engine::{Draw, Scalar};

use crate::attempt::{Attempt, Role, Symptom};
use number::Number;

/// How far apart two numbers that are lowered together may be.
const PAIR_DISTANCE: usize = 8;
/// How many draws like its first an item of a list may hold, and how wide a list's last item may be.
const WIDEST_ITEM: usize = 6;
/// How many attempts one that a probe had to cut short counts as. The fuzzer cuts them much sooner.
const COST_OF_SLOW: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// For an input that a solver has already made small, and a slow way to run it.
    Quick,
    Thorough,
}

impl Effort {
    fn attempts(self) -> usize {
        if self == Self::Quick { 400 } else { 5000 }
    }
}

/// The simplest input found with the symptom of `failing`. `run` returns `None` to end the search.
pub fn shrink(
    failing: Attempt,
    effort: Effort,
    run: &mut dyn FnMut(&[Draw]) -> Option<Attempt>,
) -> Vec<Draw> {
    let (tried, hasher) = (HashSet::new(), RandomState::new());
    let mut shrinker =
        Shrinker { best: failing, effort, left: effort.attempts(), tried, hasher, run };
    loop {
        let before = complexity(&shrinker.best.draws);
        shrinker.for_each_draw(Shrinker::shorten);
        shrinker.zero_blocks();
        shrinker.for_each_draw(Shrinker::lower);
        shrinker.for_each_draw(Shrinker::lower_with_another);
        if complexity(&shrinker.best.draws) == before {
            return shrinker.best.draws;
        }
    }
}

/// Lower is simpler. Unused items of an array are zero, so zeros count as absent.
#[derive(PartialEq, Eq, PartialOrd, Ord, Default)]
struct Complexity {
    draws: usize,
    nonzero: usize,
    /// Of the draws' sizes, in two words.
    sum: (usize, u128),
    negative: usize,
}

fn complexity(draws: &[Draw]) -> Complexity {
    let mut total = Complexity { draws: draws.len(), ..Complexity::default() };
    for (size, is_negative) in draws.iter().copied().map(number::rank) {
        let (low, carry) = total.sum.1.overflowing_add(size);
        total.sum = (total.sum.0 + usize::from(carry), low);
        total.nonzero += usize::from(size > 0);
        total.negative += usize::from(is_negative);
    }
    total
}

struct Shrinker<'a> {
    best: Attempt,
    effort: Effort,
    left: usize,
    tried: HashSet<u64>,
    hasher: RandomState,
    run: &'a mut dyn FnMut(&[Draw]) -> Option<Attempt>,
}

impl Shrinker<'_> {
    /// Keeps the change if it gives a simpler input that fails in the same place.
    fn attempt(&mut self, change: impl FnOnce(&mut Vec<Draw>)) -> bool {
        if self.left == 0 {
            return false;
        }
        let mut draws = self.best.draws.clone();
        change(&mut draws);
        if draws == self.best.draws || !self.tried.insert(self.hasher.hash_one(&draws)) {
            return false;
        }
        self.left -= 1;
        let Some(attempt) = (self.run)(&draws) else {
            self.left = 0;
            return false;
        };
        if attempt.symptom == Symptom::Slow && self.effort == Effort::Quick {
            self.left = self.left.saturating_sub(COST_OF_SLOW);
        }
        let is_better = attempt.symptom == self.best.symptom
            && complexity(&attempt.draws) < complexity(&self.best.draws);
        if is_better {
            self.best = attempt;
        }
        is_better
    }

    fn set(&mut self, at: usize, bits: u128) -> bool {
        self.attempt(|draws| draws.iter_mut().skip(at).take(1).for_each(|draw| draw.bits = bits))
    }

    /// Repeats a step on each draw for as long as it helps.
    fn for_each_draw(&mut self, step: fn(&mut Self, usize) -> bool) {
        let mut at = 0;
        while at < self.best.draws.len() && self.left > 0 {
            at += usize::from(!step(self, at));
        }
    }

    /// Deletes items, if the draw is a length or looks like one.
    fn shorten(&mut self, at: usize) -> bool {
        let (Draw { scalar, bits }, role) = (self.best.draws[at], self.best.roles[at]);
        let total = self.best.draws.len();
        if role == Role::Choice || !number::is_unsigned(scalar) || bits == 0 || bits > total as u128
        {
            return false;
        }
        let count = bits as usize;
        if scalar == Scalar::Usize && at + count < total && self.shorten_list(at, count) {
            return true;
        }
        // A length may also say how much of the array beside it is used.
        let kind = |index| self.best.kind(index);
        let before = (0..at).rev().take_while(|&index| kind(index) == kind(at - 1)).count();
        let after = (at + 1..total).take_while(|&index| kind(index) == kind(at + 1)).count();
        let arrays = [
            (at - before..at, kind(at + 1) != kind(at)),
            (at + 1..at + 1 + after, kind(at.wrapping_sub(1)) != kind(at)),
        ];
        role == Role::Value
            && arrays.into_iter().any(|(array, is_at_an_end)| {
                is_at_an_end && array.len() >= count.max(2) && self.shorten_prefix(at, array)
            })
    }

    /// Where items end is not known, but each starts with the same kind of draw as the first.
    fn shorten_list(&mut self, size: usize, count: usize) -> bool {
        let (total, first) = (self.best.draws.len(), self.best.kind(size + 1));
        let starts = (size + 1..total).filter(|&index| self.best.kind(index) == first);
        let starts: Vec<_> = starts.take(count * WIDEST_ITEM + 1).collect();
        let mut delete = |items: usize, part: Range<usize>| {
            self.attempt(|draws| {
                draws.drain(part.start..part.end.min(total));
                draws[size].bits -= items as u128;
            })
        };
        let start = |index: usize| starts.get(index).copied().unwrap_or(total);
        let is_flat = starts.get(count - 1) == Some(&(size + count));
        let most_strides =
            if is_flat { starts.len() / count } else { starts.len().div_ceil(count) };
        let strides = 1..=most_strides.min(WIDEST_ITEM);
        let evenly = strides.clone().any(|stride| {
            parts(count).any(|items| {
                delete(items.len(), start(items.start * stride)..start(items.end * stride))
            })
        });
        let mut unevenly = || {
            (0..starts.len()).any(|index| {
                let ends = strides.clone().map(|stride| start(index + stride));
                let last = (0..=WIDEST_ITEM).map(|width| start(index) + width);
                let mut ends = ends.chain(last.filter(|_| index + 1 >= count));
                ends.any(|end| delete(1, start(index)..end))
            })
        };
        evenly
            || !is_flat && unevenly()
            || is_flat
                && self.drop_a_digit(size + 1..size + 1 + count, |draws, at| {
                    draws.remove(at);
                    draws[size].bits -= 1;
                })
    }

    fn shorten_prefix(&mut self, length: usize, array: Range<usize>) -> bool {
        let count = self.best.draws[length].bits as usize;
        let delete = |draws: &mut Vec<Draw>, part: Range<usize>| {
            let rest = &mut draws[part.start..array.end];
            rest[..part.len()].iter_mut().for_each(|draw| draw.bits = 0);
            rest.rotate_left(part.len());
            draws[length].bits -= part.len() as u128;
        };
        let placed = |part: Range<usize>| array.start + part.start..array.start + part.end;
        parts(count).any(|part| self.attempt(|draws| delete(draws, placed(part))))
            || self.drop_a_digit(placed(0..count), |draws, at| delete(draws, at..at + 1))
    }

    /// A number in a text may be large enough with one digit less, if the others are nines.
    fn drop_a_digit(&mut self, text: Range<usize>, delete: impl Fn(&mut Vec<Draw>, usize)) -> bool {
        let is_digit =
            |draw: &Draw| draw.scalar == Scalar::U8 && (draw.bits as u8).is_ascii_digit();
        let digits: Vec<_> = self.best.draws[text.clone()].iter().map(is_digit).collect();
        let mut end = text.start;
        digits.chunk_by(bool::eq).any(|run| {
            end += run.len();
            run[0]
                && run.len() > 1
                && self.attempt(|draws| {
                    draws[end - run.len()..end].iter_mut().for_each(|draw| draw.bits = b'9'.into());
                    delete(draws, end - 1);
                })
        })
    }

    fn zero_blocks(&mut self) {
        let shortest = if self.effort == Effort::Quick { 8 } else { 2 };
        for block in parts(self.best.draws.len()).take_while(|block| block.len() >= shortest) {
            self.attempt(|draws| {
                draws.iter_mut().take(block.end).skip(block.start).for_each(|draw| draw.bits = 0);
            });
        }
    }

    fn lower(&mut self, at: usize) -> bool {
        let draw = self.best.draws[at];
        if draw.bits == 0 || self.set(at, 0) {
            return false;
        }
        let Some(number) = Number::of(draw) else {
            return number::rounder_floats(draw).into_iter().any(|bits| self.set(at, bits));
        };
        let (magnitude, is_thorough) = (number.magnitude, self.effort == Effort::Thorough);
        let small = 1..magnitude.saturating_add(1).min(if is_thorough { 9 } else { 2 });
        let mut simple = small.flat_map(|size| [number.positive().with(size), number.with(size)]);
        if simple.any(|bits| self.set(at, bits)) || magnitude == 0 {
            return false;
        }
        // The least of its type has no opposite.
        let opposite = number.positive().with(magnitude);
        if self.set(at, opposite) {
            return true;
        }
        // Failures that recur, as with a mask or a remainder, are missed by a binary search.
        let powers =
            |base: u128| std::iter::successors(Some(1), move |n: &u128| n.checked_mul(base));
        let steps = |base| Vec::from_iter(powers(base).take_while(|&power| power <= magnitude));
        let leaps = [steps(2), steps(10)].into_iter().flat_map(|steps| steps.into_iter().rev());
        let near = [magnitude / 2, magnitude - 1, magnitude - magnitude.div_ceil(1 << 20)];
        if near.into_iter().any(|size| self.set(at, number.with(size))) {
            self.bisect(|shrinker, size| shrinker.set(at, number.with(size)), at);
            return true;
        }
        let mut far = leaps.flat_map(|step| [magnitude % step, magnitude - step]);
        is_thorough && far.any(|size| self.set(at, number.with(size)))
    }

    /// Finds a magnitude for the draw that fails while the one below it does not.
    fn bisect(&mut self, mut fails: impl FnMut(&mut Self, u128) -> bool, at: usize) {
        let number = self.best.draws.get(at).copied().and_then(Number::of);
        let (mut passing, mut failing) = (0, number.map_or(0, |number| number.magnitude));
        while failing - passing > 1 {
            let middle = passing.midpoint(failing);
            *(if fails(self, middle) { &mut failing } else { &mut passing }) = middle;
        }
    }

    /// Some failures need two numbers to be equal, or a certain distance apart.
    fn lower_with_another(&mut self, at: usize) -> bool {
        let nonzero = |draw: &Draw| Number::of(*draw).filter(|number| number.magnitude > 0);
        let Some(own) = nonzero(&self.best.draws[at]) else { return false };
        let reach = if self.effort == Effort::Quick { 1 } else { PAIR_DISTANCE };
        (at + 1..=at + reach).any(|other| {
            let is_alike = self.best.kind(other) == self.best.kind(at);
            let Some(theirs) = self.best.draws.get(other).filter(|_| is_alike).and_then(nonzero)
            else {
                return false;
            };
            let both = |shrinker: &mut Self, size: u128| {
                let rest = theirs.magnitude.checked_sub(own.magnitude - size);
                rest.filter(|_| other < shrinker.best.draws.len()).is_some_and(|rest| {
                    shrinker.attempt(|draws| {
                        (draws[at].bits, draws[other].bits) = (own.with(size), theirs.with(rest));
                    })
                })
            };
            let lowest = own.magnitude.saturating_sub(theirs.magnitude);
            both(self, lowest)
                || both(self, own.magnitude - 1) && {
                    self.bisect(both, at);
                    true
                }
        })
    }
}

/// The whole of `0..count`, then its halves, and so on down to single items.
fn parts(count: usize) -> impl Iterator<Item = Range<usize>> {
    let lengths = std::iter::successors(Some(count), |length| Some(length / 2));
    lengths.take_while(|&length| length > 0).flat_map(move |length| {
        (0..count / length).rev().map(move |index| index * length..(index + 1) * length)
    })
}
