//! Stack locking: the word points to the owner's oldest record for the object, which keeps the old word.

use super::dispatch::Attempt;
use super::event::{EventKind, InflationCause};
use super::heap::Head;
use super::link::Link;
use super::records::{REENTRY, Record};
use super::runtime::Shared;
use super::safepoint::Operation;
use crate::mark::MarkWord;
use crate::vm::ThinLocking;

impl Record {
    /// The word of an object that this record has locked.
    #[inline]
    pub(super) fn as_word(&self) -> MarkWord {
        MarkWord::pointing_to_record(Link::to(self).address())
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

impl Shared {
    /// The record that `word` points to, if it is a stack lock and is not being inflated.
    pub(super) fn stack_lock_record(&self, word: MarkWord) -> Option<Link<Record>> {
        if self.vm.thin_locking == ThinLocking::Stack && word.is_thin() { Link::at(word.pointer()) } else { None }
    }
}

impl Operation<'_> {
    pub(super) fn own_stack_lock_record(&self, word: MarkWord) -> Option<Link<Record>> {
        self.shared.stack_lock_record(word).filter(|record| record.thread == self.address())
    }

    pub(super) fn enter_stack_locked(&self, object: &Head, word: MarkWord, record: Link<Record>) -> Attempt {
        if word.is_unlocked() {
            Attempt::Retry
        } else if self.own_stack_lock_record(word).is_some() {
            record.displaced.set(REENTRY);
            self.report(object, EventKind::ThinEnter { reentry: true });
            Attempt::Entered
        } else {
            Attempt::UseMonitor(InflationCause::Contention)
        }
    }
}
