//! `monitorenter`, `monitorexit`, `wait` and `notify`: from the state of the word to the code for it.
//!
//! The `try_` functions are the fast paths. They are inlined into the caller, and the general paths
//! start with the same ones, so that events and the models cover the code that normally runs.

use std::time::Duration;

use super::event::{EventKind, InflationCause};
use super::heap::Head;
use super::link::Link;
use super::object::Wakeup;
use super::queues::Waiters;
use super::records::{Displaced, Record};
use super::safepoint::Operation;
use super::thread::Thread;
use crate::vm::ThinLocking;

/// What is left to do after an attempt to enter or leave without a monitor.
pub(super) enum Attempt {
    Done,
    /// The word changed meanwhile.
    Retry,
    UseMonitor(InflationCause),
}

impl Thread {
    #[inline]
    pub(super) fn enter(&self, object: &Head) -> Link<Record> {
        let state = &*self.state;
        if state.poll.try_begin()
            && let Some(record) = state.records.spare()
            && self.try_enter(object, record).is_some()
        {
            state.records.push(record, object);
            state.poll.end();
            return record;
        }
        self.enter_slowly(object)
    }

    /// Leaves one level of a lock that this thread holds.
    #[inline]
    pub(super) fn exit(&self, object: &Head, hint: Link<Record>) {
        let state = &*self.state;
        if state.poll.try_begin() && state.records.is_top(hint, object) && self.try_exit(object, hint).is_some() {
            state.records.pop(hint);
            state.poll.end();
        } else {
            self.exit_slowly(object);
        }
    }

    #[inline]
    fn try_enter(&self, object: &Head, record: Link<Record>) -> Option<EventKind> {
        let word = object.word.load();
        if word.has_bias() {
            let mine = object.class.prototype().biased_to(self.address()).with_age_of(word);
            return (word == mine).then_some(EventKind::BiasedEnter);
        }
        let entered = word.is_unlocked()
            && match self.shared.vm.thin_locking {
                ThinLocking::Stack => record.try_stack_lock(object, word),
                ThinLocking::Lightweight => self.state.lock_stack.try_lock(object, word),
                ThinLocking::Never => false,
            };
        entered.then_some(EventKind::ThinEnter { reentry: false })
    }

    #[inline]
    fn try_exit(&self, object: &Head, record: Link<Record>) -> Option<EventKind> {
        let word = object.word.load();
        if word.has_bias() {
            return Some(EventKind::BiasedExit);
        }
        match self.shared.vm.thin_locking {
            ThinLocking::Stack => record.try_stack_unlock(object, word),
            ThinLocking::Lightweight => self.state.lock_stack.try_unlock(object, word),
            ThinLocking::Never => None,
        }
    }

    #[inline(never)]
    fn enter_slowly(&self, object: &Head) -> Link<Record> {
        let operation = self.operation();
        let record = self.state.records.spare_or_grow();
        loop {
            if let Some(kind) = self.try_enter(object, record) {
                self.report(object, kind);
                break;
            }
            let word = object.word.load();
            let attempt = match self.shared.vm.thin_locking {
                _ if word.has_bias() => operation.enter_biased(object, word),
                ThinLocking::Stack => operation.enter_stack_locked(object, word, record),
                ThinLocking::Lightweight => operation.enter_lightweight(object, word),
                ThinLocking::Never => Attempt::UseMonitor(InflationCause::NoThinLocks),
            };
            match attempt {
                Attempt::Done => break,
                Attempt::Retry => {}
                Attempt::UseMonitor(cause) => {
                    record.displaced.set(Displaced::Unused);
                    break operation.inflate(object, cause).enter(&operation);
                }
            }
        }
        self.state.records.push(record, object);
        record
    }

    #[inline(never)]
    fn exit_slowly(&self, object: &Head) {
        self.operation().exit_newest(object);
    }
}

impl Operation<'_> {
    /// Whichever guard was dropped, the newest record goes: the oldest may hold the displaced word.
    fn exit_newest(&self, object: &Head) {
        let record = self.state.records.of(object).next().expect("a thread has a record for each of its guards");
        loop {
            if let Some(kind) = self.try_exit(object, record) {
                self.report(object, kind);
                break;
            }
            let word = object.word.load();
            let attempt = match self.shared.vm.thin_locking {
                ThinLocking::Lightweight if word.is_thin() => self.exit_lightweight(object, word),
                // Another thread has inflated the lock, or is about to finish doing so.
                _ => Attempt::UseMonitor(InflationCause::Contention),
            };
            match attempt {
                Attempt::Done => break,
                Attempt::Retry => {}
                Attempt::UseMonitor(cause) => break self.inflate(object, cause).exit(self),
            }
        }
        self.state.records.remove(record);
    }

    pub(super) fn exit_all(&self) {
        while let Some(object) = self.state.records.objects().next() {
            self.exit_newest(&object);
        }
    }

    /// The thread holds the lock.
    pub(super) fn wait(&self, object: &Head, timeout: Option<Duration>) -> Wakeup {
        self.remove_bias(object);
        self.inflate(object, InflationCause::Wait).wait(self, timeout)
    }

    /// The thread holds the lock.
    pub(super) fn notify(&self, object: &Head, waiters: Waiters) {
        self.remove_bias(object);
        let word = object.word.load();
        // Waiting inflates, so a lock without a monitor has no waiter.
        if !(word.is_inflated() && self.claimed_monitor(object, word).notify(self, waiters)) {
            self.report(object, EventKind::NobodyNotified);
        }
    }
}
