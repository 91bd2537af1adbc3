//! Mark words: where they live, how they age, and when they are freed.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use super::class::ClassState;
use super::event::ObjectId;
use super::runtime::Shared;
use super::safepoint::Stop;
use super::sync::AtomicU64;
use super::thread::Threads;
use crate::mark::MarkWord;

/// Sweeping stops every thread, so it waits for at least this many new objects.
const SWEEP_INTERVAL: usize = 1024;

pub(super) struct AtomicWord(AtomicU64);

impl AtomicWord {
    pub(super) fn new(word: MarkWord) -> Self {
        Self(AtomicU64::new(word.0))
    }

    #[inline]
    pub(super) fn load(&self) -> MarkWord {
        MarkWord(self.0.load(Acquire))
    }

    /// Only for a thread that no other can race.
    pub(super) fn store(&self, word: MarkWord) {
        self.0.store(word.0, Release);
    }

    /// Compare-and-swap.
    #[inline]
    pub(super) fn replace(&self, expected: MarkWord, new: MarkWord) -> bool {
        self.0.compare_exchange(expected.0, new.0, AcqRel, Acquire).is_ok()
    }
}

/// An object's header. It is kept apart from the data, since a leaked guard's record outlives the `Object`.
pub(super) struct Head {
    pub(super) word: AtomicWord,
    pub(super) class: Arc<ClassState>,
    pub(super) id: ObjectId,
}

#[derive(Default)]
pub(super) struct Heap {
    young: Vec<Arc<Head>>,
    /// Those that a collection found at the greatest age. They age no more, even if the age is lost.
    tenured: Vec<Arc<Head>>,
    allocated: usize,
    until_sweep: usize,
}

impl Heap {
    pub(super) fn allocate(&mut self, shared: &Shared, threads: &Threads, class: &Arc<ClassState>) -> Arc<Head> {
        if self.until_sweep == 0 {
            self.sweep(shared, threads);
            self.until_sweep = SWEEP_INTERVAL.max(self.young.len() + self.tenured.len());
        }
        let word = AtomicWord::new(class.prototype());
        let head = Arc::new(Head { word, class: Arc::clone(class), id: ObjectId(self.allocated) });
        self.young.push(Arc::clone(&head));
        self.allocated += 1;
        self.until_sweep -= 1;
        head
    }

    /// Frees the headers of dropped objects, and their monitors. No living object can tell.
    fn sweep(&mut self, shared: &Shared, threads: &Threads) {
        let is_dropped = |head: &Arc<Head>| Arc::strong_count(head) == 1;
        if !self.young.iter().chain(&self.tenured).any(is_dropped) {
            return;
        }
        let stop = Stop::new(shared, &threads.all);
        let held: HashSet<_> = stop.threads().flat_map(|thread| thread.records.objects()).map(|head| head.id).collect();
        let is_garbage = |head: &mut Arc<Head>| is_dropped(head) && !held.contains(&head.id);
        let garbage: Vec<_> =
            self.young.extract_if(.., is_garbage).chain(self.tenured.extract_if(.., is_garbage)).collect();
        let ids: HashSet<_> = garbage.iter().map(|head| head.id).collect();
        shared.monitors.remove(&stop, |monitor| ids.contains(&monitor.object.id));
    }

    pub(super) fn age(&mut self, shared: &Shared, _everybody: &Stop) {
        self.tenured.extend(self.young.extract_if(.., |head| !grow_older(shared, head)));
    }
}

/// Adds one to the age, wherever it is kept just now, unless it is at its greatest.
fn grow_older(shared: &Shared, head: &Head) -> bool {
    let word = head.word.load();
    let age_in = |place: &AtomicWord| place.load().older().map(|older| place.store(older)).is_some();
    if let Some(record) = shared.stack_lock_record(word) {
        let older = record.displaced.get().older();
        older.map(|older| record.displaced.set(older)).is_some()
    } else if word.is_inflated() && !shared.vm.monitor_table {
        age_in(&shared.monitor_of(head, word).displaced)
    } else {
        age_in(&head.word)
    }
}
