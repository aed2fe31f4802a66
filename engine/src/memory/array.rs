//! Any number of unknown items. Each that is read is a variable of its own, so a solver here may take
//! two reads of one item for different ones. That only keeps paths which the prover rules out.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::contents::{Cell, Contents, Data};
use super::layer::{Change, is_multiple};
use crate::term::{Binary, Term};
use crate::value::Value;

pub struct Array {
    /// A power of two.
    pub item_size: u64,
    pub holds_bools: bool,
    /// By their offsets.
    pub items: RefCell<FxHashMap<Term, Term>>,
}

impl Array {
    pub fn new(item_size: u64, holds_bools: bool) -> Rc<Self> {
        Rc::new(Self { item_size, holds_bools, items: RefCell::default() })
    }

    pub fn item(&self, offset: Term) -> Term {
        let width = self.item_size as u32 * 8;
        let new = || Term::variable(if self.holds_bools { 1 } else { width }, false);
        self.items.borrow_mut().entry(offset).or_insert_with(new).zext(width)
    }

    /// None if it may span two items.
    pub(super) fn read(&self, at: Term, len: u64) -> Option<Value> {
        if len > self.item_size || !len.is_power_of_two() || !is_multiple(at, len) {
            return None;
        } else if len == self.item_size {
            return Some(self.item(at).into());
        }
        let within = at.and(Term::word(self.item_size - 1));
        let item = self.item(at.sub(within));
        Some(
            item.binary(Binary::LShr, within.shl(3).resize(item.width()))
                .extract(0, len as u32 * 8)
                .into(),
        )
    }
}

impl Contents {
    pub fn unknown(array: Rc<Array>) -> Self {
        let mut contents = Self::default();
        contents.cover(Change::Unknown(array));
        contents
    }

    /// The first `len` bytes are the array's, and the rest are uninitialised.
    pub fn partly_unknown(array: Rc<Array>, len: Term) -> Self {
        let (mut contents, start) = (Self::default(), Term::word(0));
        contents.cover(Change::Copy {
            offset: start,
            len,
            source: Self::unknown(array),
            from: start,
        });
        contents
    }

    pub fn is_blank(&self) -> bool {
        self.cells.is_empty() && self.below.is_none()
    }

    pub fn grain(&self) -> Option<u64> {
        let scalar =
            |cell: &Cell| matches!(cell.data, Data::Scalar(_)).then_some(cell.end - cell.start);
        self.below
            .as_ref()
            .and_then(|layer| layer.grain())
            .or_else(|| self.cells.iter().find_map(scalar))
    }

    /// The spans outside which the two are the same. None if they differ at unknown offsets.
    pub fn changes(&self, other: &Self) -> Option<Vec<Range<u64>>> {
        let only_in = |ours: &Self, theirs: &Self| {
            let is_shared = |cell: &&Cell| {
                theirs.cells[theirs.overlapping(&(cell.start..cell.end))].contains(cell)
            };
            Vec::from_iter(
                ours.cells.iter().filter(|cell| !is_shared(cell)).map(|cell| cell.start..cell.end),
            )
        };
        let [ours, theirs] = [self, other].map(|contents| contents.below.as_ref().map(Rc::as_ptr));
        (ours == theirs).then(|| [only_in(self, other), only_in(other, self)].concat())
    }

    pub fn scalars(&self) -> impl Iterator<Item = Value> {
        self.cells
            .iter()
            .filter_map(|cell| if let Data::Scalar(value) = cell.data { Some(value) } else { None })
    }
}
