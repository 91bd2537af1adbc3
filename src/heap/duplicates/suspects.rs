//! The pass that hashes objects, and lists strings.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use super::candidates::Candidates;
use crate::graph::Node;
use crate::hprof::{Array, Id, Visitor};
use crate::objects::text::Coder;

/// Short, because there is one for each object. A collision costs only a comparison.
pub(super) type Hash = u32;

pub(super) type NodeOf<'a> = &'a dyn Fn(Id) -> Option<Node>;

/// A string and its array.
#[derive(Clone, Copy, Debug)]
pub(super) struct StringOf {
    pub(super) array: Id,
    pub(super) string: Node,
    pub(super) coder: Coder,
}

pub(super) struct Suspects<'a> {
    candidates: &'a Candidates,
    node_of: NodeOf<'a>,
    hasher: RandomState,
    /// The hash of the parts so far of a long array.
    leading_parts: u64,
    /// One for each candidate, in the order of the file.
    pub(super) hashes: Vec<Hash>,
    pub(super) strings: Vec<StringOf>,
}

impl<'a> Suspects<'a> {
    pub(super) fn new(candidates: &'a Candidates, node_of: NodeOf<'a>) -> Self {
        let hasher = RandomState::default();
        Self { candidates, node_of, hasher, leading_parts: 0, hashes: Vec::new(), strings: Vec::new() }
    }
}

impl Visitor for Suspects<'_> {
    #[inline(always)]
    fn instance(&mut self, id: Id, class: Id, values: &[u8]) {
        if let Some(string) = self.candidates.string.as_ref().filter(|string| string.id == class) {
            if let Some(((array, coder), string)) = string.array_in(values).zip((self.node_of)(id)) {
                self.strings.push(StringOf { array, string, coder });
            }
        } else if self.candidates.has_instance(class, values) {
            self.hashes.push(self.hasher.hash_one((class, values)) as Hash);
        }
    }

    fn array_part(&mut self, _: Array, values: &[u8]) {
        self.leading_parts = self.hasher.hash_one((self.leading_parts, values));
    }

    #[inline(always)]
    fn array(&mut self, array: Array, values: &[u8]) {
        let leading_parts = std::mem::take(&mut self.leading_parts);
        if self.candidates.has_array(array.elements) {
            self.hashes.push(self.hasher.hash_one((leading_parts, array.elements, values)) as Hash);
        }
    }
}
