//! Spreading independent work over the machine's cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

const MAX_THREADS: usize = 8;

/// Maps `items` in order. Each thread has a scratch value of its own, and takes `batch` items at a time.
pub(crate) fn map<T: Sync, S: Default, R: Send>(
    items: &[T],
    batch: usize,
    work: impl Fn(&T, &mut S) -> R + Sync,
) -> Vec<R> {
    let batches: Vec<&[T]> = items.chunks(batch).collect();
    let threads = match batches.len() {
        0 | 1 => 1,
        count => thread::available_parallelism().map_or(1, usize::from).min(count).min(MAX_THREADS),
    };
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut scratch = S::default();
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let done =
            turns.map_while(|at| Some((at, batches.get(at)?.iter().map(|item| work(item, &mut scratch)).collect())));
        done.collect::<Vec<(usize, Vec<R>)>>()
    };
    let mut done = thread::scope(|scope| {
        // Where no thread can be started, this one does all of the work.
        let others: Vec<_> =
            (1..threads).filter_map(|_| thread::Builder::new().spawn_scoped(scope, worker).ok()).collect();
        let mut done = worker();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|(at, _)| *at);
    let mut results = Vec::with_capacity(items.len());
    results.extend(done.into_iter().flat_map(|(_, results)| results));
    results
}
