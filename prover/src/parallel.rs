//! Works on several things at once.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// All that reads an expression recurses over it.
const STACK_BYTES: usize = 64 << 20;

/// The results, in order.
pub fn map<T: Sync, R: Send>(jobs: usize, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if jobs.min(items.len()) <= 1 {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let serve = || Vec::from_iter(std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).map_while(|at| Some((at, work(items.get(at)?)))));
    let mut results = std::thread::scope(|scope| {
        let start = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, serve).expect("a thread can be started");
        let threads = Vec::from_iter((0..jobs.min(items.len())).map(start));
        Vec::from_iter(threads.into_iter().flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
