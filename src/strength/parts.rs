//! The strength of a property, and of each of its parts alone.

use anyhow::Result;
use refute_harnessgen::mutate::Mutation;
use serde::Serialize;

use super::{Fate, Mutant, judges, trial};
use crate::check::Pool;
use crate::obligation::Obligation;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    pub killed: usize,
    pub survived: usize,
    pub undecided: usize,
}

impl Tally {
    pub fn of<'a>(fates: impl IntoIterator<Item = &'a Fate>) -> Self {
        let mut tally = Self::default();
        for fate in fates {
            *match fate {
                Fate::Killed { .. } => &mut tally.killed,
                Fate::Survived { .. } => &mut tally.survived,
                Fate::Undecided { .. } => &mut tally.undecided,
            } += 1;
        }
        tally
    }

    pub fn total(self) -> usize {
        self.killed + self.survived + self.undecided
    }
}

/// `variants` are of one harness: the whole property, and then its parts. Their build has each
/// mutation's patch, under its place in the list. Gives the whole's mutants and each part's tally.
pub fn of_parts(
    pool: Pool,
    variants: &[Obligation],
    mutations: &[Mutation],
) -> Result<(Vec<Mutant>, Vec<Tally>)> {
    let judges = judges::appoint(pool, variants)?;
    let Some(whole) = judges.first() else { return Ok(Default::default()) };
    let numbers = Vec::from_iter(whole.reaches.iter().copied());
    let fates = trial::hold(pool, &judges[..1], &numbers);

    // What the whole accepts, each part does.
    let is_open = |(_, fate): &(&u32, &Fate)| !matches!(fate, Fate::Survived { .. });
    let open =
        Vec::from_iter(numbers.iter().zip(&fates).filter(is_open).map(|(&number, _)| number));
    let pairs = (1..judges.len()).flat_map(|part| open.iter().map(move |&number| (part, number)));
    let apart = trial::hold_apart(pool, &judges, &Vec::from_iter(pairs));
    let tally = |part: usize| {
        let own = Tally::of(&apart[part * open.len()..][..open.len()]);
        Tally { survived: own.survived + numbers.len() - open.len(), ..own }
    };
    let tallies = (0..judges.len() - 1).map(tally).collect();
    let mutant = |(&number, fate)| Mutant::new(pool.project, &mutations[number as usize], fate);
    Ok((numbers.iter().zip(fates).map(mutant).collect(), tallies))
}
