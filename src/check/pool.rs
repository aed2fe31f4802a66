//! Threads that each have all that it takes to decide an obligation.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use refute_engine::Solvers;
use refute_specs::goals::with_stack;

use super::decide::Decider;
use super::fuzz::Builder;
use super::race::Cores;
use super::saved::SavedWitnesses;
use crate::native::Replayer;
use crate::project::Project;
use crate::worker::Worker;

#[derive(Clone, Copy)]
pub struct Pool<'a> {
    pub project: &'a Project,
    pub solvers: &'a Solvers,
    pub jobs: usize,
}

impl<'a> Pool<'a> {
    /// Works on the items in parallel, and gives the results in order. No saved witness is tried.
    pub fn map<T: Sync, R: Send>(
        &self,
        items: &'a [T],
        work: impl Fn(&mut Decider<'a, '_>, &'a T) -> R + Sync,
    ) -> Vec<R> {
        self.map_with(Worker::default(), &SavedWitnesses::default(), items, work)
    }

    /// `early` serves the first thread.
    pub(super) fn map_with<T: Sync, R: Send>(
        &self,
        early: Worker,
        saved: &SavedWitnesses,
        items: &'a [T],
        work: impl Fn(&mut Decider<'a, '_>, &'a T) -> R + Sync,
    ) -> Vec<R> {
        let (Self { project, solvers, jobs }, next) = (*self, AtomicUsize::new(0));
        let threads = jobs.min(items.len());
        let cores = &Cores::new(jobs, threads);
        let serve = |worker: Worker, builder: &Builder<'a>| {
            let replayer = Replayer::new(project);
            let mut decider = Decider { project, solvers, worker, cores, replayer, builder, saved };
            let queue = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                .take_while(|&index| index < items.len());
            let results: Vec<_> =
                queue.map(|index| (index, work(&mut decider, &items[index]))).collect();
            cores.release();
            results
        };
        let mut results: Vec<(usize, R)> = Builder::serve(|builder| {
            std::thread::scope(|scope| {
                let workers = [early].into_iter().chain(std::iter::repeat_with(Worker::default));
                let threads: Vec<_> = workers
                    .take(threads)
                    .map(|worker| scope.spawn(|| with_stack(|| serve(worker, builder))))
                    .collect();
                let join = |thread: std::thread::ScopedJoinHandle<_>| -> Vec<_> {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                };
                threads.into_iter().flat_map(join).collect()
            })
        });
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
