//! All that the rounds of a loop change. A state fits the shape if it differs from the one in which the
//! loop was entered only in the shape's parts, so nothing is taken on trust of what a loop writes.
//!
//! Objects that a round makes and no part points to are out of reach, and are left out.

use std::rc::Rc;

use super::parts::{Count, Form, List, Part, Place, Scalar, Slot, Vector};
use super::{Meaning, Meanings};
use crate::exec::Executor;
use crate::ir::Register;
use crate::state::State;
use crate::term::{Binary, Node, ObjectId, Region, Term, WORD};

/// An object with more changing bytes is taken as a whole.
const MOST_CELL_BYTES: u64 = 128;
const WIDEST_CELL: u64 = 16;

pub(super) struct Shape {
    pub live: Vec<Register>,
    pub parts: Vec<Part>,
    /// Objects that some round frees. Without them, each use fails.
    gone: Vec<ObjectId>,
}

fn whole_count(size: Term, item_size: u64) -> Term {
    match size.node() {
        Node::Binary(Binary::Mul, count, each) if each == Term::word(item_size) => count,
        _ => size.lshr(item_size.ilog2()),
    }
}

impl Shape {
    pub fn new(live: &[Register]) -> Self {
        Self { live: live.to_vec(), parts: Vec::new(), gone: Vec::new() }
    }

    /// Any state that fits, and its slots.
    pub fn generalise(
        &self,
        executor: &mut Executor<'_>,
        entry: &State,
    ) -> (Box<State>, Vec<Slot>) {
        let mut state = Box::new(entry.clone());
        self.gone.iter().for_each(|&id| state.memory.remove(id));
        // A list may be counted by one of the others.
        let mut order = Vec::from_iter(0..self.parts.len());
        order.sort_by_key(|&at| matches!(self.parts[at], Part::List(_)));
        let mut slots = Vec::from_iter(
            order
                .into_iter()
                .map(|at| (at, self.parts[at].generalise(executor, entry, &mut state))),
        );
        slots.sort_by_key(|(at, _)| *at);
        (state, slots.into_iter().map(|(_, slot)| slot).collect())
    }

    /// Takes the next word that the loop changes for the count of a list that is not all initialised.
    /// False if there is none.
    pub fn recount(&mut self, at: usize, entry: &State) -> bool {
        let Part::List(list) = self.parts[at] else { return false };
        let words = self.parts.iter().filter_map(|part| match part {
            Part::Scalar(Scalar { place, form: Form::Number, .. })
                if place.read(entry)?.width() == WORD =>
            {
                Some(Count::At(*place))
            }
            _ => None,
        });
        let counts = Vec::from_iter(words);
        let next = counts
            .get(counts.iter().position(|count| *count == list.count).map_or(0, |last| last + 1));
        next.inspect(|&&count| self.parts[at] = Part::List(List { count, ..list })).is_some()
    }

    /// None unless each part fits, and no two own one object. `general` is empty for the entry.
    pub fn read(&self, general: &[Slot], state: &State) -> Option<Vec<Slot>> {
        let slots: Vec<Slot> = self
            .parts
            .iter()
            .enumerate()
            .map(|(at, part)| part.read(general.get(at), state))
            .collect::<Option<_>>()?;
        let owned = Vec::from_iter(slots.iter().filter_map(|slot| slot.owned));
        (1..owned.len()).all(|at| !owned[..at].contains(&owned[at])).then_some(slots)
    }

