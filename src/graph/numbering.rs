//! A depth-first search from the roots. A *number* is a node's place in it, and 0 stands for all roots together.
//!
//! Filling fresh memory takes as long as the search itself, so another thread writes down what it finds.

use super::model::{Graph, NULL, Node};
use super::pending::Stack;
use crate::objects::Follow;
use crate::parallel;

/// What stands for the number of a node that has none yet.
const UNSEEN: u32 = 0;
/// And for that of a root. The top dominates it whatever else refers to it, so other edges to it do not count.
const ROOT: u32 = u32::MAX;

/// The visits or edges in a batch, and the batches that may wait for the other thread.
const BATCH: usize = 16 << 10;
const WAITING: usize = 32;

pub(super) struct Numbering {
    /// By number.
    pub(super) nodes: Vec<Node>,
    pub(super) parents: Vec<u32>,
    /// A copy, for the caller to change.
    pub(super) parents_again: Vec<u32>,
    /// The edges that the search did not take, as the target's number above the source's. In a heap
    /// most objects have one holder, so these are few.
    pub(super) other_edges: Vec<u64>,
    /// Has room for an item for each number.
    pub(super) spare: Vec<u32>,
}

impl Numbering {
    pub(super) fn of(graph: &Graph, follow: Follow) -> Self {
        let [mut nodes, mut parents, mut parents_again] = [(); 3].map(|()| Vec::with_capacity(graph.len() + 1));
        let mut other_edges = Vec::new();
        let write_down = |batch: &mut Batch| {
            nodes.append(&mut batch.nodes);
            parents_again.extend_from_slice(&batch.parents);
            parents.append(&mut batch.parents);
            other_edges.append(&mut batch.other_edges);
        };
        let spare = parallel::behind(WAITING, write_down, |hand_over| Search::new(graph, follow, hand_over).run());
        Self { nodes, parents, parents_again, other_edges, spare }
    }
}

#[derive(Default)]
struct Batch {
    nodes: Vec<Node>,
    parents: Vec<u32>,
    other_edges: Vec<u64>,
}

struct Search<'a> {
    graph: &'a Graph,
    follow: Follow,
    /// By node.
    numbers: Vec<u32>,
    next_number: u32,
    /// Each target is there with the number of its source.
    pending: Stack<u32>,
    batch: Batch,
    hand_over: &'a mut dyn FnMut(&mut Batch),
}

impl<'a> Search<'a> {
    fn new(graph: &'a Graph, follow: Follow, hand_over: &'a mut dyn FnMut(&mut Batch)) -> Self {
        let top = Batch { nodes: vec![NULL], parents: vec![0], other_edges: Vec::new() };
        let numbers = vec![UNSEEN; graph.len() + 1];
        Self { graph, follow, numbers, next_number: 1, pending: Stack::new(), batch: top, hand_over }
    }

    /// Returns the array that it needs no more.
    fn run(mut self) -> Vec<u32> {
        let mut roots = Vec::new();
        for root in &self.graph.roots {
            if std::mem::replace(&mut self.numbers[root.node as usize], ROOT) == UNSEEN {
                roots.push(root.node);
            }
        }
        for root in roots {
            self.visit(root, 0);
            while let Some((target, source)) = self.pending.pop(self.graph, |node| self.numbers[node as usize]) {
                if self.is_new(source, target) {
                    self.numbers[target as usize] = self.next_number;
                    self.visit(target, source);
                }
            }
        }
        (self.hand_over)(&mut self.batch);
        self.numbers
    }

    #[inline(always)]
    fn visit(&mut self, node: Node, parent: u32) {
        let number = self.next_number;
        self.next_number += 1;
        self.batch.nodes.push(node);
        self.batch.parents.push(parent);
        for edge in self.graph.edges(node).rev() {
            if edge.strength.keeps_alive(self.follow) && self.is_new(number, edge.target) {
                self.pending.push(edge.target, number);
            }
        }
        if self.batch.nodes.len().max(self.batch.other_edges.len()) >= BATCH {
            (self.hand_over)(&mut self.batch);
        }
    }

    /// Takes note of an edge to a target that is not.
    #[inline(always)]
    fn is_new(&mut self, source: u32, target: Node) -> bool {
        let number = self.numbers[target as usize];
        if number != UNSEEN && number != ROOT {
            self.batch.other_edges.push(u64::from(number) << 32 | u64::from(source));
        }
        number == UNSEEN
    }
}
