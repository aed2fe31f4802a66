//! Decides obligations in parallel.

mod advice;
mod confirm;
mod contracts;
mod decide;
mod fuzz;
mod ledger;
mod outcome;
mod race;
mod saved;
mod stats;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use refute_engine::Solvers;

pub use confirm::{NAMING_TIME, hang, hang_time};
pub use decide::{describe_gaps, request};
pub use outcome::{Call, Cover, Decided, Finding, Outcome, Verdict};
pub use saved::SavedWitnesses;
pub use stats::Stats;

use crate::console::{self, Progress};
use crate::native::Replayer;
use crate::obligation::Obligation;
use crate::project::Project;
use crate::worker::Worker;
use decide::Decider;
use fuzz::Builder;
use race::Cores;

pub struct Schedule<'a> {
    pub project: &'a Project,
    pub all: &'a [Obligation<'a>],
    /// Indices into `all`.
    pub chosen: &'a [usize],
    pub saved: &'a SavedWitnesses,
    pub jobs: usize,
    pub solvers: &'a Solvers,
    /// The line to print, if any, as soon as a verdict is final.
    pub announce: &'a (dyn Fn(&Obligation, &Outcome) -> Option<String> + Sync),
}

impl<'a> Schedule<'a> {
    /// The outcome of each chosen obligation, in order. `early` serves the first thread.
    pub fn run(&self, early: Worker) -> Vec<(&'a Obligation<'a>, Outcome)> {
        let queue = contracts::with_provers(self.all, self.chosen);
        let (next, progress) = (AtomicUsize::new(0), Progress::new(queue.len()));
        let threads = self.jobs.min(queue.len());
        let cores = Cores::new(self.jobs, threads);
        let work = |worker: Worker, builder: &Builder<'a>| {
            let queue = std::iter::from_fn(|| queue.get(next.fetch_add(1, Relaxed)).copied());
            let outcomes = self.work(queue, &progress, worker, builder, &cores);
            cores.release();
            outcomes
        };
        let mut outcomes: BTreeMap<_, _> = Builder::serve(|builder| {
            std::thread::scope(|scope| {
                let workers = [early].into_iter().chain(std::iter::repeat_with(Worker::default));
                let threads: Vec<_> = (workers.take(threads))
                    .map(|worker| scope.spawn(|| work(worker, builder)))
                    .collect();
                let join = |thread: std::thread::ScopedJoinHandle<_>| -> Vec<_> {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                };
                threads.into_iter().flat_map(join).collect()
            })
        });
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

    fn work(
        &self,
        queue: impl Iterator<Item = usize>,
        progress: &Progress,
        worker: Worker,
        builder: &Builder<'a>,
        cores: &Cores,
    ) -> Vec<(usize, Outcome)> {
        let project = self.project;
        let mut decider = Decider {
            project,
            solvers: self.solvers,
            worker,
            cores,
            replayer: Replayer::new(project),
            builder,
            saved: self.saved,
        };
        let decide = |index: usize| {
            let obligation = &self.all[index];
            progress.running(index, obligation.name.clone());
            let on_deepening =
                |bound| progress.running(index, format!("{} (loops to {bound})", obligation.name));
            let mut outcome = decider.decide(obligation, &on_deepening);
            let is_chosen = self.chosen.contains(&index);
            if is_chosen {
                // At once, so that an interrupted run keeps what it has found.
                self.saved.save(obligation, &mut outcome);
            }
            let is_final = is_chosen && !contracts::relies_on_contracts(obligation);
            progress
                .finished(index, is_final.then(|| (self.announce)(obligation, &outcome)).flatten());
            (index, outcome)
        };
        queue.map(decide).collect()
    }
}
