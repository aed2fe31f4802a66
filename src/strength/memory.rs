//! What killed earlier mutants, which is likely to kill the next.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use refute_engine::Draw;

/// For each judge. Older inputs were found in code that is further away.
const MOST_INPUTS: usize = 64;

/// Judges are known by their places in the list, and mutants by their numbers.
#[derive(Default)]
pub struct Memory(Mutex<Kills>);

#[derive(Default)]
struct Kills {
    killers: BTreeMap<u32, usize>,
    /// The latest to have killed is first.
    inputs: BTreeMap<usize, Vec<Vec<Draw>>>,
}

impl Memory {
    fn kills(&self) -> MutexGuard<'_, Kills> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note(&self, mutant: u32, judge: usize, input: Option<Vec<Draw>>) {
        let mut kills = self.kills();
        kills.killers.insert(mutant, judge);
        if let Some(input) = input {
            let inputs = kills.inputs.entry(judge).or_default();
            inputs.retain(|known| *known != input);
            inputs.insert(0, input);
            inputs.truncate(MOST_INPUTS);
        }
    }

    pub fn inputs(&self, judge: usize) -> Vec<Vec<Draw>> {
        self.kills().inputs.get(&judge).cloned().unwrap_or_default()
    }

    pub fn killer_of_neighbour(&self, mutant: u32) -> Option<usize> {
        let kills = self.kills();
        let around =
            [kills.killers.range(..mutant).next_back(), kills.killers.range(mutant..).next()];
        let nearest = around.into_iter().flatten().min_by_key(|(other, _)| other.abs_diff(mutant));
        nearest.map(|(_, &judge)| judge)
    }
}
