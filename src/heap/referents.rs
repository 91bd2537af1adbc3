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
/// References lead all over the heap. Marking this many in a row makes their cache misses overlap.
const MARKED_AT_ONCE: usize = 512;
const NO_PAGE: u64 = u64::MAX;

/// The ids that some field, element or root holds.
pub(super) struct Referents {
    bits: Vec<u8>,
    /// Where each page starts in `bits`.
    pages: HashMap<u64, usize>,
    recent: Box<[(u64, usize); RECENT]>,
    /// The first `waiting` of these have no bit yet.
    unmarked: Box<[Id; MARKED_AT_ONCE]>,
    waiting: usize,
    /// Whether some references went unseen.
    pub(super) is_incomplete: bool,
}

impl Default for Referents {
    fn default() -> Self {
        let recent = Box::new([(NO_PAGE, 0); RECENT]);
        let unmarked = Box::new([0; MARKED_AT_ONCE]);
        Self { bits: Vec::new(), pages: HashMap::default(), recent, unmarked, waiting: 0, is_incomplete: false }
    }
}

impl Referents {
    #[inline(always)]
    pub(super) fn add(&mut self, id: Id) {
        // A null is overwritten by the next id, which spares a branch that cannot be predicted.
        self.unmarked[self.waiting % MARKED_AT_ONCE] = id;
        self.waiting += usize::from(id != 0);
        if self.waiting == MARKED_AT_ONCE {
            self.settle();
        }
    }

    /// Until this is called, [`Self::contains`] may lack the latest ids.
    #[inline(never)]
    pub(super) fn settle(&mut self) {
        let waiting = std::mem::take(&mut self.waiting);
        let mut places = [(0, 0); MARKED_AT_ONCE];
        for (at, (byte, bit)) in places[..waiting].iter_mut().enumerate() {
            let id = self.unmarked[at];
            if let Some(start) = self.recent(id >> PAGE_BITS).or_else(|| self.turn_to(id >> PAGE_BITS)) {
                (*byte, *bit) = ((start + place(id).0) as u32, place(id).1);
            }
        }
        // The shorter a loop, the more of its reads are under way at once.
        std::hint::black_box(places[..waiting].iter().fold(0, |read, &(byte, _)| read ^ self.bits[byte as usize]));
        places[..waiting].iter().for_each(|&(byte, bit)| self.bits[byte as usize] |= bit);
    }

    #[inline(always)]
    fn recent(&self, page: u64) -> Option<usize> {
        let (known, start) = self.recent[page as usize % RECENT];
        (known == page).then_some(start)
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
        let start = self.recent(id >> PAGE_BITS).or_else(|| self.pages.get(&(id >> PAGE_BITS)).copied());
        start.is_some_and(|start| self.bits[start + byte] & bit != 0)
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
