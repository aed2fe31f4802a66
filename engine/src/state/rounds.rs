//! Which rounds of a loop or a recursion count towards the bound.

use std::rc::Rc;

use super::State;
use super::path::{Fork, Path};
use crate::ir::Register;

/// A loop that has not forked for this many rounds is watched for standing still.
const FIRST_WATCH: u32 = 64;
/// The longest cycle of states that is noticed.
const LONGEST_CYCLE: u32 = 2;

/// Of the rounds that fork but give no input a way out, one in this many counts. A loop over an
/// array ends by itself, but one that no input leaves must still be cut off.
const UNHURRIED_ROUNDS: u32 = 256;

/// Whether inputs can leave a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WayOut {
    /// Only a failure leads out.
    None,
    /// None did in this round.
    Unused,
    Used,
}

/// How often a loop or a recursion has gone round after a branch on the input.
#[derive(Clone, Copy, Default)]
pub struct Rounds {
    pub count: u32,
    since: Fork,
    /// Rounds since the last one that counted.
    idle: u32,
    /// Rounds that forked and did not count.
    unhurried: u32,
    /// How many values had been drawn when the last round ended.
    draws: u32,
}

impl Rounds {
    pub fn start(path: &Path) -> Self {
        Self { since: path.last_fork(), ..Self::default() }
    }

    pub fn absorb(&mut self, other: &Self) {
        (self.count, self.unhurried) =
            (self.count.max(other.count), self.unhurried.max(other.unhurried));
    }

    pub fn next(self, path: &Path) -> Self {
        self.after(path, false)
    }

    fn after(self, path: &Path, counts_anyway: bool) -> Self {
        match path.last_fork() {
            since if since == self.since && !counts_anyway => {
                Self { idle: self.idle.wrapping_add(1), ..self }
            }
            since => Self { count: self.count + 1, since, idle: 0, ..self },
        }
    }
}

impl State {
    /// Ends a round, and gives how many have counted. None if the loop will go on for ever.
    ///
    /// Drawing counts only in a loop without an exit, so that a large array can still be filled.
    pub fn go_round(&mut self, number: usize, way_out: WayOut, live: &[Register]) -> Option<u32> {
        let (before, draws) = (self.frame.loops[number], self.draws.count as u32);
        let mut rounds = before.after(&self.path, way_out == WayOut::None && draws != before.draws);
        if way_out == WayOut::Unused && rounds.count > before.count {
            rounds.unhurried += 1;
            rounds.count -= u32::from(!rounds.unhurried.is_multiple_of(UNHURRIED_ROUNDS));
        }
        self.frame.loops[number] = Rounds { draws, ..rounds };
        if rounds.idle >= FIRST_WATCH {
            match rounds.idle - (1 << rounds.idle.ilog2()) {
                0 => {
                    self.frame.earlier = None;
                    self.frame.earlier = Some((number, Rc::new(self.clone())));
                }
                1..=LONGEST_CYCLE if self.repeats_earlier(number, live) => return None,
                LONGEST_CYCLE => self.frame.earlier = None,
                _ => {}
            }
        }
        Some(rounds.count)
    }

    fn repeats_earlier(&self, number: usize, live: &[Register]) -> bool {
        self.frame.earlier.as_ref().is_some_and(|(same, earlier)| {
            *same == number
                && live
                    .iter()
                    .all(|&register| self.read(register.into()) == earlier.read(register.into()))
                && self.memory.can_merge(&earlier.memory, false, &mut |_, _| false)
        })
    }
}
