//! Decides obligations in parallel.

mod advice;
mod confirm;
mod contracts;
mod decide;
mod fuzz;
mod held;
mod hints;
mod ledger;
mod outcome;
mod pool;
mod race;
mod reach;
mod reproduce;
mod saved;
mod stats;
mod vouch;

use std::collections::BTreeMap;

pub use confirm::{NAMING_TIME, hang, hang_time, simpler, users_line};
pub use contracts::relies_on_contracts;
pub use decide::{Decider, describe_gaps, describe_gaps_after, is_runtimes, request};
pub use held::{Examiner, doubt};
pub use outcome::{Call, Cover, Decided, Failure, Finding, Outcome, Verdict};
pub use pool::Pool;
pub use reach::{LineCoverage, line_coverage};
pub use reproduce::{Reproduced, limits};
pub use saved::SavedWitnesses;
pub use stats::Stats;

use crate::console::{self, Progress};
use crate::obligation::Obligation;
use crate::prove::Proofs;
use crate::worker::Worker;

pub struct Schedule<'a> {
    pub pool: Pool<'a>,
    pub all: &'a [Obligation<'a>],
    /// Indices into `all`.
    pub chosen: &'a [usize],
    pub saved: &'a SavedWitnesses,
    /// Without them, only a search decides.
    pub proofs: Option<&'a Proofs<'a>>,
    /// The line to print, if any, as soon as a verdict is final.
    pub announce: &'a (dyn Fn(&Obligation, &Outcome) -> Option<String> + Sync),
}

impl<'a> Schedule<'a> {
    /// The outcome of each chosen obligation, in order. `early` serves the first thread.
    pub fn run(&self, early: Worker) -> Vec<(&'a Obligation<'a>, Outcome)> {
        let queue = contracts::with_provers(self.all, self.chosen);
        let progress = Progress::new(queue.len());
        let packages = Vec::from_iter(queue.iter().map(|&index| hints::package(&self.all[index])));
        let jobs = Vec::from_iter(queue.iter().zip(&packages).map(|(&index, package)| {
            (index, package.as_ref().map(|package| hints::variant(&self.all[index], package)))
        }));
        let decided =
            self.pool.map_with(early, self.saved, &jobs, |decider, (index, past_hints)| {
                (*index, self.decide(decider, *index, past_hints.as_ref(), &progress))
            });
        let mut outcomes = BTreeMap::from_iter(decided);
        drop(progress);

        contracts::settle(self.all, &mut outcomes);
        outcomes.retain(|index, _| self.chosen.contains(index));
        let results: Vec<_> =
            outcomes.into_iter().map(|(index, outcome)| (&self.all[index], outcome)).collect();
        let held_back =
            results.iter().filter(|(obligation, _)| contracts::relies_on_contracts(obligation));
        held_back
            .filter_map(|(obligation, outcome)| (self.announce)(obligation, outcome))
            .for_each(|line| console::print(&line));
        results
    }

    fn decide<'b>(
        &'b self,
        decider: &mut Decider<'b, '_>,
        index: usize,
        past_hints: Option<&'b Obligation<'b>>,
        progress: &Progress,
    ) -> Outcome {
        let obligation = &self.all[index];
        progress.running(index, obligation.name.clone());
        let on_deepening =
            |bound| progress.running(index, format!("{} (loops to {bound})", obligation.name));
        let mut outcome = match self.proofs {
            Some(proofs) => proofs.decide(decider, index, self.chosen.contains(&index), &on_deepening),
            None => decider.decide(obligation, &on_deepening),
        };
        past_hints.into_iter().for_each(|variant| hints::look_past(decider, variant, &mut outcome));
        let is_chosen = self.chosen.contains(&index);
        if is_chosen {
            // At once, so that an interrupted run keeps what it has found.
            self.saved.save(obligation, &mut outcome);
        }
        let is_final = is_chosen && !contracts::relies_on_contracts(obligation);
        progress.finished(index, is_final.then(|| (self.announce)(obligation, &outcome)).flatten());
        outcome
    }
}
