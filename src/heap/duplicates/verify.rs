//! The pass that sorts suspect arrays into sets of equal contents.

use foldhash::HashSet;
use hashbrown::HashTable;

use crate::hprof::{Array, Elements, Id, Visitor};
use crate::objects::text::Coder;

/// Arrays of one type and equal contents, that all back strings of one coder or all back none.
pub(super) struct Set {
    pub(super) elements: Elements,
    pub(super) length: u32,
    pub(super) coder: Option<Coder>,
    pub(super) arrays: u64,
    /// Several strings may share an array.
    pub(super) strings: u64,
    hash: u64,
    /// Where the verifier keeps its elements.
    range: std::ops::Range<usize>,
}

pub(super) struct Verifier {
    hashes: std::vec::IntoIter<u64>,
    repeated: HashSet<u64>,
    /// The array of each string, in order.
    strings: Vec<(Id, Coder)>,
    /// Where the last search of `strings` ended.
    cursor: usize,
    /// In the order of their first arrays.
    sets: Vec<Set>,
    table: HashTable<usize>,
    /// One copy of each set's elements, then the parts so far of a long array.
    contents: Vec<u8>,
    settled: usize,
}

impl Verifier {
    /// Takes the hash of each array, in the order of the file, and the array of each string.
    pub(super) fn new(hashes: Vec<u64>, mut strings: Vec<(Id, Coder)>) -> Self {
        strings.sort_unstable();
        let mut sorted = hashes.clone();
        sorted.sort_unstable();
        Self {
            repeated: sorted.chunk_by(u64::eq).filter(|equal| equal.len() > 1).map(|equal| equal[0]).collect(),
            hashes: hashes.into_iter(),
            strings,
            cursor: 0,
            sets: Vec::new(),
            table: HashTable::new(),
            contents: Vec::new(),
            settled: 0,
        }
    }

    pub(super) fn sets(&self) -> &[Set] {
        &self.sets
    }

    pub(super) fn contents(&self, set: &Set) -> &[u8] {
        &self.contents[set.range.clone()]
    }

    /// The strings whose characters are in this array.
    fn strings_of(&mut self, array: Id) -> &[(Id, Coder)] {
        // Most dumps list arrays by address, and then the search goes on where the last one ended.
        let (before, after) = self.strings.split_at(self.cursor);
        if before.last().is_some_and(|&(id, _)| id >= array) || after.first().is_some_and(|&(id, _)| id < array) {
            self.cursor = self.strings.partition_point(|&(id, _)| id < array);
        }
        let start = self.cursor;
        self.cursor += match &self.strings[start..] {
            rest @ [_, (second, _), ..] if *second == array => rest.partition_point(|&(id, _)| id == array),
            rest => usize::from(rest.first().is_some_and(|&(id, _)| id == array)),
        };
        &self.strings[start..self.cursor]
    }

    /// The next array's hash, coder and number of strings, unless it is alone of its kind.
    fn suspect(&mut self, array: Array) -> Option<(u64, Option<Coder>, u64)> {
        let hash = *self.hashes.as_slice().first()?;
        let strings = self.strings_of(array.id);
        let (coder, strings) = (strings.first().map(|&(_, coder)| coder), strings.len() as u64);
        (strings > 1 || self.repeated.contains(&hash)).then_some((hash, coder, strings))
    }
}

impl Visitor for Verifier {
    fn array_part(&mut self, array: Array, values: &[u8]) {
        if self.suspect(array).is_some() {
            self.contents.extend_from_slice(values);
        }
    }

    fn array(&mut self, array: Array, values: &[u8]) {
        let suspect = self.suspect(array);
        self.hashes.next();
        let Some((hash, coder, strings)) = suspect else { return };
        self.contents.extend_from_slice(values);
        let is_equal = |&at: &usize| {
            let set = &self.sets[at];
            (set.elements, set.coder) == (array.elements, coder) && self.contents(set) == &self.contents[self.settled..]
        };
        if let Some(&at) = self.table.find(hash, is_equal) {
            self.sets[at].arrays += 1;
            self.sets[at].strings += strings;
            self.contents.truncate(self.settled);
        } else {
            let range = std::mem::replace(&mut self.settled, self.contents.len())..self.contents.len();
            let Array { elements, length, .. } = array;
            self.sets.push(Set { elements, length, coder, arrays: 1, strings, hash, range });
            self.table.insert_unique(hash, self.sets.len() - 1, |&at| self.sets[at].hash);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::ValueKind;

    #[test]
    fn arrays_whose_hashes_collide_stay_apart() {
        let mut verifier = Verifier::new(vec![7; 3], Vec::new());
        let array = |id| Array { id, elements: Elements::Primitives(ValueKind::Byte), length: 2 };
        for (id, contents) in [(8, b"Aa"), (16, b"BB"), (24, b"Aa")] {
            verifier.array(array(id), contents);
        }
        let sets: Vec<_> = verifier.sets().iter().map(|set| (set.arrays, verifier.contents(set))).collect();
        assert_eq!(sets, [(2, &b"Aa"[..]), (1, &b"BB"[..])]);
    }
}
