//! The dominator tree. An object *dominates* another if every path from the roots to that one leads
//! through it; it *retains* itself and all that it dominates.
//!
//! This is Semi-NCA (Georgiadis, "Linear-Time Algorithms for Dominators and Related Problems").
//! A *number* is a node's place in a depth-first search, and 0 stands for all roots together.
//! Nothing recurses, and each array is dropped or reused as early as it can be: they set the peak
//! of memory.

use std::ops::Range;

use super::model::{FETCHED_AT_ONCE, Graph, NULL, Node};
use crate::objects::Follow;

/// The objects that are alive, each directly before those that it dominates. A *position* is a
/// place in this order; position 0 is the top of the tree, which is no object.
pub(super) struct DominatorTree {
    nodes: Vec<Node>,
    /// The position after the last that each dominates.
    ends: Vec<u32>,
}

impl DominatorTree {
    pub(super) const TOP: u32 = 0;

    pub(super) fn of(graph: &Graph, follow: Follow) -> Self {
        let Search { nodes, parents, other_edges } = Search::of(graph, follow);
        let lowered = semidominators(&parents, other_edges);
        Self::in_preorder(nodes, immediate_dominators(parents, lowered))
    }

    fn in_preorder(nodes_by_number: Vec<Node>, dominators: Vec<u32>) -> Self {
        let count = dominators.len();
        let mut sizes = vec![1u32; count];
        for number in (1..count).rev() {
            sizes[dominators[number] as usize] += sizes[number];
        }
        // Once a number has its position, its size gives way to the position of its next child.
        let (mut positions, mut next_child) = (dominators, sizes);
        let mut ends = vec![count as u32; count];
        next_child[0] = 1;
        for number in 1..count {
            let (dominator, size) = (positions[number] as usize, next_child[number]);
            let position = next_child[dominator];
            next_child[dominator] += size;
            (positions[number], next_child[number]) = (position, position + 1);
            ends[position as usize] = position + size;
        }
        let mut nodes = next_child;
        positions.iter().zip(nodes_by_number).for_each(|(&position, node)| nodes[position as usize] = node);
        Self { nodes, ends }
    }

    /// The position of every object.
    pub(super) fn positions(&self) -> Range<u32> {
        1..self.nodes.len() as u32
    }

    #[inline]
    pub(super) fn node(&self, position: u32) -> Node {
        self.nodes[position as usize]
    }

    /// The positions of all that one retains.
    #[inline]
    pub(super) fn retained(&self, position: u32) -> Range<u32> {
        position..self.ends[position as usize]
    }

    /// The positions that one dominates directly.
    pub(super) fn children(&self, position: u32) -> impl Iterator<Item = u32> {
        let end = self.ends[position as usize];
        let within = move |child: u32| (child < end).then_some(child);
        std::iter::successors(within(position + 1), move |&child| within(self.ends[child as usize]))
    }
}

/// A depth-first search from the roots.
struct Search {
    /// By number.
    nodes: Vec<Node>,
    parents: Vec<u32>,
    /// The edges that the search did not take, as the target's number above the source's. In a heap
    /// most objects have one holder, so these are few.
    other_edges: Vec<u64>,
}

impl Search {
    fn of(graph: &Graph, follow: Follow) -> Self {
        let capacity = graph.len() + 1;
        let mut search = Self {
            nodes: Vec::with_capacity(capacity),
            parents: Vec::with_capacity(capacity),
            other_edges: Vec::new(),
        };
        search.nodes.push(NULL);
        search.parents.push(0);
        let mut numbers = vec![0; graph.len()];
        // The numbers on the way from a root, each with the slot at which to go on.
        let mut path: Vec<(u32, u32)> = Vec::new();
        for root in &graph.roots {
            path.extend(search.cross(0, root.node, &mut numbers).map(|number| (number, 0)));
            while let Some((source, next_slot)) = path.last_mut() {
                let holder = search.nodes[*source as usize];
                let mut edges = graph.edges_from(holder, *next_slot).filter(|edge| edge.strength.keeps_alive(follow));
                match edges.find_map(|edge| Some((search.cross(*source, edge.target, &mut numbers)?, edge.slot))) {
                    Some((number, slot)) => {
                        if (slot + 1) as usize / FETCHED_AT_ONCE > *next_slot as usize / FETCHED_AT_ONCE {
                            let next = graph
                                .edges_from(holder, slot + 1)
                                .take_while(|it| it.slot - slot <= FETCHED_AT_ONCE as u32);
                            graph.fetch(next.map(|edge| edge.target), &numbers);
                        }
                        *next_slot = slot + 1;
                        path.push((number, 0));
                    }
                    None => _ = path.pop(),
                }
            }
        }
        search
    }

