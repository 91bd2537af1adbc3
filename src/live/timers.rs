//! A scenario's clock, and the timed waits that it will end.

use crate::lock::ThreadId;

/// Times are in milliseconds.
#[derive(Default)]
pub(super) struct Timers {
    now: u64,
    /// The threads in a timed wait and their deadlines, in the order in which they began.
    waits: Vec<(ThreadId, u64)>,
}

impl Timers {
    pub(super) fn set(&mut self, thread: ThreadId, timeout: u64) {
        self.waits.push((thread, self.now.saturating_add(timeout)));
    }

    pub(super) fn cancel(&mut self, thread: ThreadId) {
        self.waits.retain(|&(waiter, _)| waiter != thread);
    }

    pub(super) fn time_left(&self, thread: ThreadId) -> Option<u64> {
        self.waits.iter().find(|&&(waiter, _)| waiter == thread).map(|(_, deadline)| deadline - self.now)
    }

    /// Moves the clock, and returns the threads whose time is up, the earliest first.
    pub(super) fn advance(&mut self, time: u64) -> Vec<ThreadId> {
        self.now = self.now.saturating_add(time);
        let mut due: Vec<_> = self.waits.extract_if(.., |&mut (_, deadline)| deadline <= self.now).collect();
        due.sort_by_key(|&(_, deadline)| deadline);
        due.into_iter().map(|(thread, _)| thread).collect()
    }
}
