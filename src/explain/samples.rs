//! Inputs near the witness whose fates are known. They guide the search for a condition, and prove
//! nothing.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use refute_engine::{Fate, Formula, from_f64, mask};

use super::leaves::{Leaves, Role};
use super::oracle::Oracle;

const ROUNDS: usize = 3;
const TRIES_IN_A_ROUND: usize = 700;
const MOST_OF_A_KIND: usize = 500;

#[derive(Default)]
pub struct Samples {
    /// These fail as the witness does.
    pub alike: Vec<Vec<u128>>,
    pub escapes: Vec<Vec<u128>>,
}

impl Samples {
    /// The constants in the hints are worth trying.
    pub fn gather(leaves: &Leaves, hints: &[Formula], oracle: &mut Oracle) -> Self {
        let constants = hints.iter().flat_map(Formula::parts).filter_map(|part| {
            if let Formula::Constant(_, bits) = part { Some(*bits) } else { None }
        });
        let mut mutator = Mutator {
            leaves,
            constants: constants.chain([0]).collect(),
            state: oracle.obligation.package.settings.seed(),
        };
        let mut samples = Self { alike: vec![leaves.witness.clone()], escapes: Vec::new() };
        let mut seen = HashSet::from([leaves.witness.clone()]);
        for _ in (0..ROUNDS).filter(|_| !leaves.all.is_empty()) {
            let mutant = |_| {
                let parents = if samples.escapes.is_empty() || mutator.below(4) > 0 {
                    &samples.alike
                } else {
                    &samples.escapes
                };
                let parent = &parents[mutator.below(parents.len())];
                mutator.mutate(parent)
            };
            let inputs = (0..TRIES_IN_A_ROUND)
                .map(mutant)
                .filter(|input| seen.insert(input.clone()))
                .collect();
            for (input, fate) in oracle.try_each(inputs) {
                if fate == Fate::FailsAlike { &mut samples.alike } else { &mut samples.escapes }
                    .push(input);
            }
        }
        // The latest are the furthest from the witness.
        for kind in [&mut samples.alike, &mut samples.escapes] {
            kind.drain(..kind.len().saturating_sub(MOST_OF_A_KIND));
        }
        samples
    }

    pub fn some_meets(&self, conditions: &[Formula]) -> bool {
        self.alike
            .iter()
            .chain(&self.escapes)
            .any(|input| conditions.iter().all(|each| each.holds(input)))
    }
}

struct Mutator<'a> {
    leaves: &'a Leaves,
    constants: Vec<u128>,
    state: u64,
}

impl Mutator<'_> {
    fn next(&mut self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.state.hash(&mut hasher);
        self.state = hasher.finish();
        self.state
    }

    fn below(&mut self, count: usize) -> usize {
        self.next() as usize % count
    }

    fn mutate(&mut self, parent: &[u128]) -> Vec<u128> {
        let mut input = parent.to_vec();
        for _ in 0..=self.below(4) {
            let leaf = self.below(input.len());
            input[leaf] = self.value(leaf, &input) & mask(self.leaves.all[leaf].scalar.width());
        }
        input
    }

    fn value(&mut self, leaf: usize, input: &[u128]) -> u128 {
        let (scalar, nudge) =
            (self.leaves.all[leaf].scalar, (self.below(5) as u128).wrapping_sub(2));
        let (other, constant) = (self.below(input.len()), self.below(self.constants.len()));
        match (&self.leaves.all[leaf].role, self.below(8)) {
            (Role::Variant { patterns, .. }, _) => self.below(patterns.len() + 1) as u128,
            (Role::Length, _) => self.below(self.leaves.witness[leaf] as usize + 5) as u128,
            (_, 0..5) if scalar.is_float() => {
                let simple = [
                    0.0,
                    -0.0,
                    0.5,
                    1.0,
                    -1.0,
                    2.0,
                    100.0,
                    -1e30,
                    1e30,
                    f64::INFINITY,
                    f64::NEG_INFINITY,
                    f64::NAN,
                ];
                from_f64(scalar.width(), simple[self.below(simple.len())])
            }
            (_, 0) => input[leaf].wrapping_add(nudge),
            (_, 1) => input[other].wrapping_add(nudge),
            (_, 2) => self.constants[constant].wrapping_add(nudge),
            (_, 3) => (1u128 << (scalar.width() - 1) << self.below(2)).wrapping_add(nudge),
            (_, 4) => self.below(10) as u128,
            (_, 5) => self.below(200) as u128,
            _ => {
                (u128::from(self.next()) << 64 | u128::from(self.next()))
                    >> (127 - self.below(scalar.width() as usize))
            }
        }
    }
}
