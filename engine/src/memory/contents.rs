//! The bytes of one object: cells at known offsets, above a history of writes at unknown ones.
//! A stored word stays whole until part of it is read or overwritten.

use std::ops::Range;
use std::rc::Rc;

use super::layer::{Change, Layer};
use crate::term::Term;
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Data {
    Scalar(Value),
    /// One byte, over and over.
    Repeat(Value),
    Bytes(&'static [u8]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Cell {
    pub start: u64,
    pub end: u64,
    pub data: Data,
}

impl Cell {
    pub fn scalar(start: u64, value: Value) -> Self {
        Self { start, end: start + u64::from(value.width() / 8), data: Data::Scalar(value) }
    }

    /// The part that lies within a span, which must overlap the cell.
    pub fn clipped(self, span: &Range<u64>) -> Self {
        let (start, end) = (self.start.max(span.start), self.end.min(span.end));
        let (skip, len) = (start - self.start, end - start);
        let data = match self.data {
            Data::Scalar(value) => Data::Scalar(value.extract(skip as u32 * 8, len as u32 * 8)),
            Data::Repeat(_) => self.data,
            Data::Bytes(bytes) => Data::Bytes(&bytes[skip as usize..][..len as usize]),
        };
        Self { start, end, data }
    }

    /// The cell must fit a scalar.
    pub fn value(self) -> Value {
        match self.data {
            Data::Scalar(value) => value,
            Data::Repeat(byte) => repeated(byte, self.end - self.start),
            Data::Bytes(bytes) => {
                let value = bytes.iter().rfold(0, |high: u128, &byte| high << 8 | u128::from(byte));
                Term::constant(bytes.len() as u32 * 8, value).into()
            }
        }
    }
}

pub(super) fn repeated(byte: Value, len: u64) -> Value {
    (1..len).fold(byte, |low, _| byte.concat(low))
}

/// Copies of a known length up to this are done a word at a time, even at unknown offsets.
const LONGEST_WORDWISE_COPY: u64 = 256;

#[derive(Clone, Default)]
pub struct Contents {
    /// In order, and without overlaps.
    pub(super) cells: Vec<Cell>,
    /// What lies between the cells. Without it, that is uninitialised.
    pub(super) below: Option<Rc<Layer>>,
}

impl Contents {
    pub fn uninitialised() -> Self {
        Self::default()
    }

    pub fn zeroed() -> Self {
        let zeros = Cell { start: 0, end: u64::MAX, data: Data::Repeat(Term::zero(8).into()) };
        Self { cells: vec![zeros], below: None }
    }

    /// The indices of the cells that overlap a span.
    pub(super) fn overlapping(&self, span: &Range<u64>) -> Range<usize> {
        let first = self.cells.partition_point(|cell| cell.end <= span.start);
        first..first + self.cells[first..].partition_point(|cell| cell.start < span.end)
    }

    pub(super) fn read_below(&self, offset: Term, len: u64) -> Value {
        match &self.below {
            Some(layer) => layer.read(offset, len),
            None => Value::undefined(len as u32 * 8),
        }
    }

    #[inline]
    pub fn read_at(&self, start: u64, len: u64) -> Value {
        let span = start..start.saturating_add(len);
        let cells = &self.cells[self.overlapping(&span)];
        if let [Cell { start, end, data: Data::Scalar(value) }] = *cells
            && (start..end) == span
        {
            return value;
        }
        let (mut low, mut at): (Option<Value>, u64) = (None, start);
        let mut append = |part: Value| low = Some(low.map_or(part, |low| part.concat(low)));
        for cell in cells.iter().map(|cell| cell.clipped(&span)) {
            if at < cell.start {
                append(self.read_below(Term::word(at), cell.start - at));
            }
            append(cell.value());
            at = cell.end;
        }
        if at - start < len {
            append(self.read_below(Term::word(at), len - (at - start)));
        }
        low.expect("a read is of at least one byte")
    }

    /// Makes `cells` all that there is in a span.
    fn replace(&mut self, span: Range<u64>, cells: impl IntoIterator<Item = Cell>) {
        let old = self.overlapping(&span);
        let (first, last) = (self.cells[old.clone()].first(), self.cells[old.clone()].last());
        let before =
            first.filter(|cell| cell.start < span.start).map(|cell| cell.clipped(&(0..span.start)));
        let after =
            last.filter(|cell| cell.end > span.end).map(|cell| cell.clipped(&(span.end..u64::MAX)));
        self.cells.splice(old, before.into_iter().chain(cells).chain(after));
    }

    #[inline]
    pub fn write_at(&mut self, start: u64, value: Value) {
        let cell = Cell::scalar(start, value);
        let at = self.cells.partition_point(|old| old.end <= start);
        match self.cells.get_mut(at) {
            None => self.cells.push(cell),
            Some(old) if (old.start, old.end) == (start, cell.end) => *old = cell,
            Some(_) => self.replace(start..cell.end, [cell]),
        }
    }

    pub fn write_bytes(&mut self, start: u64, bytes: &'static [u8]) {
        self.write_run(start, bytes.len() as u64, Data::Bytes(bytes));
    }

    fn write_run(&mut self, start: u64, len: u64, data: Data) {
        if len > 0 {
            self.replace(start..start + len, [Cell { start, end: start + len, data }]);
        }
    }

    /// All but the bytes that are uninitialised, or have had an unknown stored in them since they
    /// were `first`. If `constants_vary`, any stored value will do.
    pub fn fixed_parts(&self, first: &Self, size: u64, constants_vary: bool) -> Vec<Range<u64>> {
        let is_open = |cell: &Cell| match cell.data {
            Data::Scalar(value) | Data::Repeat(value)
                if value.is_garbage() || value.bits.index().is_some() =>
            {
                true
            }
            Data::Scalar(value) => {
                let original = &first.cells[first.overlapping(&(cell.start..cell.end))];
                let is_original = matches!(original, [Cell { data: Data::Scalar(_), .. }])
                    && first.read_at(cell.start, cell.end - cell.start) == value;
                !is_original && (constants_vary || super::is_pointer(value))
            }
            _ => false,
        };
        let (mut parts, mut end) = (Vec::new(), 0);
        for cell in &self.cells {
            parts.extend(self.below.is_some().then_some(end..cell.start));
            parts.extend((!is_open(cell)).then_some(cell.start..cell.end));
            end = cell.end;
        }
        parts.extend(self.below.is_some().then_some(end..size));
        parts.retain(|part| !part.is_empty());
        parts
    }

    pub(super) fn cover(&mut self, change: Change) {
        let layer = Layer::new(change, std::mem::take(self));
        self.below = Some(Rc::new(layer));
    }

    pub fn fill(&mut self, offset: Term, byte: Value, len: Term) {
        match (offset.as_u64(), len.as_u64()) {
            (Some(start), Some(len)) => self.write_run(start, len, Data::Repeat(byte)),
            _ => self.cover(Change::Fill { offset, len, byte }),
        }
    }

    /// The cells of a span, moved to start at `to`, if they are all there is to it.
    fn moved_cells(&self, span: Range<u64>, to: u64) -> Option<Vec<Cell>> {
        let moved = |cell: &Cell| {
            let Cell { start, end, data } = cell.clipped(&span);
            Cell { start: start - span.start + to, end: end - span.start + to, data }
        };
        let cells: Vec<Cell> = self.cells[self.overlapping(&span)].iter().map(moved).collect();
        let covered = || cells.iter().map(|cell| cell.end - cell.start).sum::<u64>();
        (self.below.is_none() || covered() == span.end - span.start).then_some(cells)
    }

    /// The first half of a copy. It borrows nothing, since the target may be the same object.
    pub fn excerpt(&self, from: Term, to: Term, len: Term, facts: &crate::facts::Facts) -> Excerpt {
        if let (Some(from), Some(to), Some(len)) = (from.as_u64(), to.as_u64(), len.as_u64())
            && let Some(cells) = self.moved_cells(from..from + len, to)
        {
            return Excerpt(Copied::Cells(to..to + len, cells));
        }
        let Some(len) = len.as_u64().filter(|&len| len <= LONGEST_WORDWISE_COPY) else {
            return Excerpt(Copied::Lazy(Change::Copy {
                offset: to,
                len,
                source: self.clone(),
                from,
            }));
        };
        let unknown_alignment = [from, to].iter().map(|at| at.range().zeros.trailing_ones()).min();
        let size = 1 << unknown_alignment.unwrap_or(0).min(len.trailing_zeros()).min(3);
        let word =
            |at: u64| (to.add(Term::word(at)), self.read(from.add(Term::word(at)), size, facts));
        Excerpt(Copied::Words((0..len).step_by(size as usize).map(word).collect()))
    }

    pub fn paste(&mut self, excerpt: Excerpt, facts: &crate::facts::Facts) {
        match excerpt.0 {
            Copied::Cells(span, cells) if self.below.is_none() => self.replace(span, cells),
            Copied::Cells(span, cells) => {
                self.write_run(
                    span.start,
                    span.end - span.start,
                    Data::Repeat(Value::undefined(8)),
                );
                cells.into_iter().for_each(|cell| self.replace(cell.start..cell.end, [cell]));
            }
            Copied::Words(words) => {
                words.into_iter().for_each(|(at, word)| self.write(at, word, facts))
            }
            Copied::Lazy(change) => self.cover(change),
        }
    }
}

pub struct Excerpt(Copied);

enum Copied {
    Cells(Range<u64>, Vec<Cell>),
    Words(Vec<(Term, Value)>),
    Lazy(Change),
}
