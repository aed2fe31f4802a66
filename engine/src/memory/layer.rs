//! A change at an unknown offset or of an unknown length. It is resolved when it is read.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::array::Array;
use super::contents::{Contents, repeated};
use crate::facts::Facts;
use crate::term::Term;
use crate::value::Value;

pub(super) enum Change {
    Write {
        offset: Term,
        value: Value,
    },
    Fill {
        offset: Term,
        len: Term,
        byte: Value,
    },
    Copy {
        offset: Term,
        len: Term,
        source: Contents,
        from: Term,
    },
    /// All of it is unknown.
    Unknown(Rc<Array>),
    /// The contents on another path, which was merged into this one.
    Alternative {
        condition: Term,
        contents: Contents,
    },
}

pub(super) struct Layer {
    change: Change,
    before: Contents,
    /// Copies within one object would make reading exponential without this.
    reads: RefCell<FxHashMap<(Term, u64), Value>>,
}

pub(super) fn is_multiple(term: Term, of: u64) -> bool {
    term.range().zeros.trailing_ones() >= of.trailing_zeros()
}

impl Layer {
    pub fn new(change: Change, before: Contents) -> Self {
        Self { change, before, reads: RefCell::default() }
    }

    pub fn read(&self, at: Term, len: u64) -> Value {
        if let Some(&value) = self.reads.borrow().get(&(at, len)) {
            return value;
        }
        let value = self.read_whole(at, len).unwrap_or_else(|| {
            let half = len.next_power_of_two() / 2;
            self.read(at.add(Term::word(half)), len - half).concat(self.read(at, half))
        });
        self.reads.borrow_mut().insert((at, len), value);
        value
    }

    /// How many bytes it is read and written in at a time, as far as that shows.
    pub fn grain(&self) -> Option<u64> {
        match &self.change {
            Change::Write { value, .. } => Some((value.width() / 8).into()),
            Change::Unknown(array) => Some(array.item_size),
            Change::Copy { source, .. } => source.grain(),
            _ => None,
        }
        .or_else(|| self.before.grain())
    }

    /// None if the read might lie partly inside the change. One byte never does.
    fn read_whole(&self, at: Term, len: u64) -> Option<Value> {
        // Layers are shared between paths, so no path's facts apply.
        let facts = Facts::default();
        let (start, changed_len) = match &self.change {
            Change::Write { offset, value } => (*offset, Term::word((value.width() / 8).into())),
            Change::Fill { offset, len, .. } | Change::Copy { offset, len, .. } => (*offset, *len),
            Change::Unknown(array) => return array.read(at, len),
            Change::Alternative { condition, contents } => {
                let (yes, no) = (contents.read(at, len, &facts), self.before.read(at, len, &facts));
                return Some(Value::choice(*condition, yes, no));
            }
        };
        let distance = at.sub(start);
        if !(len.is_power_of_two() && is_multiple(distance, len) && is_multiple(changed_len, len)) {
            return None;
        }
        let is_inside = if changed_len == Term::word(len) {
            at.equals(start)
        } else {
            distance.ult(changed_len)
        };
        let unchanged = || self.before.read(at, len, &facts);
        let changed = match &self.change {
            _ if is_inside == Term::FALSE => return Some(unchanged()),
            Change::Write { value, .. } => {
                let part = |index: u64| value.extract(index as u32 * 8, len as u32 * 8);
                (len..u64::from(value.width() / 8)).step_by(len as usize).fold(
                    part(0),
                    |rest, index| {
                        Value::choice(distance.equals(Term::word(index)), part(index), rest)
                    },
                )
            }
            Change::Fill { byte, .. } => repeated(*byte, len),
            Change::Copy { source, from, .. } => source.read(from.add(distance), len, &facts),
            Change::Unknown(_) | Change::Alternative { .. } => unreachable!("handled above"),
        };
        Some(if is_inside == Term::TRUE {
            changed
        } else {
            Value::choice(is_inside, changed, unchanged())
        })
    }
}
