//! Stack locking: the word points to the owner's oldest record for the object, which keeps the old word.

use std::sync::Arc;

use super::dispatch::Attempt;
use super::event::{EventKind, InflationCause};
use super::heap::Head;
use super::pool::address_of;
use super::records::{REENTRY, Record};
use super::runtime::Shared;
use super::safepoint::Operation;
use super::thread::ThreadState;
use crate::mark::MarkWord;
use crate::vm::ThinLocking;

impl Record {
    /// The word of an object that this record has locked.
    #[inline]
    pub(super) fn as_word(&self) -> MarkWord {
        MarkWord::pointing_to_record(address_of(self))
    }

    #[inline]
    pub(super) fn try_stack_lock(&self, object: &Head, unlocked: MarkWord) -> bool {
        self.displaced.set(unlocked);
        object.word.replace(unlocked, self.as_word())
    }

    /// Fails if the lock is inflated, or is being inflated.
    #[inline]
    pub(super) fn try_stack_unlock(&self, object: &Head, displaced: MarkWord) -> Option<EventKind> {
        object.word.replace(self.as_word(), displaced).then_some(EventKind::ThinExit { reentry: false })
    }
}

/// A stack lock of any thread.
pub(super) struct StackLock {
    pub(super) thread: Arc<ThreadState>,
    address: u64,
}

impl StackLock {
    pub(super) fn record(&self) -> &Record {
        self.thread.records.at(self.address).expect("a stack lock points to a record")
    }
}

impl Shared {
    /// What `word` points to, if it is a stack lock and is not being inflated.
    pub(super) fn stack_lock(&self, word: MarkWord) -> Option<StackLock> {
        self.record_address(word).map(|address| StackLock { thread: self.directory.thread_with(address), address })
    }

    fn record_address(&self, word: MarkWord) -> Option<u64> {
        let is_pointer = self.vm.thin_locking == ThinLocking::Stack && word.is_thin() && word != MarkWord::INFLATING;
        is_pointer.then(|| word.pointer())
    }
}

impl Operation<'_> {
    pub(super) fn own_stack_lock_record(&self, word: MarkWord) -> Option<&Record> {
        self.state.records.at(self.shared.record_address(word)?)
    }

    pub(super) fn enter_stack_locked(&self, object: &Head, word: MarkWord, record: &Record) -> Attempt {
        if word.is_unlocked() {
            Attempt::Retry
        } else if self.own_stack_lock_record(word).is_some() {
            record.displaced.set(REENTRY);
            self.report(object.id, EventKind::ThinEnter { reentry: true });
            Attempt::Entered
        } else {
            Attempt::UseMonitor(InflationCause::Contention)
        }
    }
}
