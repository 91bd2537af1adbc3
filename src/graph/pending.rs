//! The nodes that a search has yet to visit.
//!
//! A long array leads all over the heap, and visiting its elements one by one would wait for memory
//! each time. So the next few are *fetched* together: read once, so that their cache misses overlap.

use super::model::{Graph, Node};

/// The most nodes that are fetched together.
pub(super) const FETCHED_AT_ONCE: usize = 64;

impl Graph {
    /// Brings the first few of `nodes` into the processor's cache, with what `beside` reads of each.
    #[inline]
    pub(super) fn fetch(&self, nodes: impl Iterator<Item = Node>, beside: impl Fn(Node) -> u32) {
        let read = nodes.take(FETCHED_AT_ONCE).fold(0, |read, node| read ^ self.kind_number(node) ^ beside(node));
        std::hint::black_box(read);
    }
}

/// Nodes for a depth-first search, each with a `T`.
pub(super) struct Stack<T> {
    items: Vec<(Node, T)>,
    /// The items from this place up have been fetched, or were pushed a moment ago.
    fetched_from: usize,
}

impl<T> Stack<T> {
    pub(super) const fn new() -> Self {
        Self { items: Vec::new(), fetched_from: 0 }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, node: Node, with: T) {
        self.items.push((node, with));
    }

    /// `beside` is as for [`Graph::fetch`].
    #[inline(always)]
    pub(super) fn pop(&mut self, graph: &Graph, beside: impl Fn(Node) -> u32) -> Option<(Node, T)> {
        let len = self.items.len();
        if len <= self.fetched_from || len > self.fetched_from + 4 * FETCHED_AT_ONCE {
            self.fetched_from = len.saturating_sub(FETCHED_AT_ONCE);
            graph.fetch(self.items[self.fetched_from..].iter().map(|&(node, _)| node), beside);
        }
        self.items.pop()
    }
}
