//! Stopping threads that may be in the middle of locking or unlocking.
//!
//! ```text
//! an operation                    a stop, under the world's mutex
//! busy = true                     requests |= STOP
//! fence, or compiler fence        barrier on every thread
//! if STOP is requested, back out  wait until busy is false
//! ```
//!
//! One of the two must see the other's store. So while a stop lasts, no thread that it covers is
//! in an operation, and the stopper may change that thread's records and the words that it holds.
//! A thread that sleeps, or runs its caller's code, is in no operation and delays nobody.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::compiler_fence;

use super::barrier::Barrier;
use super::runtime::Shared;
use super::sync::{AtomicBool, AtomicU64, fence, lock, yield_now};
use super::thread::{Thread, ThreadState};

const STOP: u64 = 1;
/// Always set where the barrier is symmetric.
const FENCE: u64 = 2;
/// Always set where events are reported.
const REPORT: u64 = 4;

pub(super) struct Poll {
    busy: AtomicBool,
    /// Any bit here but `FENCE` turns the thread off its fast paths. It has a word to itself, as a
    /// load from the word that `busy` was just stored to can stall.
    requests: AtomicU64,
    /// The requests that are always set.
    standing: u64,
}

impl Poll {
    pub(super) fn new(shared: &Shared) -> Self {
        let fence = if shared.barrier == Barrier::Symmetric { FENCE } else { 0 };
        let report = if shared.is_observed() { REPORT } else { 0 };
        Self { busy: AtomicBool::new(false), requests: AtomicU64::new(fence | report), standing: fence | report }
    }

    /// Starts an operation, unless a stop or a report is requested: then [`Thread::operation`] must follow.
    #[inline]
    pub(super) fn try_begin(&self) -> bool {
        self.busy.store(true, Relaxed);
        compiler_fence(SeqCst);
        match self.requests.load(Acquire) {
            0 => true,
            FENCE => !self.is_stop_requested(),
            _ => false,
        }
    }

    /// The operation's half of the symmetric barrier.
    #[inline]
    fn is_stop_requested(&self) -> bool {
        fence(SeqCst);
        self.requests.load(Acquire) & STOP != 0
    }

    #[inline]
    pub(super) fn end(&self) {
        self.busy.store(false, Release);
    }
}

/// Proof that a thread is in an operation, so that no stop covers it.
pub(super) struct Operation<'a>(&'a Thread);

impl Thread {
    #[inline]
    pub(super) fn operation(&self) -> Operation<'_> {
        self.begin();
        Operation(self)
    }

    #[inline]
    fn begin(&self) {
        if !self.state.poll.try_begin() {
            self.begin_after_any_stop();
        }
    }

    #[cold]
    fn begin_after_any_stop(&self) {
        let poll = &self.state.poll;
        while poll.is_stop_requested() {
            poll.end();
            // The stop lasts as long as its thread holds this mutex.
            let _world = lock(&self.shared.world);
            poll.busy.store(true, Relaxed);
        }
    }
}

impl Operation<'_> {
    /// Interrupts the operation to sleep or to stop others. Whatever was read before may have changed after.
    pub(super) fn outside<T>(&self, work: impl FnOnce(&Thread) -> T) -> T {
        self.state.poll.end();
        let result = work(self.0);
        self.begin();
        result
    }
}

impl Deref for Operation<'_> {
    type Target = Thread;

    #[inline]
    fn deref(&self) -> &Thread {
        self.0
    }
}

impl Drop for Operation<'_> {
    #[inline]
    fn drop(&mut self) {
        self.state.poll.end();
    }
}

/// Keeps some threads out of operations until it is dropped.
pub(super) struct Stop<'a> {
    threads: &'a [Arc<ThreadState>],
}

impl<'a> Stop<'a> {
    /// `threads` is borrowed from the world, whose mutex is therefore held. The caller is in no operation.
    pub(super) fn new(shared: &Shared, threads: &'a [Arc<ThreadState>]) -> Self {
        let stop = Self { threads };
        for thread in threads {
            thread.poll.requests.store(thread.poll.standing | STOP, Relaxed);
        }
        shared.barrier.run();
        for thread in threads {
            while thread.poll.busy.load(Acquire) {
                yield_now();
            }
        }
        stop
    }

    pub(super) fn threads(&self) -> impl Iterator<Item = &ThreadState> {
        self.threads.iter().map(Arc::as_ref)
    }
}

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        for thread in self.threads {
            thread.poll.requests.store(thread.poll.standing, Release);
        }
    }
}
