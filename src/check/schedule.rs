//! Takes each chosen obligation from the cache, a proof or a search to its final outcome.

use std::collections::{BTreeMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use super::{Decider, Outcome, Pool, SavedWitnesses, contracts, hints};
use crate::console::{self, Progress};
use crate::obligation::Obligation;
use crate::prove::Proofs;
use crate::reuse::Verdicts;
use crate::worker::Worker;

pub struct Schedule<'a> {
    pub pool: Pool<'a>,
    pub all: &'a [Obligation<'a>],
    /// Indices into `all`.
    pub chosen: &'a [usize],
    pub saved: &'a SavedWitnesses,
    /// Where new witnesses go, if the source tree is to be left alone.
    pub aside: Option<&'a Path>,
    /// Without them, only a search decides.
    pub proofs: Option<&'a Proofs<'a>>,
    pub cache: Option<&'a Verdicts<'a>>,
    /// The line to print, if any, as soon as a verdict is final.
    pub announce: &'a (dyn Fn(&Obligation, &Outcome) -> Option<String> + Sync),
}

struct Job<'a> {
    index: usize,
    /// Otherwise it is only needed for its contract.
    is_chosen: bool,
    past_hints: Option<Obligation<'a>>,
}

impl<'a> Schedule<'a> {
    /// The outcome of each chosen obligation, in order. `early` serves the first thread.
    pub fn run(&self, early: Worker) -> Vec<(&'a Obligation<'a>, Outcome)> {
        let queue = contracts::with_provers(self.all, self.chosen);
        let chosen: HashSet<usize> = self.chosen.iter().copied().collect();
        let progress = Progress::new(queue.len());
        let packages = Vec::from_iter(queue.iter().map(|&index| hints::package(&self.all[index])));
        let jobs = Vec::from_iter(queue.iter().zip(&packages).map(|(&index, package)| Job {
            index,
            is_chosen: chosen.contains(&index),
            past_hints: package.as_ref().map(|package| hints::variant(&self.all[index], package)),
        }));
        let decided = self.pool.map_with(early, self.saved, &jobs, |decider, job| {
            (job.index, self.finish(decider, job, &progress))
        });
        let mut outcomes = BTreeMap::from_iter(decided);
        drop(progress);

        contracts::settle(self.all, &mut outcomes);
        outcomes.retain(|index, _| chosen.contains(index));
        let results: Vec<_> =
            outcomes.into_iter().map(|(index, outcome)| (&self.all[index], outcome)).collect();
        let held_back =
            results.iter().filter(|(obligation, _)| contracts::relies_on_contracts(obligation));
        held_back
            .filter_map(|(obligation, outcome)| (self.announce)(obligation, outcome))
            .for_each(|line| console::print(&line));
        results
    }

    fn finish<'b>(
        &'b self,
        decider: &mut Decider<'b, '_>,
        job: &'b Job<'b>,
        progress: &Progress,
    ) -> Outcome {
        let obligation = &self.all[job.index];
        progress.running(job.index, obligation.name.clone());
        let mut outcome = unless_it_panics(|| {
            let cached = self.cache.and_then(|cache| cache.recall(decider, obligation));
            cached.unwrap_or_else(|| self.decide(decider, job, progress))
        });
        // At once, so that an interrupted run keeps what it has found.
        match self.aside {
            _ if !job.is_chosen => {}
            Some(folder) => self.saved.save_aside(folder, obligation, &mut outcome),
            None => self.saved.save(obligation, &mut outcome),
        }
        let is_final = job.is_chosen && !contracts::relies_on_contracts(obligation);
        let line = is_final.then(|| (self.announce)(obligation, &outcome));
        progress.finished(job.index, line.flatten());
        outcome
    }

    fn decide<'b>(
        &'b self,
        decider: &mut Decider<'b, '_>,
        job: &'b Job<'b>,
        progress: &Progress,
    ) -> Outcome {
        let (index, obligation) = (job.index, &self.all[job.index]);
        let on_deepening =
            |bound| progress.running(index, format!("{} (loops to {bound})", obligation.name));
        let mut outcome = match self.proofs {
            Some(proofs) => proofs.decide(decider, index, job.is_chosen, &on_deepening),
            None => decider.decide(obligation, &on_deepening),
        };
        job.past_hints.iter().for_each(|variant| hints::look_past(decider, variant, &mut outcome));
        self.cache.iter().for_each(|cache| cache.keep(obligation, &outcome));
        outcome
    }
}

/// A bug of the tool's costs one obligation. A worker that was at work is dropped on the way out.
fn unless_it_panics(decide: impl FnOnce() -> Outcome) -> Outcome {
    catch_unwind(AssertUnwindSafe(decide)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Outcome::unknown(format!("an internal error, which is no fault of your code: {text}"))
    })
}

#[cfg(test)]
mod tests {
    use crate::check::{Footing, Verdict};

    #[test]
    fn an_internal_error_is_an_unknown_that_is_not_cached() {
        let outcome = super::unless_it_panics(|| panic!("index {} is out of range", 3));
        assert_eq!((outcome.verdict, outcome.footing), (Verdict::Unknown, Footing::Chance));
        assert!(outcome.reason.unwrap().ends_with("index 3 is out of range"));
    }
}
