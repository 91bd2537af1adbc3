//! The inflated lock: HotSpot's `ObjectMonitor`.
//!
//! ```text
//! state = owner | QUEUED | AWAKE
//! owner    0, ANONYMOUS, or the address of a thread
//! QUEUED   a thread is in the contention queue or the entry list
//! AWAKE    the first of them has been woken, so a release need not wake another
//! ```
//!
//! The flags change only under the queues' mutex. No wake-up is lost, because a thread goes to sleep
//! only after one atomic step that finds an owner, sets `QUEUED` and (if it was woken) clears `AWAKE`;
//! and that owner's release is one atomic step that reads both flags. A release hands nothing over:
//! the woken thread competes with any newcomer.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use super::event::{EventKind, ObjectId};
use super::heap::AtomicWord;
use super::object::Wakeup;
use super::pool::address_of;
use super::queues::{Queues, Waiters};
use super::safepoint::Operation;
use super::sync::{AtomicU64, Cell, Mutex, lock};
use super::thread::{Thread, ThreadState};
use crate::mark::MarkWord;
use crate::parallel::spin_for;

const QUEUED: u64 = 1;
const AWAKE: u64 = 2;
const ANONYMOUS: u64 = 4;
const OWNER: u64 = !(QUEUED | AWAKE);

/// The bounds of the number of looks that a spinning thread takes. A model needs only one.
const SPIN_ROUNDS: std::ops::RangeInclusive<u32> = if cfg!(loom) { 1..=1 } else { 2..=8 };
/// The pauses before each look. They double up to the longest, since each look slows the owner down. They are times,
/// because the processor's pause instruction takes ten times as long on some as on others.
const FIRST_PAUSE: Duration = Duration::from_nanos(400);
const LONGEST_PAUSE: Duration = Duration::from_nanos(3200);
/// An owner that releases this often in one pause comes straight back each time. Taking the lock
/// from it then only moves cache lines between cores, so it is first left a turn of its own.
const RELEASES_IN_A_LOOP: u32 = 3;
const TURN: Duration = Duration::from_micros(50);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Nobody,
    /// Whichever thread has the object on its lock stack.
    Anonymous,
    Thread(u64),
}

/// On cache lines of its own, as its neighbours in the pool serve other locks.
#[repr(align(128))]
pub(super) struct Monitor {
    /// Out of date on a vacant monitor.
    pub(super) object: Cell<ObjectId>,
    /// The object's word, where that has become a pointer.
    pub(super) displaced: AtomicWord,
    state: AtomicU64,
    pub(super) recursions: Cell<usize>,
    /// Grows when spinning pays off on this monitor, and shrinks when it does not.
    spin_rounds: AtomicU32,
    /// Counts them, for spinners only.
    releases: AtomicU32,
    pub(super) queues: Mutex<Queues<Arc<ThreadState>>>,
}

impl Monitor {
    pub(super) fn vacant() -> Self {
        Self {
            object: Cell::new(ObjectId(0)),
            displaced: AtomicWord::new(MarkWord::NEUTRAL),
            state: AtomicU64::new(0),
            recursions: Cell::new(0),
            spin_rounds: AtomicU32::new(0),
            releases: AtomicU32::new(0),
            queues: Mutex::new(Queues::new()),
        }
    }

    /// Readies a vacant monitor, before any word points to it.
    pub(super) fn assign(&self, object: ObjectId, displaced: MarkWord, owner: Owner) {
        let state = match owner {
            Owner::Nobody => 0,
            Owner::Anonymous => ANONYMOUS,
            Owner::Thread(address) => address,
        };
        self.object.set(object);
        self.displaced.store(displaced);
        self.state.store(state, Relaxed);
        self.spin_rounds.store(*SPIN_ROUNDS.end(), Relaxed);
    }

    /// A word that points here.
    #[inline]
    pub(super) fn as_word(&self) -> MarkWord {
        MarkWord::pointing_to_monitor(address_of(self))
    }

    #[inline]
    pub(super) fn owner(&self) -> Owner {
        match self.state.load(Acquire) & OWNER {
            0 => Owner::Nobody,
            ANONYMOUS => Owner::Anonymous,
            address => Owner::Thread(address),
        }
    }

    /// A thread that uses the monitor outside an operation leaves its queue only once it is the owner.
    pub(super) fn is_idle(&self) -> bool {
        let queues = lock(&self.queues);
        self.owner() == Owner::Nobody && !queues.has_contenders() && queues.waiting.is_empty()
    }

    /// Puts a name to the anonymous owner.
    pub(super) fn claim(&self, thread: &Operation, recursions: usize) {
        self.state.fetch_xor(ANONYMOUS | thread.address(), Relaxed);
        self.recursions.set(recursions);
    }

    #[inline]
    pub(super) fn enter(&self, thread: &Operation) {
        if !self.try_acquire(thread) {
            if self.owner() == Owner::Thread(thread.address()) {
                self.recursions.set(self.recursions.get() + 1);
            } else {
                self.contend(thread);
            }
        }
        thread.report(self.object.get(), EventKind::MonitorEnter { recursions: self.recursions.get() });
    }

    /// For the owner, in an operation.
    #[inline]
    pub(super) fn exit(&self, thread: &Thread) -> EventKind {
        let remaining = self.recursions.get().checked_sub(1);
        match remaining {
            Some(recursions) => self.recursions.set(recursions),
            None => self.release(thread),
        }
        EventKind::MonitorExit { released: remaining.is_none() }
    }

