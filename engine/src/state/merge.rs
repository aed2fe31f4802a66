//! Which states at one point to merge, and how.
//!
//! Merging makes values symbolic. That is cheap for data, but a constant that steers control or
//! indexes memory is worth keeping. So unless merging is eager, states stay apart while they differ
//! in a pointer, and while they differ in a constant and are few.

use std::cmp::Reverse;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHasher;

use super::{Frame, Group, State};
use crate::facts::Facts;
use crate::ir::Register;
use crate::memory::is_pointer;
use crate::strategy::Merging;
use crate::term::WORD;
use crate::value::Value;

/// For each frame from the outermost, the registers that may still be read.
pub type LiveRegisters = [Vec<Register>];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Difference {
    Data,
    /// Two constants narrower than a word: flags, tags, small counters.
    SmallConstants,
    /// Two constant words, which may well be lengths or indices.
    Words,
    /// Constants, along with something that only one side has: two variants of an enum. Their
    /// payloads overlap, and a mixture of them is hard on a solver.
    Variants,
    /// Two places in one object.
    Offsets,
    Pointers,
}

/// Each kind of difference is merged away once more than this many states would be left.
const TOLERANCES: [(Difference, usize); 4] = [
    (Difference::Data, 1),
    (Difference::SmallConstants, 8),
    (Difference::Words, 40),
    (Difference::Variants, 56),
];

/// Each choice under a product multiplies a solver's work, so such states stay apart for longer.
const NONLINEAR_TOLERANCE: usize = 32;

impl Difference {
    fn between((a, ours): (Value, &Facts), (b, theirs): (Value, &Facts)) -> Self {
        if a.is_garbage() || b.is_garbage() || a.bits == b.bits {
            return Self::Data;
        } else if is_pointer(a) || is_pointer(b) {
            let [left, right] =
                [a, b].map(|value| value.bits.as_pointer().map(|(object, _)| object));
            return if left.is_some() && left == right { Self::Offsets } else { Self::Pointers };
        }
        // A constant that the other side cannot have is likely an enum's tag in a niche.
        let stands_out = match (a.bits.as_constant(), b.bits.as_constant()) {
            (Some(_), Some(_)) if a.width() == WORD => return Self::Words,
            (Some(constant), _) => !theirs.range(b.bits).contains(constant),
            (_, Some(constant)) => !ours.range(a.bits).contains(constant),
            _ => false,
        };
        if stands_out && common_value((a, ours), (b, theirs)).is_none() {
            Self::SmallConstants
        } else {
            Self::Data
        }
    }
}

/// One of two values, if the other path has fixed it to the constant that it has in its place.
fn common_value((a, ours): (Value, &Facts), (b, theirs): (Value, &Facts)) -> Option<Value> {
    let serves = |open: Value, fixed: Value, facts: &Facts| {
        let is_same = fixed.bits.is_constant()
            && open.undefined == fixed.undefined
            && facts.refine(open.bits) == fixed.bits;
        is_same.then_some(open)
    };
    serves(a, b, theirs).or_else(|| serves(b, a, ours))
}

pub fn merge_similar(group: &mut Group, live: &LiveRegisters, merging: Merging) {
    let mut shaped: Vec<(u64, Box<State>)> =
        group.drain(..).map(|state| (state.shape(live, merging), state)).collect();
    shaped.sort_by_key(|(shape, _)| *shape);
    let mut shaped = shaped.into_iter().peekable();
    while let Some((shape, first)) = shaped.next() {
        let mut alike = Group::from_iter([first]);
        alike.extend(
            std::iter::from_fn(|| shaped.next_if(|next| next.0 == shape)).map(|next| next.1),
        );
        let is_nonlinear = alike.iter().any(|state| state.path.theories().nonlinear);
        let offsets = (merging == Merging::Eager).then_some((Difference::Offsets, 1));
        for (tolerated, most) in TOLERANCES.into_iter().chain(offsets) {
            let is_spared = is_nonlinear && tolerated > Difference::Data;
            let most = if merging == Merging::Eager { 1 } else { most };
            if alike.len() > if is_spared { most.max(NONLINEAR_TOLERANCE) } else { most } {
                merge_within(&mut alike, live, tolerated);
            }
        }
        group.extend(alike);
    }
}

/// The states that forked last merge first, so that their conditions cancel.
fn merge_within(states: &mut Group, live: &LiveRegisters, tolerated: Difference) {
    let mut classes: Vec<Group> = Vec::new();
    for state in states.drain(..) {
        match classes.iter_mut().find(|class| class[0].can_merge(&state, live, tolerated)) {
            Some(class) => class.push(state),
            None => classes.push(Group::from_iter([state])),
        }
    }
    for mut class in classes {
        while let Some(deepest) = (0..class.len()).max_by_key(|&at| class[at].path.len()) {
            let mut state = class.swap_remove(deepest);
            let mut partners: Vec<usize> = (0..class.len()).collect();
            partners.sort_by_cached_key(|&at| Reverse(state.path.shared_len(&class[at].path)));
            match partners.into_iter().find(|&at| state.can_merge(&class[at], live, tolerated)) {
                Some(at) => {
                    state.absorb(&class[at], live);
                    class[at] = state;
                }
                None => states.push(state),
            }
        }
    }
}

