//! A thread's identity in a runtime, and the state that is its own.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::event::{Event, EventKind, ObjectId, ThreadId};
use super::inflation::MonitorCache;
use super::lightweight::LockStack;
use super::parker::Parker;
use super::pool::address_of;
use super::records::Records;
use super::runtime::Shared;
use super::safepoint::Poll;
use super::sync::{Cell, Lookup, lock};
use crate::vm::ThinLocking;

/// HotSpot's `JavaThread`. The alignment leaves the low bits of its address to the rest of a biased word.
#[repr(align(1024))]
pub(super) struct ThreadState {
    pub(super) poll: Poll,
    pub(super) records: Records,
    pub(super) lock_stack: LockStack,
    pub(super) monitors: MonitorCache,
    pub(super) parker: Parker,
    pub(super) hash_seed: Cell<u64>,
    /// Of the thread that has this state, or had it last.
    id: AtomicUsize,
}

impl ThreadState {
    fn new(shared: &Shared, id: ThreadId) -> Arc<Self> {
        Arc::new(Self {
            poll: Poll::new(shared),
            records: Records::new(),
            lock_stack: LockStack::new(),
            monitors: MonitorCache::new(),
            parker: Parker::new(),
            hash_seed: Cell::new((id.0 as u64) << 40),
            id: AtomicUsize::new(id.0),
        })
    }

    pub(super) fn id(&self) -> ThreadId {
        ThreadId(self.id.load(Relaxed))
    }

    #[inline]
    pub(super) fn address(&self) -> u64 {
        address_of(self)
    }
}

impl PartialEq for ThreadState {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

/// Tells whose an address is. It has the start of each thread's state, and of each block of records that it added.
#[derive(Default)]
pub(super) struct Directory(Lookup<BTreeMap<u64, Arc<ThreadState>>>);

impl Directory {
    pub(super) fn add(&self, start: u64, thread: &Arc<ThreadState>) {
        self.0.with(|starts| starts.insert(start, Arc::clone(thread)));
    }

    /// For the address of a thread or of a record.
    pub(super) fn thread_with(&self, address: u64) -> Arc<ThreadState> {
        let found = self.0.with(|starts| starts.range(..=address).next_back().map(|(_, thread)| Arc::clone(thread)));
        found.expect("a runtime keeps the state of every thread that it has had")
    }
}

/// Ends a thread's timed wait before its time, for a caller that keeps its own clock.
pub(crate) struct Alarm(Arc<ThreadState>);

impl Alarm {
    /// The thread must be in a wait set, or its next timed wait ends at once.
    pub(crate) fn ring(&self) {
        self.0.parker.end_doze();
    }
}

/// The states of a runtime's threads. None is freed, since a word may still be biased to it.
#[derive(Default)]
pub(super) struct Threads {
    pub(super) all: Vec<Arc<ThreadState>>,
    vacant: Vec<Arc<ThreadState>>,
    attached: usize,
}

/// One thread's right to lock the objects of a [`Runtime`](super::Runtime).
///
/// A lock belongs to a `Thread`, not to an operating-system thread: attach once for each, since two
/// that take turns on one would block each other for ever. Dropping it releases the locks of any
/// guards that were leaked. A later thread may get its address, and so inherit its biases.
///
/// It can be sent, but not shared:
///
/// ```compile_fail,E0277
/// fn shared<T: Sync>() {}
/// shared::<oopscope::lock::Thread>();
/// ```
pub struct Thread {
    pub(super) state: Arc<ThreadState>,
    pub(super) shared: Arc<Shared>,
    /// The VM's, one load nearer.
    pub(super) thin_locking: ThinLocking,
    not_sync: PhantomData<std::cell::Cell<()>>,
}

impl Thread {
    /// Gives it the next id, unless it has one.
    pub(super) fn attach(shared: &Arc<Shared>, id: Option<ThreadId>) -> Self {
        let threads = &mut lock(&shared.world).threads;
        let id = id.unwrap_or_else(|| {
            threads.attached += 1;
            ThreadId(threads.attached - 1)
        });
        let state = match threads.vacant.pop() {
            Some(state) => {
                let of = ThreadId(state.id.swap(id.0, Relaxed));
                shared.report(Event { thread: Some(id), object: None, kind: EventKind::AddressReused { of } });
                state
            }
            None => {
                let state = ThreadState::new(shared, id);
                shared.directory.add(state.address(), &state);
                threads.all.push(Arc::clone(&state));
                state
            }
        };
        Self { state, shared: Arc::clone(shared), thin_locking: shared.vm.thin_locking, not_sync: PhantomData }
    }

    /// How events and snapshots name this thread.
    pub fn id(&self) -> ThreadId {
        self.state.id()
    }

    /// What a word that is biased to this thread holds.
    #[inline]
    pub fn address(&self) -> u64 {
        self.state.address()
    }

    pub(crate) fn alarm(&self) -> Alarm {
        Alarm(Arc::clone(&self.state))
    }

    #[inline]
    pub(super) fn report(&self, object: ObjectId, kind: EventKind) {
        if self.shared.is_observed() {
            self.shared.report(Event { thread: Some(self.id()), object: Some(object), kind });
        }
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.operation().exit_all();
        lock(&self.shared.world).threads.vacant.push(Arc::clone(&self.state));
    }
}

impl fmt::Debug for Thread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Thread").field(&self.id().0).finish()
    }
}