    /// Takes note of an edge, and returns the number of its target if that is new.
    #[inline]
    fn cross(&mut self, source: u32, target: Node, numbers: &mut [u32]) -> Option<u32> {
        let number = &mut numbers[target as usize];
        if *number == 0 {
            *number = self.nodes.len() as u32;
            self.nodes.push(target);
            self.parents.push(source);
            return Some(*number);
        }
        // Nothing can come between the top and its own child.
        if self.parents[*number as usize] != 0 {
            self.other_edges.push(u64::from(*number) << 32 | u64::from(source));
        }
        None
    }
}

/// Each number whose semidominator is not its parent, with that, the highest number first.
fn semidominators(parents: &[u32], mut other_edges: Vec<u64>) -> Vec<(u32, u32)> {
    other_edges.sort_unstable();
    let mut forest = Forest { ancestors: parents.to_vec(), least: parents.to_vec(), path: Vec::new() };
    let mut lowered = Vec::new();
    for edges in other_edges.chunk_by(|a, b| a >> 32 == b >> 32).rev() {
        let (target, sources) = ((edges[0] >> 32) as u32, edges.iter().map(|&edge| edge as u32));
        let candidates = sources.map(|source| if source <= target { source } else { forest.least(source, target) });
        if let Some(least) = candidates.min().filter(|&least| least < parents[target as usize]) {
            forest.least[target as usize] = least;
            lowered.push((target, least));
        }
    }
    lowered
}

/// The search tree, with paths that are shortened as they are climbed.
struct Forest {
    ancestors: Vec<u32>,
    /// The least semidominator from each number up to, but without, its entry in `ancestors`.
    least: Vec<u32>,
    path: Vec<u32>,
}

impl Forest {
    /// The least semidominator of `number` and those of its ancestors that are higher than `limit`.
    fn least(&mut self, number: u32, limit: u32) -> u32 {
        let mut top = number as usize;
        while self.ancestors[top] > limit {
            self.path.push(top as u32);
            top = self.ancestors[top] as usize;
        }
        let (ancestor, mut least) = (self.ancestors[top], self.least[top]);
        while let Some(below) = self.path.pop() {
            least = least.min(self.least[below as usize]);
            (self.ancestors[below as usize], self.least[below as usize]) = (ancestor, least);
        }
        least
    }
}

/// A number's dominator is the nearest ancestor of its parent, in the dominator tree, that is no
/// higher than its semidominator.
///
/// Climbing there a step at a time is quadratic for a linked list whose items are also in a map.
/// So each number has a jump as well, with the lengths of Myers' skew-binary lists.
fn immediate_dominators(parents: Vec<u32>, mut lowered: Vec<(u32, u32)>) -> Vec<u32> {
    let mut dominators = parents;
    let (mut jumps, mut depths) = (vec![0u32; dominators.len()], vec![0u32; dominators.len()]);
    for number in 1..dominators.len() {
        let mut dominator = dominators[number] as usize;
        if let Some((_, semidominator)) = lowered.pop_if(|(lowered, _)| *lowered as usize == number) {
            while dominator > semidominator as usize {
                let jump = jumps[dominator];
                dominator = if jump > semidominator { jump } else { dominators[dominator] } as usize;
            }
        }
        let (near, depth) = (jumps[dominator] as usize, depths[dominator]);
        let far = jumps[near];
        let has_two_equal_jumps = depth - depths[near] == depths[near] - depths[far as usize];
        jumps[number] = if has_two_equal_jumps { far } else { dominator as u32 };
        (dominators[number], depths[number]) = (dominator as u32, depth + 1);
    }
    dominators
}
