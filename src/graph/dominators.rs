//! The dominator tree. An object *dominates* another if every path from the roots to that one leads
//! through it; it *retains* itself and all that it dominates.
//!
//! This is Semi-NCA (Georgiadis, "Linear-Time Algorithms for Dominators and Related Problems").
//! It works on the numbers that a [`Numbering`] gives to the nodes.
//! Nothing recurses, and each array that is done with serves as a later one: they set the peak of
//! memory, and fresh memory costs as much time as the work on it.

use std::ops::Range;

use super::model::{Graph, Node};
use super::numbering::Numbering;
use crate::objects::Follow;

/// Two arrays with an item for each number, of any value.
type Scratch = [Vec<u32>; 2];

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
        let Numbering { nodes, parents, parents_again, other_edges, spare: mut ancestors } =
            Numbering::of(graph, follow);
        ancestors.clone_from(&parents);
        let mut forest = Forest { ancestors, least: parents_again, path: Vec::new() };
        let lowered = semidominators(&parents, other_edges, &mut forest);
        let mut scratch = [forest.ancestors, forest.least];
        let dominators = immediate_dominators(parents, lowered, &mut scratch);
        Self::in_preorder(nodes, dominators, scratch)
    }

    fn in_preorder(nodes_by_number: Vec<Node>, dominators: Vec<u32>, [mut sizes, mut ends]: Scratch) -> Self {
        let count = dominators.len();
        sizes.fill(1);
        for number in (1..count).rev() {
            sizes[dominators[number] as usize] += sizes[number];
        }
        // Once a number has its position, its size gives way to the position of its next child.
        let (mut positions, mut next_child) = (dominators, sizes);
        (ends[0], next_child[0]) = (count as u32, 1);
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

/// Each number whose semidominator is not its parent, with that, the highest number first.
fn semidominators(parents: &[u32], mut other_edges: Vec<u64>, forest: &mut Forest) -> Vec<(u32, u32)> {
    other_edges.sort_unstable();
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
fn immediate_dominators(parents: Vec<u32>, mut lowered: Vec<(u32, u32)>, [jumps, depths]: &mut Scratch) -> Vec<u32> {
    let mut dominators = parents;
    (jumps[0], depths[0]) = (0, 0);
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
