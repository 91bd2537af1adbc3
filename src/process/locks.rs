//! Past the mark word: the header that it displaced, and the thread that holds the lock.
//!
//! Other threads change all of this while it is read, and nothing can be read atomically but one
//! word. So each fact is read again after what depends on it, and is dropped if it has changed.

use super::error::{ProcessError, Result};
use super::jvm::{Jvm, Try};
use super::model::{Bias, Holder, Lock, Object, Queues};
use super::monitors::Owner;
use super::threads::{JavaThread, Roster};
use crate::address::Address;
use crate::mark::{Header, LockState, MarkWord};

/// How often a displaced header must be seen between two sights of the word that points to it.
///
/// A thread that locks two objects in turn reuses one lock record for both, so the word can look
/// unchanged around a read of the other object's header. That happens in at most one read of
/// four, and the same wrong header this many times running in under one of four billion.
const CONFIRMATIONS: u32 = 16;

/// The tries before a lock whose holder is on no thread's stack counts as really so.
const SEARCHES: u32 = 4;

impl Jvm {
    /// The lock of `object`, without its queues. This must run inside [`Jvm::steadily`].
    pub(super) fn lock(&self, object: &Object, roster: &mut Roster, this_try: Try) -> Result<Lock> {
        if this_try.follows_failure {
            roster.distrust();
        }
        let (word, header) = self.header(object.address)?;
        let queues = Queues::default();
        let mut lock =
            Lock { word, header, displaced: None, bias: None, holder: Holder::Nobody, monitor: None, queues };
        match header.state {
            LockState::Unlocked | LockState::Biasable => self.require_word(object, word)?,
            // Between collections no live object has such a word.
            LockState::Marked => return Err(ProcessError::Invalid("object", object.address)),
            LockState::Biased => {
                let bias = self.bias(object, &header, roster, this_try)?;
                if bias.thread.is_some() && !bias.expired {
                    lock.holder = Holder::PerhapsBiasOwner;
                }
                self.require_word(object, word)?;
                lock.bias = Some(bias);
            }
            LockState::Thin | LockState::Inflated => {
                let monitor = this_try.settle(self.monitor_of(object, &header))?.flatten();
                lock.monitor = monitor.map(|monitor| monitor.0);
                lock.displaced = this_try.settle(self.displaced(object, word, &header))?.flatten();
                let holder = this_try.settle(self.steady_holder(object, &lock, roster))?;
                lock.holder = holder.unwrap_or(Holder::Unknown);
                if lock.holder == Holder::Unknown && this_try.failures < SEARCHES && !this_try.is_last {
                    return Err(ProcessError::Unsettled);
                }
            }
        }
        Ok(lock)
    }

    fn require_word(&self, object: &Object, word: MarkWord) -> Result<()> {
        if self.header(object.address)?.0 == word { Ok(()) } else { Err(ProcessError::Unsettled) }
    }

    fn bias(&self, object: &Object, header: &Header, roster: &mut Roster, this_try: Try) -> Result<Bias> {
        let thread = roster.find(self, |thread| Some(thread.address.0) == header.thread)?;
        let identity = thread.map(|thread| this_try.settle(self.identity(thread.address))).transpose()?.flatten();
        let (_, prototype) = self.header(object.class.address + self.tables.offset("Klass::_prototype_header")?)?;
        Ok(Bias { thread: identity.map(|identity| identity.name), expired: prototype.epoch != header.epoch })
    }

    fn monitor_of(&self, object: &Object, header: &Header) -> Result<Option<Address>> {
        let monitor = match (header.state, header.pointer, header.hash) {
            (LockState::Inflated, Some(pointer), _) => Some(Address(pointer)),
            (LockState::Inflated, None, hash) => self.monitor_in_table(object.address, hash.unwrap_or(0))?,
            _ => return Ok(None),
        };
        monitor.map(Some).ok_or(ProcessError::Unsettled)
    }

    fn displaced(&self, object: &Object, word: MarkWord, header: &Header) -> Result<Option<Header>> {
        let member = match (header.state, header.pointer) {
            (LockState::Thin, Some(_)) => "BasicLock::_displaced_header",
            (_, Some(_)) => "ObjectMonitor::_header",
            // With no age either, a stack lock is being inflated at this instant.
            (_, None) => return header.age.map(|_| None).ok_or(ProcessError::Unsettled),
        };
        let place = Address(header.pointer.unwrap_or(0)) + self.tables.offset(member)?;
        let (first, displaced) = self.header(place)?;
        for _ in 0..CONFIRMATIONS {
            self.require_word(object, word)?;
            if self.header(place)?.0 != first {
                return Err(ProcessError::Unsettled);
            }
        }
        self.require_word(object, word)?;
        if displaced.state == LockState::Unlocked { Ok(Some(displaced)) } else { Err(ProcessError::Unsettled) }
    }

    /// A thread can end, or a virtual thread leave its carrier, between being found and being
    /// named. Then a second look does not give the same name.
    fn steady_holder(&self, object: &Object, lock: &Lock, roster: &mut Roster) -> Result<Holder> {
        let holder = self.holder(object, lock, roster)?;
        self.require_word(object, lock.word)?;
        let is_steady = holder == Holder::Nobody || self.holder(object, lock, roster)? == holder;
        if is_steady { Ok(holder) } else { Err(ProcessError::Unsettled) }
    }

    fn holder(&self, object: &Object, lock: &Lock, roster: &mut Roster) -> Result<Holder> {
        let owner = match (lock.monitor, lock.header.state, lock.header.pointer) {
            (Some(monitor), ..) => match self.monitor(Address(monitor))? {
                monitor if monitor.object == object.address => monitor.owner,
                _ => return Err(ProcessError::Unsettled),
            },
            (None, LockState::Thin, Some(lock_record)) => Owner::Pointer(Address(lock_record)),
            (None, ..) => Owner::Anonymous,
        };
        let is_owner = |thread: &JavaThread| match owner {
            Owner::Nobody => false,
            Owner::Pointer(pointer) => thread.address == pointer || thread.stack.contains(&pointer),
            Owner::Id(id) => thread.owner_id == Some(id),
            Owner::Anonymous => thread.lock_stack.contains(&object.address),
        };
        if owner == Owner::Nobody {
            return Ok(Holder::Nobody);
        }
        let found = roster.find(self, is_owner)?.map(|it| self.identity(it.address).map(|who| (it.address, who)));
        Ok(match (found.transpose()?, owner) {
            // Half way through mounting a virtual thread, a carrier has its id and not yet its object.
            (Some((_, who)), Owner::Id(id)) if who.id != id => Holder::Unmounted(id),
            (Some((address, who)), _) => Holder::Thread { name: who.name, address: address.0 },
            (None, Owner::Id(id)) => Holder::Unmounted(id),
            (None, _) => Holder::Unknown,
        })
    }
}