impl State {
    fn frames(&self) -> impl DoubleEndedIterator<Item = &Frame> {
        self.callers.iter().map(|frame| &**frame).chain([&self.frame])
    }

    /// How far into their objects its pointers are, in all.
    pub fn progress(&self, live: &LiveRegisters) -> i64 {
        let registers = self.frames().zip(live).flat_map(|(frame, live)| {
            live.iter().map(|register| frame.registers[register.0 as usize])
        });
        let offsets =
            registers.filter_map(|value| value.bits.as_fixed_pointer()).map(|(_, offset)| offset);
        offsets.sum::<i64>() + self.memory.progress()
    }

    /// States that can merge have the same shape.
    fn shape(&self, live: &LiveRegisters, merging: Merging) -> u64 {
        let mut hasher = FxHasher::default();
        if merging == Merging::Eager {
            self.memory.ids().for_each(|id| id.hash(&mut hasher));
            return hasher.finish();
        }
        self.memory.hash_shape(&mut hasher);
        for (frame, registers) in self.frames().zip(live) {
            for register in registers {
                let value = frame.registers[register.0 as usize];
                if is_pointer(value) {
                    (register, value.bits).hash(&mut hasher);
                }
            }
        }
        hasher.finish()
    }

    fn can_merge(&self, other: &Self, live: &LiveRegisters, tolerated: Difference) -> bool {
        let (mut worst, mut is_lopsided) = (Difference::Data, false);
        let mut accept = |a: Value, b: Value| {
            is_lopsided |= a.is_garbage() != b.is_garbage();
            worst = worst.max(Difference::between((a, &self.facts), (b, &other.facts)));
            if is_lopsided && worst > Difference::Data {
                worst = worst.max(Difference::Variants);
            }
            a.width() == b.width() && worst <= tolerated
        };
        let mut frames = self.frames().rev().zip(other.frames().rev()).zip(live.iter().rev());
        frames.all(|((ours, theirs), registers)| {
            std::ptr::eq(ours, theirs)
                || registers.iter().all(|register| {
                    let [a, b] = [ours, theirs].map(|frame| frame.registers[register.0 as usize]);
                    a == b || accept(a, b)
                })
        }) && self.setup == other.setup
            && self.memory.can_merge(&other.memory, tolerated > Difference::Data, &mut accept)
    }

    fn absorb(&mut self, other: &Self, live: &LiveRegisters) {
        let (path, condition) = self.path.merge(&other.path);
        let mut facts = self.facts.join(&other.facts);
        let mut choose = |a: Value, b: Value| {
            let chosen = common_value((a, &self.facts), (b, &other.facts))
                .unwrap_or_else(|| Value::choice(condition, a, b));
            if chosen.bits.index().is_some() && a.bits != b.bits {
                let ranges = [(a, &self.facts), (b, &other.facts)].map(|(side, facts)| {
                    facts.range(if side.is_garbage() { chosen.bits } else { side.bits })
                });
                facts.record(chosen.bits, ranges[0].join(&ranges[1]));
            }
            chosen
        };
        self.memory.merge(&other.memory, condition, &mut choose);
        for ((ours, theirs), registers) in self.callers.iter_mut().zip(&other.callers).zip(live) {
            if !Rc::ptr_eq(ours, theirs) {
                Rc::make_mut(ours).absorb(theirs, registers, &mut choose);
            }
        }
        self.frame.absorb(&other.frame, &live[live.len() - 1], &mut choose);
        self.draws.merge(&other.draws, condition);
        self.tally.merge(&other.tally);
        if !Rc::ptr_eq(&self.allocations, &other.allocations) {
            for (&site, &count) in other.allocations.iter() {
                let ours = Rc::make_mut(&mut self.allocations).entry(site).or_default();
                *ours = count.max(*ours);
            }
        }
        if !self.example.takes_path {
            self.example = other.example.clone();
        }
        (self.path, self.facts) = (path, facts);
    }
}

impl Frame {
    fn absorb(
        &mut self,
        other: &Self,
        live: &[Register],
        choose: &mut impl FnMut(Value, Value) -> Value,
    ) {
        for register in live.iter().map(|register| register.0 as usize) {
            if self.registers[register] != other.registers[register] {
                self.registers[register] =
                    choose(self.registers[register], other.registers[register]);
            }
        }
        let rounds = self.loops.iter_mut().chain([&mut self.recursion]);
        for (ours, theirs) in rounds.zip(other.loops.iter().chain([&other.recursion])) {
            ours.absorb(theirs);
        }
    }
}
