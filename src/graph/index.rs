//! Gives objects small numbers, in the order of their addresses.
//!
//! A heap may lie anywhere in the address space, in several pieces, but each piece is dense. So the
//! index is a bitmap, cut into pages, and an object's number is the count of set bits before its own.

use super::Node;
use crate::address::Address;
use crate::objects::IdMap;

const WORDS_PER_PAGE: usize = 8;
const BITS_PER_PAGE: u64 = 64 * WORDS_PER_PAGE as u64;
/// Objects are aligned to 8 bytes. Rotating, not shifting, keeps apart the ids that are no addresses.
const ALIGNMENT_BITS: u32 = 3;

#[derive(Clone, Copy, Default)]
struct Page {
    words: [u64; WORDS_PER_PAGE],
    /// The number of each word's first object.
    firsts: [Node; WORDS_PER_PAGE],
}

/// Collects addresses in any order.
#[derive(Default)]
pub(super) struct IndexBuilder {
    pages: Vec<Page>,
    places: IdMap<u32>,
}

impl IndexBuilder {
    #[inline]
    pub(super) fn add(&mut self, address: Address) {
        let (key, word, bit) = split(address);
        let place = self.places.get(key).unwrap_or_else(|| self.add_page(key));
        self.pages[place as usize].words[word] |= bit;
    }

    #[cold]
    fn add_page(&mut self, key: u64) -> u32 {
        let place = self.pages.len() as u32;
        self.pages.push(Page::default());
        self.places.insert(key, place);
        place
    }

    /// There must be fewer addresses than a [`Node`] can count.
    pub(super) fn finish(self) -> Index {
        let Self { mut pages, places } = self;
        let mut in_order: Vec<(u64, u32)> = places.iter().collect();
        in_order.sort_unstable();
        let mut len = 0;
        for &(_, place) in &in_order {
            let Page { words, firsts } = &mut pages[place as usize];
            for (word, first) in words.iter().zip(firsts) {
                *first = len;
                len += word.count_ones();
            }
        }
        Index { pages, places, in_order, len }
    }
}

pub(super) struct Index {
    pages: Vec<Page>,
    places: IdMap<u32>,
    in_order: Vec<(u64, u32)>,
    len: u32,
}

impl Index {
    pub(super) fn len(&self) -> usize {
        self.len as usize
    }

    /// `None` for null, and for an address at which there is no object.
    #[inline(always)]
    pub(super) fn node(&self, address: Address) -> Option<Node> {
        let (key, word, bit) = split(address.non_null()?);
        let page = &self.pages[self.places.get(key)? as usize];
        (page.words[word] & bit != 0).then(|| page.firsts[word] + (page.words[word] & (bit - 1)).count_ones())
    }

    pub(super) fn address(&self, node: Node) -> Address {
        let after = self.in_order.partition_point(|&(_, place)| self.pages[place as usize].firsts[0] <= node);
        let (key, place) = self.in_order[after - 1];
        let page = &self.pages[place as usize];
        let word = page.firsts.partition_point(|&first| first <= node) - 1;
        let without_earlier = (page.firsts[word]..node).fold(page.words[word], |bits, _| bits & (bits - 1));
        let position = key * BITS_PER_PAGE + 64 * word as u64 + u64::from(without_earlier.trailing_zeros());
        Address(position.rotate_left(ALIGNMENT_BITS))
    }
}

/// The page, the word in it, and the bit in that.
#[inline]
fn split(address: Address) -> (u64, usize, u64) {
    let position = address.0.rotate_right(ALIGNMENT_BITS);
    (position / BITS_PER_PAGE, (position % BITS_PER_PAGE / 64) as usize, 1 << (position % 64))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn numbers_and_addresses_match_one_to_one(
            addresses in proptest::collection::hash_set(prop_oneof![1..20_000u64, 1..u64::MAX], 1..400),
        ) {
            let mut builder = IndexBuilder::default();
            addresses.iter().for_each(|&address| builder.add(Address(address)));
            let index = builder.finish();
            prop_assert_eq!(index.len(), addresses.len());
            for &address in &addresses {
                prop_assert_eq!(index.address(index.node(Address(address)).unwrap()), Address(address));
                prop_assert_eq!(index.node(Address(address + 1)).is_some(), addresses.contains(&(address + 1)));
            }
        }
    }
}
