//! Looks for a model by trying small, extreme and nearby values. On hard arithmetic this is often
//! far quicker than asking a solver.

use rustc_hash::FxHashSet;

use super::Assignment;
use crate::term::{Evaluator, Model, Node, Term, from_f64, mask, signed};

const MOST_CONSTANTS: usize = 64;

pub struct Guesser {
    random: fastrand::Rng,
}

impl Guesser {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed) }
    }

    /// Climbs towards satisfying ever more of the conditions, in order, for `budget` steps.
    pub fn guess(
        &mut self,
        conditions: &[Term],
        start: &Model,
        evaluator: &mut Evaluator,
        budget: u64,
    ) -> Option<Assignment> {
        let unknowns = Term::unknowns(conditions);
        let variables: Vec<Term> =
            unknowns.iter().copied().filter(|term| term.index().is_some()).collect();
        let constants = constants(conditions);
        let has_floats = conditions.iter().any(|condition| condition.theories().floats);
        let mut best = Model::default().with(unknowns.iter().map(|&term| (term, start.get(term))));
        let (mut best_score, last_step) = (0, evaluator.steps + budget);
        while evaluator.steps < last_step && !variables.is_empty() {
            evaluator.steps += variables.len() as u64;
            let count =
                if self.random.u8(..4) == 0 { variables.len() } else { self.random.usize(1..=2) };
            let changes: Assignment = (0..count)
                .map(|index| {
                    let pick = |this: &mut Self| variables[this.random.usize(..variables.len())];
                    let variable =
                        if count == variables.len() { variables[index] } else { pick(self) };
                    let other = best.get(pick(self));
                    let value =
                        self.value(variable, best.get(variable), other, &constants, has_floats);
                    (variable, value & mask(variable.width()))
                })
                .collect();
            let trial = best.with(changes);
            let score = conditions
                .iter()
                .take_while(|&&condition| evaluator.holds(&trial, condition))
                .count();
            if score == conditions.len() {
                return Some(unknowns.into_iter().map(|term| (term, trial.get(term))).collect());
            } else if score >= best_score {
                (best, best_score) = (trial, score);
            }
        }
        None
    }

    fn value(
        &mut self,
        variable: Term,
        current: u128,
        other: u128,
        constants: &[u128],
        has_floats: bool,
    ) -> u128 {
        let (width, random) = (variable.width(), &mut self.random);
        let nudge = random.i128(-1..=1) as u128;
        if has_floats && matches!(width, 32 | 64) && random.bool() {
            let special = [f64::INFINITY, f64::NAN, f64::MAX, f32::MAX.into(), 0.0, 0.1, 1.0];
            let number = match random.u8(..3) {
                0 => special[random.usize(..special.len())],
                1 => f64::from(random.u8(..)) / 4.0,
                _ => 2f64.powi(random.i32(-70..70)),
            };
            return from_f64(width, if random.bool() { number } else { -number })
                .wrapping_add(nudge);
        }
        match random.u8(..12) {
            0..=2 => random.u128(..8),
            3 => random.i128(-4..128) as u128,
            4 => (1u128 << (width - 1)).wrapping_add(nudge),
            5 => (1u128 << random.u32(..width)).wrapping_add(nudge),
            6 if !constants.is_empty() => {
                constants[random.usize(..constants.len())].wrapping_add(nudge)
            }
            7 => current.wrapping_add(nudge),
            8 => current ^ 1 << random.u32(..width),
            9 => other.wrapping_add(nudge),
            10 => nudge,
            _ => (random.u128(..) & mask(width)) >> random.u32(..width),
        }
    }
}

/// Those nearest the last condition, which is the one that is new.
fn constants(conditions: &[Term]) -> Vec<u128> {
    let (mut found, mut seen, mut pending) =
        (Vec::new(), FxHashSet::default(), conditions.to_vec());
    while let Some(term) = pending.pop().filter(|_| found.len() < MOST_CONSTANTS) {
        if seen.insert(term) {
            match term.node() {
                Node::Constant(value) => found.push(signed(value, term.width()) as u128),
                node => pending.extend(node.operands()),
            }
        }
    }
    found
}
