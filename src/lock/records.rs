//! A thread's lock records: one for each time it has entered a lock and not yet left it.
//!
//! HotSpot keeps them in stack frames. A Rust guard can be moved, leaked or dropped out of order,
//! so ours form a chain that the thread's state owns, oldest first, with the spare ones on top.

use std::iter::successors;
use std::sync::Arc;

use super::heap::Head;
use super::link::Link;
use super::sync::Cell;
use crate::mark::MarkWord;

/// HotSpot's null displaced word.
pub(super) const REENTRY: MarkWord = MarkWord(0);

/// Aligned as on a 64-bit VM, on any host.
#[repr(align(8))]
pub(super) struct Record {
    /// The address of the thread's state.
    pub(super) thread: u64,
    /// How the lock was entered, and what its exit needs:
    ///
    /// | Word | Entered |
    /// |---|---|
    /// | biasable | under a bias; a revocation turns this into one of the next two |
    /// | unlocked | as a thin lock, replacing this word |
    /// | [`REENTRY`] | again, while an older record has the thin lock |
    /// | inflated | through the monitor that this points to, which is therefore not idle |
    pub(super) displaced: Cell<MarkWord>,
    /// Out of date on a spare record.
    object: Cell<Option<Link<Head>>>,
    below: Cell<Option<Link<Record>>>,
    above: Cell<Option<Link<Record>>>,
}

pub(super) struct Records {
    /// The lowest spare record. All below it are in use.
    spare: Cell<Link<Record>>,
    owned: std::cell::RefCell<Vec<Arc<Record>>>,
}

impl Record {
    fn new(thread: u64, below: Option<Link<Self>>) -> Arc<Self> {
        let (displaced, object) = (Cell::new(REENTRY), Cell::new(None));
        Arc::new(Self { thread, displaced, object, below: Cell::new(below), above: Cell::new(None) })
    }

    #[inline]
    fn is_for(&self, object: &Head) -> bool {
        self.object.get() == Some(Link::to(object))
    }
}

impl Records {
    pub(super) fn new(thread: u64) -> Self {
        let first = Record::new(thread, None);
        Self { spare: Cell::new(Link::to(&first)), owned: vec![first].into() }
    }

    /// The record that the next entry will use, unless the chain must grow first.
    #[inline]
    pub(super) fn spare(&self) -> Option<Link<Record>> {
        Some(self.spare.get()).filter(|spare| spare.above.get().is_some())
    }

    pub(super) fn spare_or_grow(&self) -> Link<Record> {
        let spare = self.spare.get();
        if spare.above.get().is_none() {
            let added = Record::new(spare.thread, Some(spare));
            spare.above.set(Some(Link::to(&added)));
            self.owned.borrow_mut().push(added);
        }
        spare
    }

    /// Puts the spare `record` to use.
    #[inline]
    pub(super) fn push(&self, record: Link<Record>, object: &Head) {
        record.object.set(Some(Link::to(object)));
        self.spare.set(record.above.get().expect("a spare record is handed out only with another above it"));
    }

    /// Whether `record` is the newest in use, and is for `object`.
    #[inline]
    pub(super) fn is_top(&self, record: Link<Record>, object: &Head) -> bool {
        record.above.get() == Some(self.spare.get()) && record.is_for(object)
    }

    /// Makes the newest record spare.
    #[inline]
    pub(super) fn pop(&self, top: Link<Record>) {
        self.spare.set(top);
    }

    /// Makes any record in use spare. Words point to the others, so they stay where they are.
    pub(super) fn remove(&self, record: Link<Record>) {
        let spare = self.spare.get();
        if record.above.get() != Some(spare) {
            join(record.below.get(), record.above.get());
            join(spare.below.get(), Some(record));
            join(Some(record), Some(spare));
        }
        self.pop(record);
    }

    /// The records in use for `object`, newest first.
    pub(super) fn of(&self, object: &Head) -> impl Iterator<Item = Link<Record>> {
        self.in_use().filter(|record| record.is_for(object))
    }

    /// The object of each record in use, newest first.
    pub(super) fn objects(&self) -> impl Iterator<Item = Link<Head>> + use<> {
        self.in_use().filter_map(|record| record.object.get())
    }

    fn in_use(&self) -> impl Iterator<Item = Link<Record>> + use<> {
        successors(self.spare.get().below.get(), |record| record.below.get())
    }
}

fn join(lower: Option<Link<Record>>, upper: Option<Link<Record>>) {
    if let Some(lower) = lower {
        lower.above.set(upper);
    }
    if let Some(upper) = upper {
        upper.below.set(lower);
    }
}
