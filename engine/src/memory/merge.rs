//! Comparing and merging the memories of two paths.

use std::hash::{Hash, Hasher};
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use rustc_hash::FxHasher;

use super::contents::{Cell, Contents, Data};
use super::layer::Change;
use super::{Memory, Object};
use crate::term::Term;
use crate::value::Value;

/// Runs of bytes that differ and are longer than this are merged when they are read.
const LONGEST_EAGER_RUN: u64 = 1024;

impl Contents {
    fn has_same_history(&self, other: &Self) -> bool {
        match (&self.below, &other.below) {
            (Some(ours), Some(theirs)) => Rc::ptr_eq(ours, theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }

    /// The spans in which the cells differ, cut at every edge of a cell on either side.
    fn differing_spans(
        &self,
        other: &Self,
        mut visit: impl FnMut(Range<u64>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (mut ours, mut theirs, mut at) = (&self.cells[..], &other.cells[..], 0);
        loop {
            while let ([a, rest @ ..], [b, others @ ..]) = (ours, theirs)
                && a == b
            {
                (ours, theirs, at) = (rest, others, a.end);
            }
            let heads = || ours.first().into_iter().chain(theirs.first());
            let Some(start) = heads().map(|cell| cell.start.max(at)).min() else {
                return ControlFlow::Continue(());
            };
            at = heads()
                .map(|cell| if cell.start > start { cell.start } else { cell.end })
                .min()
                .unwrap_or(start);
            let run = |cells: &[Cell]| {
                let head = cells
                    .first()
                    .filter(|cell| cell.start <= start && !matches!(cell.data, Data::Scalar(_)));
                head.map(|cell| cell.clipped(&(start..at)))
            };
            if run(ours).is_none() || run(ours) != run(theirs) {
                visit(start..at)?;
            }
            for cells in [&mut ours, &mut theirs] {
                if cells.first().is_some_and(|cell| cell.end <= at) {
                    *cells = &cells[1..];
                }
            }
        }
    }

    /// Visits the values that differ. Breaks if `visit` does, or if they are too many to list.
    fn differences(
        &self,
        other: &Self,
        visit: &mut impl FnMut(u64, Value, Value) -> bool,
    ) -> ControlFlow<()> {
        self.differing_spans(other, |span| {
            let len = span.end - span.start;
            let step = if len <= 16 { len } else { 1 };
            let mut pairs = span
                .step_by(step as usize)
                .map(|at| (at, self.read_at(at, step), other.read_at(at, step)));
            match len <= LONGEST_EAGER_RUN && pairs.all(|(at, a, b)| a == b || visit(at, a, b)) {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            }
        })
    }

    fn merged(
        &self,
        other: &Self,
        condition: Term,
        choose: &mut impl FnMut(Value, Value) -> Value,
    ) -> Self {
        let mut merged = other.clone();
        let mut write = |at: u64, ours: Value, theirs: Value| {
            merged.write_at(at, choose(ours, theirs));
            true
        };
        if !self.has_same_history(other) || self.differences(other, &mut write).is_break() {
            merged = other.clone();
            merged.cover(Change::Alternative { condition, contents: self.clone() });
        }
        merged
    }
}

/// Whether a value says which object or function is meant.
pub fn is_pointer(value: Value) -> bool {
    value.width() == crate::term::WORD
        && (value.bits.as_pointer().is_some() || value.bits.chooses_pointer())
}

impl Object {
    fn shape(&self) -> u64 {
        *self.shape.get_or_init(|| {
            let mut hasher = FxHasher::default();
            self.size.hash(&mut hasher);
            for cell in &self.contents.cells {
                if let Data::Scalar(value) = cell.data
                    && is_pointer(value)
                {
                    (cell.start, value.bits).hash(&mut hasher);
                }
            }
            hasher.finish()
        })
    }
}

impl Memory {
    /// Memories that hash differently hold different objects or pointers.
    pub fn hash_shape(&self, hasher: &mut impl Hasher) {
        self.objects().for_each(|(id, object)| (id, object.shape()).hash(hasher));
    }

    /// The sum of the known offsets of the pointers on the stack.
    pub fn progress(&self) -> i64 {
        let offset = |cell: &Cell| match cell.data {
            Data::Scalar(value) => value.bits.as_fixed_pointer().map(|(_, offset)| offset),
            _ => None,
        };
        self.stack.iter().flat_map(|(_, object)| &object.contents.cells).filter_map(offset).sum()
    }

    /// Whether both hold the same objects, and `accept` allows each pair of values that differ.
    /// Objects that cannot be compared value by value are allowed only if `blindly`.
    pub fn can_merge(
        &self,
        other: &Self,
        blindly: bool,
        accept: &mut impl FnMut(Value, Value) -> bool,
    ) -> bool {
        self.stack.len() == other.stack.len()
            && self.lasting.len() == other.lasting.len()
            && self.objects().zip(other.objects()).all(|((a, ours), (b, theirs))| {
                if a != b || Rc::ptr_eq(ours, theirs) {
                    return a == b;
                }
                let mut is_refused = false;
                let listed = ours.contents.differences(&theirs.contents, &mut |_, x, y| {
                    is_refused = !accept(x, y);
                    !is_refused
                });
                let is_plain =
                    listed.is_continue() && ours.contents.has_same_history(&theirs.contents);
                ours.size == theirs.size && !is_refused && (is_plain || blindly)
            })
    }

    /// This memory where `condition` holds, else the other. They must hold the same objects.
    pub fn merge(
        &mut self,
        other: &Self,
        condition: Term,
        choose: &mut impl FnMut(Value, Value) -> Value,
    ) {
        for ((_, ours), (_, theirs)) in
            self.stack.iter_mut().chain(&mut self.lasting).zip(other.objects())
        {
            if !Rc::ptr_eq(ours, theirs) {
                *ours = Rc::new(Object::new(
                    ours.size,
                    ours.contents.merged(&theirs.contents, condition, choose),
                ));
            }
        }
    }
}