    /// Takes a step towards fitting the entry, and a state at the end of a round from `general`.
    /// False if both fit already.
    pub fn widen(
        &mut self,
        executor: &mut Executor<'_>,
        entry: &mut State,
        (general, slots): (&State, &[Slot]),
        state: &State,
    ) -> Result<bool, &'static str> {
        if state.setup != general.setup {
            return Err("a loop that sets up stubs or contracts");
        }
        let before = (self.parts.clone(), self.gone.len());
        let written = state.memory.ids().filter(|&id| {
            matches!(id.region(), Region::Static | Region::Constant)
                && entry.memory.get(id).is_none()
        });
        if let Some(id) = Vec::from_iter(written).pop() {
            let initial = executor
                .image
                .initial(id)
                .and_then(Result::ok)
                .ok_or("a loop that writes a foreign static")?;
            entry.memory.insert_lasting(id, initial);
            return Ok(true);
        }
        for (at, slot) in slots.iter().enumerate() {
            self.widen_part(at, Some(slot), state)?;
        }
        for register in self.live.clone() {
            self.add_scalar(Place::Register(register), entry, general, state);
        }
        for id in general.memory.ids().filter(|&id| entry.memory.get(id).is_some()) {
            self.cover_object(id, entry, general, state, executor.logic());
        }
        self.find_vectors(entry, general, state);
        self.parts.retain(|part| part.extent().is_none_or(|(id, _)| !self.gone.contains(&id)));
        for at in 0..self.parts.len() {
            self.widen_part(at, None, entry)?;
        }
        let is_word = |place: Place| {
            self.parts
                .iter()
                .any(|part| matches!(part, Part::Scalar(scalar) if scalar.place == place))
        };
        if self.parts.iter().any(|part| matches!(part, Part::List(List { count: Count::At(place), .. }) if !is_word(*place))) {
            return Err("a loop whose state keeps changing its shape");
        }
        // What is read back of a vector must not also be there as an object of its own.
        let is_shared = |slot: Slot| {
            slot.owned.is_some_and(|id| entry.memory.get(id).is_some() && !self.gone.contains(&id))
        };
        let is_wider = before != (self.parts.clone(), self.gone.len());
        match is_wider
            || self.read(slots, state).is_some_and(|slots| !slots.into_iter().any(is_shared))
        {
            true => Ok(is_wider),
            false => Err("a loop that moves vectors about"),
        }
    }

    fn widen_part(
        &mut self,
        at: usize,
        general: Option<&Slot>,
        state: &State,
    ) -> Result<(), &'static str> {
        let part = &mut self.parts[at];
        if part.extent().is_some_and(|(id, _)| state.memory.get(id).is_none())
            || part.read(general, state).is_some()
        {
            return Ok(());
        }
        match part {
            Part::Scalar(scalar) => *scalar = scalar.widened(general, state),
            Part::Vector(vector) if !vector.may_be_unallocated => vector.may_be_unallocated = true,
            _ => return Err("a vector in an unusual state"),
        }
        Ok(())
    }

    fn add_scalar(&mut self, place: Place, entry: &State, general: &State, state: &State) {
        let is_known = self
            .parts
            .iter()
            .any(|part| matches!(part, Part::Scalar(scalar) if scalar.place == place));
        if let (false, Some(start), Some(value)) = (is_known, place.read(entry), place.read(state))
            && place.read(general) != Some(value)
        {
            self.parts.push(Part::Scalar(Scalar::new(place, entry, start, state, value)));
        }
    }

    fn cover_object(
        &mut self,
        id: ObjectId,
        entry: &State,
        general: &State,
        state: &State,
        logic: &Meanings,
    ) {
        let (Some(old), Some(new)) = (general.memory.get(id), state.memory.get(id)) else {
            return self.gone.push(id);
        };
        let covered = |shape: &Self| {
            Vec::from_iter(
                shape
                    .parts
                    .iter()
                    .filter_map(|part| part.extent())
                    .filter(|(own, _)| *own == id)
                    .map(|(_, span)| span),
            )
        };
        if Rc::ptr_eq(old, new) || covered(self).contains(&(0..u64::MAX)) {
            return;
        }
        let spans = new.contents.changes(&old.contents).filter(|spans| {
            old.size.is_constant()
                && spans.iter().all(|span| span.end - span.start <= MOST_CELL_BYTES)
                && spans.len() as u64 <= MOST_CELL_BYTES
        });
        let Some(spans) = spans else {
            let item_size = new.contents.grain().filter(|size| size.is_power_of_two()).unwrap_or(1);
            self.parts.retain(|part| part.extent().is_none_or(|(own, _)| own != id));
            // An input has room beyond its items.
            let variables = entry.draws.values();
            let given = logic.sequences.get(&id).and_then(|sequence| {
                match logic.meanings.get(sequence)? {
                    &Meaning::Sequence { length, .. } => {
                        variables.iter().any(|(_, variable)| *variable == length).then_some(length)
                    }
                    _ => None,
                }
            });
            let count = Count::Fixed(given.unwrap_or_else(|| whole_count(old.size, item_size)));
            return self.parts.push(Part::List(List { object: id, item_size, count }));
        };
        for mut span in spans {
            while !span.is_empty() {
                let taken = covered(self);
                if let Some(part) = taken.iter().find(|part| part.contains(&span.start)) {
                    span.start = part.end;
                    continue;
                }
                let next =
                    taken.iter().map(|part| part.start).filter(|&start| start > span.start).min();
                let room = span.end.min(next.unwrap_or(u64::MAX)) - span.start;
                let len = if room > WIDEST_CELL { 8 } else { room };
                self.add_scalar(
                    Place::Cell { object: id, start: span.start, len },
                    entry,
                    general,
                    state,
                );
                span.start += len;
            }
        }
    }

    /// A pointer that comes to a new object of the heap may be a growing vector's.
    fn find_vectors(&mut self, entry: &State, general: &State, state: &State) {
        let grown = |part: &Part| {
            match *part {
            Part::Scalar(Scalar { place, form, .. }) if form != Form::Integer => Vector::around(place, state)
                .filter(|vector| matches!(vector.target(state), Some((_, Some(id))) if general.memory.get(id).is_none())),
            _ => None,
        }
        };
        for vector in Vec::from_iter(self.parts.iter().filter_map(grown)) {
            let Some((_, first)) = vector.target(entry) else { continue };
            let (header, span) = Part::Vector(vector).extent().expect("it is in memory");
            self.parts.retain(|part| {
                part.extent().is_none_or(|(id, own)| {
                    id != header || own.end <= span.start || span.end <= own.start
                })
            });
            self.parts.push(Part::Vector(vector));
            self.gone.extend(first.filter(|id| !self.gone.contains(id)));
        }
    }
}
