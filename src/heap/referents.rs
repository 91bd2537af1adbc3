//! Which objects have anything referring to them, found in one pass with a bit for each address.

use foldhash::HashMap;

use crate::hprof::Id;

/// Objects lie at multiples of 8 bytes.
const ALIGNMENT_BITS: u32 = 3;
/// A heap may lie anywhere, in several pieces, so bits are kept for one MiB of addresses at a time.
const PAGE_BITS: u32 = 20;
const PAGE_BYTES: usize = 1 << (PAGE_BITS - ALIGNMENT_BITS - 3);
/// Enough for a heap of 64 GiB.
const MAX_BYTES: usize = 1 << 30;
/// How many pages are found without hashing, which is all of a heap of 4 GiB. An `IdMap` in place of this
/// table of fixed size makes a histogram a fifth slower.
const RECENT: usize = 4096;
const NO_PAGE: u64 = u64::MAX;

/// The ids that some field, element or root holds.
pub(super) struct Referents {
    bits: Vec<u8>,
    /// Where each page starts in `bits`.
    pages: HashMap<u64, usize>,
    recent: Box<[(u64, usize); RECENT]>,
    /// Whether some references went unseen.
    pub(super) is_incomplete: bool,
}

impl Default for Referents {
    fn default() -> Self {
        let recent = Box::new([(NO_PAGE, 0); RECENT]);
        Self { bits: Vec::new(), pages: HashMap::default(), recent, is_incomplete: false }
    }
}

impl Referents {
    #[inline(always)]
    pub(super) fn add(&mut self, id: Id) {
        let page = id >> PAGE_BITS;
        let start = match self.recent[page as usize % RECENT] {
            (known, start) if known == page => Some(start),
            _ => self.turn_to(page),
        };
        if let Some(start) = start {
            let (byte, bit) = place(id);
            self.bits[start + byte] |= bit;
        }
    }

    #[cold]
    fn turn_to(&mut self, page: u64) -> Option<usize> {
        if self.bits.len() >= MAX_BYTES && !self.pages.contains_key(&page) {
            self.is_incomplete = true;
            return None;
        }
        let start = *self.pages.entry(page).or_insert(self.bits.len());
        self.bits.resize(self.bits.len().max(start + PAGE_BYTES), 0);
        self.recent[page as usize % RECENT] = (page, start);
        Some(start)
    }

    pub(super) fn contains(&self, id: Id) -> bool {
        let (byte, bit) = place(id);
        self.pages.get(&(id >> PAGE_BITS)).is_some_and(|start| self.bits[start + byte] & bit != 0)
    }
}

/// The byte of its page, and the bit in that, which stand for an id.
#[inline(always)]
const fn place(id: Id) -> (usize, u8) {
    let index = id >> ALIGNMENT_BITS;
    ((index / 8) as usize % PAGE_BYTES, 1 << (index % 8))
}

/// Objects that nothing is known to refer to. A reference may come after its object in the dump,
/// so the list is weeded as it grows, and is final only at the end.
pub(super) struct Unreferenced<T> {
    objects: Vec<(Id, T)>,
    weed_at: usize,
    most: usize,
}

/// Weeding this few keeps the list in the processor's cache.
const FIRST_WEEDING: usize = 1024;

impl<T> Unreferenced<T> {
    pub(super) const fn all() -> Self {
        Self::latest(usize::MAX)
    }

    /// A list that forgets all but the latest `most`.
    pub(super) const fn latest(most: usize) -> Self {
        Self { objects: Vec::new(), weed_at: FIRST_WEEDING, most }
    }

    #[inline(always)]
    pub(super) fn watch(&mut self, id: Id, about: T, referents: &Referents) {
        self.objects.push((id, about));
        if self.objects.len() >= self.weed_at {
            self.weed(referents);
        }
    }

    #[cold]
    pub(super) fn weed(&mut self, referents: &Referents) {
        self.objects.retain(|&(id, _)| !referents.contains(id));
        self.objects.drain(..self.objects.len().saturating_sub(self.most));
        self.weed_at = FIRST_WEEDING.max(2 * self.objects.len());
    }

    pub(super) fn objects(&self) -> &[(Id, T)] {
        &self.objects
    }
}
