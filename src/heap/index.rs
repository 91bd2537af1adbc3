//! Gives objects small numbers, in the order of their addresses.

use foldhash::HashMap;

use crate::hprof::Id;

/// Ids that agree in all but this many low bits share a page. A heap may lie anywhere in the
/// address space, in several pieces, but each piece is dense.
const PAGE_BITS: u32 = 12;

pub(super) struct ObjectIndex {
    /// The low bits of each id, in order.
    offsets: Vec<u16>,
    /// The numbers of each page's objects.
    pages: HashMap<u64, (u32, u32)>,
}

impl ObjectIndex {
    /// There must be fewer than `u32::MAX` ids.
    pub(super) fn new(mut ids: Vec<Id>) -> Self {
        // This sort is quick on the long ascending runs that most collectors write.
        ids.sort();
        ids.dedup();
        let mut index = Self { offsets: Vec::with_capacity(ids.len()), pages: HashMap::default() };
        for page in ids.chunk_by(|a, b| a >> PAGE_BITS == b >> PAGE_BITS) {
            let start = index.len() as u32;
            index.offsets.extend(page.iter().map(|&id| offset(id)));
            index.pages.insert(page[0] >> PAGE_BITS, (start, index.len() as u32));
        }
        index
    }

    pub(super) fn len(&self) -> usize {
        self.offsets.len()
    }

    /// `None` for null, and for an id that no object in the dump has.
    #[inline]
    pub(super) fn number(&self, id: Id) -> Option<u32> {
        let &(start, end) = if id == 0 { None } else { self.pages.get(&(id >> PAGE_BITS)) }?;
        let at = self.offsets[start as usize..end as usize].binary_search(&offset(id)).ok()?;
        Some(start + at as u32)
    }
}

fn offset(id: Id) -> u16 {
    (id & ((1 << PAGE_BITS) - 1)) as u16
}
