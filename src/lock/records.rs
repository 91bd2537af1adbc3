//! A thread's lock records: one for each time it has entered a lock and not yet left it.
//!
//! HotSpot keeps them in stack frames. A Rust guard can be moved, leaked or dropped out of order,
//! so ours form a chain that the thread's state owns, oldest first, with the spare ones on top.
//!
//! Searching a long chain again and again would take quadratic time. So a search that gets far down
//! *files* all the records in use: it moves them from the chain to a map. Those that are put to use
//! later start the chain anew, so the fast paths, which look only at its top, never meet a filed one.

use std::collections::BTreeMap;
use std::iter::successors;

use super::event::ObjectId;
use super::heap::Head;
use super::pool::{Pool, address_of};
use super::sync::{Cell, Lookup};
use crate::mark::MarkWord;

/// HotSpot's null displaced word.
pub(super) const REENTRY: MarkWord = MarkWord(0);
/// How many a thread starts with. Each costs a model time.
const FIRST_RECORDS: usize = if cfg!(loom) { 4 } else { 16 };
const LONGEST_SEARCH: usize = 16;
/// The index of the neighbour that a record does not have.
const NONE: usize = usize::MAX;

/// Aligned as on a 64-bit VM, on any host.
#[repr(align(8))]
pub(super) struct Record {
    /// How the lock was entered, and what its exit needs:
    ///
    /// | Word | Entered |
    /// |---|---|
    /// | biasable | under a bias; a revocation turns this into one of the next two |
    /// | unlocked | as a thin lock, replacing this word |
    /// | [`REENTRY`] | again, while an older record has the thin lock |
    /// | inflated | through the monitor that this points to, which is therefore not idle |
    ///
    /// An inflating thread may read it too, but only after it has taken the record out of the mark word,
    /// which keeps the owner from reusing it until that thread is done.
    pub(super) displaced: Cell<MarkWord>,
    /// Out of date on a spare record.
    object: Cell<ObjectId>,
    index: usize,
    below: Cell<usize>,
    above: Cell<usize>,
}

pub(super) struct Records {
    /// The lowest spare record. All below it are in use.
    spare: Cell<usize>,
    pool: Pool<Record, FIRST_RECORDS>,
    /// The filed records of each object, oldest first.
    filed: Lookup<BTreeMap<ObjectId, Vec<usize>>>,
}

impl Record {
    /// Number `index` of a chain that is in order and has `len` records.
    fn new(index: usize, len: usize) -> Self {
        Self {
            displaced: Cell::new(REENTRY),
            object: Cell::new(ObjectId(0)),
            index,
            below: Cell::new(index.checked_sub(1).unwrap_or(NONE)),
            above: Cell::new(if index + 1 < len { index + 1 } else { NONE }),
        }
    }

    #[inline]
    fn is_for(&self, object: &Head) -> bool {
        self.object.get() == object.id
    }
}

impl Records {
    pub(super) fn new() -> Self {
        let pool = Pool::new(|index| Record::new(index, FIRST_RECORDS));
        Self { spare: Cell::new(0), pool, filed: Lookup::default() }
    }

    /// The record at `address`, if it is one of this thread's.
    pub(super) fn at(&self, address: u64) -> Option<&Record> {
        self.pool.at(address)
    }

    /// The record that the next entry will use, unless the chain must grow first.
    #[inline]
    pub(super) fn spare(&self) -> Option<&Record> {
        self.pool.get(self.spare.get()).filter(|spare| spare.above.get() != NONE)
    }

    /// `announce` is told the address at which new records start.
    pub(super) fn spare_or_grow(&self, announce: impl FnOnce(u64)) -> &Record {
        let spare = self.record(self.spare.get());
        if spare.above.get() == NONE {
            let len = 2 * self.pool.len();
            let added = &self.pool.grow(|index| Record::new(index, len))[0];
            self.join(spare.index, added.index);
            announce(address_of(added));
        }
        spare
    }

    /// Puts the spare `record` to use.
    #[inline]
    pub(super) fn push(&self, record: &Record, object: &Head) {
        record.object.set(object.id);
        self.spare.set(record.above.get());
    }

    /// Whether `record` is the top of the chain in use, and is for `object`.
    #[inline]
    pub(super) fn is_top(&self, record: &Record, object: &Head) -> bool {
        record.above.get() == self.spare.get() && record.is_for(object)
    }

    /// Makes the top record spare.
    #[inline]
    pub(super) fn pop(&self, top: &Record) {
        self.spare.set(top.index);
    }

    /// Makes an object's newest record spare. Words point to the others, so they stay where they are.
    pub(super) fn remove(&self, newest: &Record) {
        let spare = self.record(self.spare.get());
        if newest.above.get() != spare.index {
            match newest.above.get() {
                NONE => self.unfile_newest(newest.object.get()),
                above => self.join(newest.below.get(), above),
            }
            self.join(spare.below.get(), newest.index);
            self.join(newest.index, spare.index);
        }
        self.pop(newest);
    }

    pub(super) fn newest_of(&self, object: &Head) -> Option<&Record> {
        for (depth, record) in self.chain().enumerate() {
            if record.is_for(object) {
                return Some(record);
            }
            if depth == LONGEST_SEARCH {
                self.file_chain();
                break;
            }
        }
        self.filed.with(|filed| filed.get(&object.id)?.last().copied()).map(|index| self.record(index))
    }

    /// The records in use for `object`, oldest first.
    pub(super) fn of(&self, object: &Head) -> Vec<&Record> {
        if self.chain().nth(LONGEST_SEARCH).is_some() {
            self.file_chain();
        }
        let filed = self.filed.with(|filed| filed.get(&object.id).cloned()).unwrap_or_default();
        let mut records: Vec<_> = self.chain().filter(|record| record.is_for(object)).collect();
        records.extend(filed.into_iter().rev().map(|index| self.record(index)));
        records.reverse();
        records
    }

    /// The object of each record in use: the chain's, newest first, and then the filed ones.
    pub(super) fn objects(&self) -> Vec<ObjectId> {
        let mut objects: Vec<_> = self.chain().map(|record| record.object.get()).collect();
        self.filed
            .with(|filed| objects.extend(filed.iter().flat_map(|(&id, records)| records.iter().map(move |_| id))));
        objects
    }

    /// The part that is in use, newest first.
    fn chain(&self) -> impl Iterator<Item = &Record> {
        let below = |record: &&Record| self.neighbour(record.below.get());
        successors(below(&self.record(self.spare.get())), below)
    }

    /// A filed record is told from the others in use by having none above it.
    #[cold]
    fn file_chain(&self) {
        let chain: Vec<_> = self.chain().collect();
        for record in chain.into_iter().rev() {
            record.above.set(NONE);
            let object = record.object.get();
            self.filed.with(|filed| filed.entry(object).or_default().push(record.index));
        }
        self.join(NONE, self.spare.get());
    }

    fn unfile_newest(&self, object: ObjectId) {
        self.filed.with(|filed| {
            let records = filed.entry(object).or_default();
            records.pop();
            if records.is_empty() {
                filed.remove(&object);
            }
        });
    }

    fn join(&self, lower: usize, upper: usize) {
        if let Some(record) = self.neighbour(lower) {
            record.above.set(upper);
        }
        if let Some(record) = self.neighbour(upper) {
            record.below.set(lower);
        }
    }

    fn neighbour(&self, index: usize) -> Option<&Record> {
        (index != NONE).then(|| self.record(index))
    }

    fn record(&self, index: usize) -> &Record {
        self.pool.get(index).expect("the chain names only the pool's records")
    }
}
