//! Makes harnesses that only just hold, or only just fail, from a program's native outcomes.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use fastrand::Rng;

use crate::claim::Claim;
use crate::harness::Harness;
use crate::native::{Outcome, Results};
use crate::program::Program;

/// The most rows in a table of results.
const ROWS: usize = 24;
/// The most ranges of ranks in the assumption that keeps panics out.
const RANGES: usize = 8;

/// There are none for a program that never returns, or that always does the same.
pub fn harnesses(program: &Program, outcomes: &[Outcome]) -> Vec<Harness> {
    let mut rng = Rng::with_seed(!program.seed);
    let admitted = (program.is_exhaustive() && outcomes.contains(&Outcome::Panicked))
        .then(|| safe_ranges(&mut rng, outcomes));
    let base = Harness { admitted, ..Harness::default() };
    let returns = Vec::from_iter(outcomes.iter().enumerate().filter_map(|(rank, outcome)| {
        let Outcome::Returned(results) = *outcome else { return None };
        base.admits(rank).then_some((rank, results))
    }));
    if returns.is_empty() || outcomes.iter().all(|outcome| *outcome == outcomes[0]) {
        return Vec::new();
    }
    let mut planter = Planter { rng, program, outcomes, returns, base };
    if program.is_exhaustive() {
        vec![planter.holding(), planter.failing()]
    } else {
        let (_, results) = planter.rare_return();
        vec![planter.asserting(vec![Claim::Differs(results)])]
    }
}

/// Some of the longest possible ranges of ranks without a panic.
fn safe_ranges(rng: &mut Rng, outcomes: &[Outcome]) -> Vec<RangeInclusive<usize>> {
    let (mut ranges, mut start) = (Vec::new(), 0);
    for run in outcomes.split(|outcome| *outcome == Outcome::Panicked) {
        ranges.extend((!run.is_empty()).then(|| start..=start + run.len() - 1));
        start += run.len() + 1;
    }
    rng.choose_multiple(ranges, RANGES)
}

struct Planter<'a> {
    rng: Rng,
    program: &'a Program,
    outcomes: &'a [Outcome],
    /// The admitted ranks that return, with their results.
    returns: Vec<(usize, Results)>,
    base: Harness,
}

impl Planter<'_> {
    fn asserting(&self, asserted: Vec<Claim>) -> Harness {
        Harness { asserted, ..self.base.clone() }
    }

    /// A harness that holds, or now and then is vacuous.
    fn holding(&mut self) -> Harness {
        let (rank, results) = self.rare_return();
        let result = self.rng.usize(..3);
        match self.rng.u8(..12) {
            0 => Harness { denied: self.gap(result), ..self.base.clone() },
            1 => Harness { denied: Some(Claim::Differs(results)), ..self.base.clone() },
            2..7 => {
                let mut claims = Vec::from_iter((0..3).filter_map(|result| self.gap(result)));
                claims.extend((0..3).map(|result| self.extremes(result, 0, 0)));
                self.asserting(claims)
            }
            _ => {
                let (first, rows) = self.rows_around(rank);
                self.asserting(vec![Claim::Table { first, rows }])
            }
        }
    }

    /// A harness that fails, mostly on a single input.
    fn failing(&mut self) -> Harness {
        if self.base.admitted.is_some() && self.rng.u8(..3) > 0 {
            let panics =
                (0..self.outcomes.len()).filter(|&n| self.outcomes[n] == Outcome::Panicked);
            let rank = self.rng.choice(Vec::from_iter(panics)).expect("some input panics");
            let mut harness = self.base.clone();
            harness.admitted.get_or_insert_default().push(rank..=rank);
            return harness;
        }
        let (rank, results) = self.rare_return();
        let result = self.rng.usize(..3);
        let claim = match self.rng.u8(..8) {
            0 if self.ordinals(result).len() > 1 => self.extremes(result, 1, 0),
            1 if self.ordinals(result).len() > 1 => self.extremes(result, 0, 1),
            2 | 3 => {
                let (first, mut rows) = self.rows_around(rank);
                rows[rank - first][result] ^=
                    1 << self.rng.u32(..self.program.results[result].bits);
                Claim::Table { first, rows }
            }
            4 => Claim::Misses(rank),
            _ => Claim::Differs(results),
        };
        self.asserting(vec![claim])
    }

    /// Of a few returns, the one whose results the fewest inputs share.
    fn rare_return(&mut self) -> (usize, Results) {
        let sample = (0..8).map(|_| self.returns[self.rng.usize(..self.returns.len())]);
        let sharers = |results| self.returns.iter().filter(|other| other.1 == results).count();
        sample.min_by_key(|&(_, results)| sharers(results)).expect("the sample is not empty")
    }

    fn ordinals(&self, result: usize) -> BTreeSet<u128> {
        let integer = self.program.results[result];
        self.returns.iter().map(|(_, results)| integer.ordinal(results[result])).collect()
    }

    /// The least and the greatest value of a result, each moved inwards by so much.
    fn extremes(&self, result: usize, raise: u128, lower: u128) -> Claim {
        let ordinals = Vec::from_iter(self.ordinals(result));
        let [low, high] = [ordinals[0] + raise, ordinals[ordinals.len() - 1] - lower]
            .map(|ordinal| self.program.results[result].ordinal(ordinal));
        Claim::Between { result, low, high }
    }

    /// A value that a result never has, next to one that it does.
    fn gap(&mut self, result: usize) -> Option<Claim> {
        let (integer, ordinals) = (self.program.results[result], self.ordinals(result));
        let neighbours = ordinals.iter().flat_map(|n| [n.wrapping_sub(1), n.wrapping_add(1)]);
        let gaps = neighbours.map(|n| integer.wrap(n)).filter(|n| !ordinals.contains(n));
        let value = integer.ordinal(self.rng.choice(Vec::from_iter(gaps))?);
        Some(Claim::Avoids { result, value })
    }

    fn rows_around(&mut self, rank: usize) -> (usize, Vec<Results>) {
        let first = rank.saturating_sub(self.rng.usize(..ROWS));
        let rows = self.outcomes[first..].iter().take(ROWS).map(|outcome| match *outcome {
            Outcome::Returned(results) => results,
            Outcome::Panicked | Outcome::Rejected => [0; 3],
        });
        (first, rows.collect())
    }
}
