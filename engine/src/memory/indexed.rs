//! Reads and writes at an offset that depends on the input.

use super::contents::{Cell, Contents, Data, repeated};
use super::digits;
use super::layer::Change;
use crate::facts::Facts;
use crate::term::{Binary, Node, Term, WORD};
use crate::value::Value;

/// A write to one of at most this many places updates each of them at once.
const MOST_EAGER_PLACES: u64 = 32;
const LONGEST_DIGIT_TABLE: u64 = 1000;

/// An offset as `base + stride * index`, with the index in `first..=last`.
struct Places {
    base: u64,
    stride: u64,
    index: Term,
    first: u64,
    last: u64,
}

impl Places {
    fn of(offset: Term, facts: &Facts) -> Self {
        let (scaled, base) = match offset.node() {
            Node::Binary(Binary::Add, scaled, base) if let Some(base) = base.as_u64() => {
                (scaled, base)
            }
            _ => (offset, 0),
        };
        if let Node::Binary(Binary::Mul, index, stride) = scaled.node()
            && let (Some(stride), range) = (stride.as_u64(), facts.range(index))
            && range.umax * u128::from(stride) + u128::from(base) <= i64::MAX as u128
        {
            return Self::narrowed(base, stride, index, range.umin as u64, range.umax as u64);
        }
        let range = facts.range(offset);
        let shift = range.stride_mask().count_ones().min(WORD - 1);
        let (first, last) = ((range.umin >> shift) as u64, (range.umax >> shift) as u64);
        let base = range.ones as u64 & ((1 << shift) - 1);
        Self::narrowed(base, 1 << shift, offset.extract(shift, WORD - shift), first, last)
    }

    /// Comparisons of a few bits are much cheaper for a solver than those of a whole word.
    fn narrowed(base: u64, stride: u64, index: Term, first: u64, last: u64) -> Self {
        let bits = (u64::BITS - last.leading_zeros()).max(1).min(index.width());
        Self { base, stride, index: index.extract(0, bits), first, last }
    }

    fn offset(&self, index: u64) -> u64 {
        self.base + self.stride * index
    }

    /// The first index whose offset is at least this.
    fn index_from(&self, offset: u64) -> u64 {
        offset.saturating_sub(self.base).div_ceil(self.stride)
    }
}

impl Contents {
    /// `len` is at most 16.
    #[inline]
    pub fn read(&self, offset: Term, len: u64, facts: &Facts) -> Value {
        if let Some(start) = offset.as_u64() {
            return self.read_at(start, len);
        }
        // A merged pointer, as to the best item so far, gives a value that was merged in the same way.
        if let Node::Ite(test, yes, no) = offset.node()
            && (yes.is_constant() || no.is_constant())
        {
            return Value::choice(test, self.read(yes, len, facts), self.read(no, len, facts));
        }
        let places = Places::of(offset, facts);
        self.read_digits(&places, len)
            .unwrap_or_else(|| self.read_among(offset, len, &places, places.first, places.last))
    }

    fn read_digits(&self, places: &Places, len: u64) -> Option<Value> {
        let span = places.offset(places.first)..places.offset(places.last).checked_add(len)?;
        let [Cell { start, end, data: Data::Bytes(bytes) }] = self.cells[self.overlapping(&span)]
        else {
            return None;
        };
        if span.start < start || end < span.end || places.last - places.first > LONGEST_DIGIT_TABLE
        {
            return None;
        }
        let byte = |at: u64| {
            let entries = (places.first..=places.last)
                .map(|index| bytes[(places.offset(index) + at - start) as usize]);
            digits::formula(places.index, places.first, &entries.collect::<Vec<_>>())
        };
        (1..len).try_fold(byte(0)?, |low, at| Some(byte(at)?.concat(low))).map(Value::from)
    }

    /// A tree of choices on the index, which skips stretches that are all alike.
    fn read_among(&self, offset: Term, len: u64, places: &Places, first: u64, last: u64) -> Value {
        let span = places.offset(first)..places.offset(last).saturating_add(len);
        let split = match self.cells[self.overlapping(&span)] {
            [] => return self.read_below(offset, len),
            _ if first == last => return self.read_at(span.start, len),
            [Cell { start, end, data: Data::Repeat(byte) }]
                if start <= span.start && span.end <= end =>
            {
                return repeated(byte, len);
            }
            ref cells => {
                let (lowest, highest) = (cells[0], cells[cells.len() - 1]);
                let edges = [
                    places.index_from(lowest.start.saturating_sub(len - 1)),
                    places.index_from(highest.end),
                ];
                let is_between = |edge: &u64| first < *edge && *edge <= last;
                edges.into_iter().find(is_between).unwrap_or(first + (last - first).div_ceil(2))
            }
        };
        let is_low = places.index.ult(places.index.like(split.into()));
        let low = self.read_among(offset, len, places, first, split - 1);
        Value::choice(is_low, low, self.read_among(offset, len, places, split, last))
    }

    #[inline]
    pub fn write(&mut self, offset: Term, value: Value, facts: &Facts) {
        if let Some(start) = offset.as_u64() {
            return self.write_at(start, value);
        }
        let (places, len) = (Places::of(offset, facts), u64::from(value.width() / 8));
        if places.last - places.first >= MOST_EAGER_PLACES
            || places.offset(places.last) > i64::MAX as u64
        {
            return self.cover(Change::Write { offset, value });
        }
        for index in places.first..=places.last {
            let is_here = match places.first == places.last {
                true => Term::TRUE,
                false => places.index.equals(places.index.like(index.into())),
            };
            let start = places.offset(index);
            self.write_at(start, Value::choice(is_here, value, self.read_at(start, len)));
        }
    }
}
