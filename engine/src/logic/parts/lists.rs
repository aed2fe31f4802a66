//! Lists whose items a loop changes, and vectors that it grows.

use std::rc::Rc;

use super::{Place, Slot, split};
use crate::Premise;
use crate::exec::Executor;
use crate::logic::meanings::LARGEST_LIST;
use crate::logic::{Described, Items, Meaning};
use crate::memory::{Array, Contents, Object};
use crate::state::State;
use crate::term::{ObjectId, Region, Term, WORD};
use crate::value::Value;

/// Three words that own an object: its capacity, its address or else its alignment, and its length.
/// Each arrival is checked to be so, whether or not it is a `Vec`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Vector {
    pub header: ObjectId,
    pub start: u64,
    pub item_size: u64,
    pub align: u64,
    pub may_be_unallocated: bool,
}

/// All of an object, whose first items are initialised and whose others are taken not to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct List {
    pub object: ObjectId,
    pub item_size: u64,
    pub count: Count,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    Fixed(Term),
    /// As many as this word says, which the loop changes.
    At(Place),
}

impl Vector {
    fn words(self) -> [Place; 3] {
        [0, 8, 16].map(|at| Place::Cell { object: self.header, start: self.start + at, len: 8 })
    }

    /// The vector whose address is at this place, if the state's object there fits its capacity.
    pub fn around(place: Place, state: &State) -> Option<Self> {
        let Place::Cell { object: header, start, len: 8 } = place else { return None };
        let (id, 0) = place
            .read(state)?
            .bits
            .as_fixed_pointer()
            .filter(|(id, _)| id.region() == Region::Heap)?
        else {
            return None;
        };
        let start = start.checked_sub(8).filter(|start| {
            state.memory.get(header).and_then(|object| object.size.as_u64()) >= Some(start + 24)
        })?;
        let vector =
            Self { header, start, item_size: 1, align: id.align(), may_be_unallocated: false };
        let (capacity, size) = (vector.words()[0].read(state)?.bits, state.memory.get(id)?.size);
        let fits = |item_size: &u64| {
            state.facts.refine(capacity.mul(Term::word(*item_size))) == state.facts.refine(size)
        };
        Some(Self { item_size: [1, 2, 4, 8, 16].into_iter().find(fits)?, ..vector })
    }

    /// Whether it has no object, and the object that it has otherwise.
    pub fn target(self, state: &State) -> Option<(Term, Option<ObjectId>)> {
        match split(state, self.words()[1].read(state)?.bits, self.align)? {
            (is_unallocated, None) => Some((is_unallocated, None)),
            (is_unallocated, Some((id, offset))) => (offset.is_zero()
                && id.region_and_align() == (Region::Heap, self.align))
                .then_some((is_unallocated, Some(id))),
        }
    }

    pub(super) fn generalise(
        self,
        executor: &mut Executor<'_>,
        state: &mut State,
        before: Option<Term>,
    ) -> Slot {
        executor.premises.insert(Premise::ListsFit);
        let logic = executor.logic();
        let capacity = logic.introduce(state, WORD, Meaning::Number { is_signed: Some(false) });
        let length = logic.introduce(state, WORD, Meaning::Length);
        let (array, id, item_size) = (
            Array::new(self.item_size, false),
            ObjectId::new(Region::Heap, self.align),
            Term::word(self.item_size),
        );
        let sequence = logic.introduce_array(state, array.clone(), length, None);
        logic.inherit(id, sequence, before);
        logic.spare_names.insert(capacity, "capacity".to_owned());
        logic.sequences.insert(self.header, sequence);
        let contents = Contents::partly_unknown(array, length.mul(item_size));
        state.memory.insert_lasting(id, Object::new(capacity.mul(item_size), contents).into());
        let is_unallocated = capacity.nonzero().not();
        let address = if self.may_be_unallocated {
            is_unallocated.ite(Term::word(self.align), Term::address(id))
        } else {
            Term::address(id)
        };
        self.words()
            .into_iter()
            .zip([capacity, address, length])
            .for_each(|(place, word)| place.write(state, word.into()));
        let fits =
            capacity.ule(Term::word(LARGEST_LIST / self.item_size)).and(length.ule(capacity));
        let requirement =
            if self.may_be_unallocated { fits } else { fits.and(is_unallocated.not()) };
        Slot {
            owned: Some(id),
            requirement,
            variables: vec![capacity, sequence],
            ..Slot::default()
        }
    }

    pub(super) fn read(self, state: &State) -> Option<Slot> {
        let words: Vec<Value> =
            self.words().into_iter().map(|place| place.read(state)).collect::<Option<_>>()?;
        let (capacity, length) = (words[0].bits, words[2].bits);
        let (is_unallocated, owned) = self
            .target(state)
            .filter(|(is_so, _)| self.may_be_unallocated || *is_so == Term::FALSE)?;
        let mut requirements = vec![length.ule(capacity), is_unallocated.xor(capacity.nonzero())];
        requirements.extend(words.iter().map(|word| word.undefined.nonzero().not()));
        let items = match owned {
            None => Items::none(self.item_size),
            Some(id) => {
                let object = state.memory.get(id)?;
                let (items, is_undefined) =
                    Items::read(state, &object.contents, Term::word(0), length, self.item_size);
                requirements.extend([
                    is_undefined.not(),
                    object.size.equals(capacity.mul(Term::word(self.item_size))),
                ]);
                items
            }
        };
        let values = [Described::Bits(capacity), Described::Items(items)].map(Rc::new).into();
        Some(Slot { owned, requirement: Term::all(requirements), values, ..Slot::default() })
    }
}

impl List {
    /// How many items it has, and the condition that they fit.
    fn count(self, state: &State) -> Option<(Term, Term)> {
        let Value { bits: count, undefined } = match self.count {
            Count::Fixed(count) => count.into(),
            Count::At(place) => place.read(state)?,
        };
        let (most, bytes) =
            (Term::word(i64::MAX as u64 / self.item_size), count.mul(Term::word(self.item_size)));
        Some((
            count,
            count
                .ule(most)
                .and(undefined.nonzero().not())
                .and(bytes.ule(state.memory.get(self.object)?.size)),
        ))
    }

    pub(super) fn generalise(self, executor: &mut Executor<'_>, state: &mut State) -> Slot {
        let ((count, requirement), array, logic) = (
            self.count(state).expect("it is live"),
            Array::new(self.item_size, false),
            executor.logic(),
        );
        let (sequence, bytes) = (
            logic.introduce_array(state, array.clone(), count, None),
            count.mul(Term::word(self.item_size)),
        );
        logic.inherit(self.object, sequence, logic.sequences.get(&self.object).copied());
        let is_full = state.memory.get(self.object).is_some_and(|object| object.size == bytes);
        *state.memory.contents_mut(self.object).expect("it is live") =
            if is_full { Contents::unknown(array) } else { Contents::partly_unknown(array, bytes) };
        Slot { requirement, variables: vec![sequence], ..Slot::default() }
    }

    pub(super) fn read(self, state: &State) -> Option<Slot> {
        let ((count, fits), object) = (self.count(state)?, state.memory.get(self.object)?);
        let (items, is_undefined) =
            Items::read(state, &object.contents, Term::word(0), count, self.item_size);
        Some(Slot {
            requirement: fits.and(is_undefined.not()),
            values: vec![Described::Items(items).into()],
            ..Slot::default()
        })
    }
}