    pub(super) fn wait(&self, thread: &Operation, timeout: Option<Duration>) -> Wakeup {
        let recursions = self.recursions.replace(0);
        // Joining the wait set before the release is what keeps the next owner's notification from being lost.
        lock(&self.queues).waiting.push_back(Arc::clone(&thread.state));
        self.release(thread);
        thread.report(self.object.get(), EventKind::Waiting);
        let wakeup = thread.outside(|thread| self.sleep_until_notified(thread, timeout));
        self.recursions.set(recursions);
        thread.report(self.object.get(), EventKind::MonitorEnter { recursions });
        wakeup
    }

    /// Returns whether there was a waiter. It is woken only when its turn comes.
    pub(super) fn notify(&self, thread: &Operation, waiters: Waiters) -> bool {
        let mut queues = lock(&self.queues);
        let had_waiter = !queues.waiting.is_empty();
        while let Some(waiter) = queues.notify_next(waiters, thread.shared.vm.release.wake_order()) {
            self.state.fetch_or(QUEUED, Relaxed);
            thread.report(self.object.get(), EventKind::Notified { waiter: waiter.id() });
            if waiters == Waiters::Oldest {
                break;
            }
        }
        had_waiter
    }

    #[inline]
    pub(super) fn try_acquire(&self, thread: &Thread) -> bool {
        let take = |state| (state & OWNER == 0).then_some(state | thread.address());
        self.state.fetch_update(Acquire, Relaxed, take).is_ok()
    }

    #[cold]
    fn contend(&self, thread: &Operation) {
        if self.spin(thread) {
            return;
        }
        if thread.shared.vm.monitor_table {
            thread.claim_inflated_entries();
        }
        if !self.acquire_or_join(thread, &mut lock(&self.queues)) {
            thread.outside(|thread| self.sleep_until_acquired(thread));
        }
    }

    fn spin(&self, thread: &Thread) -> bool {
        let rounds = self.spin_rounds.load(Relaxed);
        let won = (0..rounds).any(|round| {
            let before = self.releases.load(Relaxed);
            spin_for(LONGEST_PAUSE.min(FIRST_PAUSE * (1 << round)));
            if round == 0 && self.releases.load(Relaxed).wrapping_sub(before) >= RELEASES_IN_A_LOOP {
                spin_for(TURN);
            }
            self.try_acquire(thread)
        });
        let adapted = if won { rounds + 2 } else { rounds - 1 };
        self.spin_rounds.store(adapted.clamp(*SPIN_ROUNDS.start(), *SPIN_ROUNDS.end()), Relaxed);
        thread.report(self.object.get(), EventKind::Spun { won });
        won
    }

    /// In one step, takes a free monitor, or else sets `QUEUED` and clears `cleared`.
    fn acquire_or_flag(&self, thread: &Thread, cleared: u64) -> bool {
        let change =
            |state| Some(if state & OWNER == 0 { state | thread.address() } else { state & !cleared | QUEUED });
        let acquired = self.state.fetch_update(Acquire, Relaxed, change).is_ok_and(|before| before & OWNER == 0);
        if !acquired {
            thread.report(self.object.get(), EventKind::Parked);
        }
        acquired
    }

    fn acquire_or_join(&self, thread: &Thread, queues: &mut Queues<Arc<ThreadState>>) -> bool {
        let acquired = self.acquire_or_flag(thread, 0);
        if !acquired {
            queues.arrive(Arc::clone(&thread.state), thread.shared.vm.release.wake_order());
        }
        acquired
    }

    /// For a thread in any of the queues.
    fn sleep_until_acquired(&self, thread: &Thread) {
        loop {
            thread.state.parker.park();
            let acquired = self.try_acquire(thread) || self.spin(thread);
            let mut queues = lock(&self.queues);
            if acquired || self.acquire_or_flag(thread, AWAKE) {
                queues.entry.pop_front();
                self.state.fetch_and(if queues.has_contenders() { !AWAKE } else { OWNER }, Relaxed);
                return;
            }
        }
    }

    fn sleep_until_notified(&self, thread: &Thread, timeout: Option<Duration>) -> Wakeup {
        let mut wakeup = Wakeup::Notified;
        if let Some(timeout) = timeout {
            thread.state.parker.doze(timeout);
            let mut queues = lock(&self.queues);
            if queues.stop_waiting(&thread.state) {
                thread.report(self.object.get(), EventKind::TimedOut);
                wakeup = Wakeup::TimedOut;
                if self.acquire_or_join(thread, &mut queues) {
                    return wakeup;
                }
            }
        }
        self.sleep_until_acquired(thread);
        wakeup
    }

    #[inline]
    fn release(&self, thread: &Thread) {
        self.releases.store(self.releases.load(Relaxed).wrapping_add(1), Relaxed);
        if self.state.fetch_sub(thread.address(), Release) & !OWNER == QUEUED {
            self.wake_successor(thread);
        }
    }

    #[cold]
    fn wake_successor(&self, thread: &Thread) {
        let mut queues = lock(&self.queues);
        // If there is a new owner, the duty passes to it.
        if self.state.compare_exchange(QUEUED, QUEUED | AWAKE, Relaxed, Relaxed).is_ok()
            && let Some(next) = queues.successor()
        {
            thread.report(self.object.get(), EventKind::Woke { next: next.id() });
            drop(queues);
            next.parker.unpark();
        }
    }
}
