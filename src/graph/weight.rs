//! Some objects, counted and weighed.

use std::ops::AddAssign;

use super::model::{Graph, Node, Sizes};

/// A number of objects and their size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Weight {
    /// How many objects there are.
    pub instances: u64,
    /// Their bytes on the heap's own VM, then on each VM that it is projected onto.
    pub bytes: Vec<u64>,
}

impl Weight {
    pub(crate) fn none(vms: usize) -> Self {
        Self { instances: 0, bytes: vec![0; vms] }
    }

    pub(crate) fn of(graph: &Graph, nodes: impl IntoIterator<Item = Node>, sizes: &[impl Sizes]) -> Self {
        let mut weight = Self::none(sizes.len());
        nodes.into_iter().for_each(|node| weight.add(graph, node, sizes));
        weight
    }

    #[inline]
    pub(super) fn add(&mut self, graph: &Graph, node: Node, sizes: &[impl Sizes]) {
        self.instances += u64::from(graph.kind(node).is_counted);
        for (bytes, sizes) in self.bytes.iter_mut().zip(sizes) {
            *bytes = bytes.saturating_add(graph.size(node, sizes));
        }
    }
}

impl AddAssign<&Self> for Weight {
    fn add_assign(&mut self, other: &Self) {
        self.instances += other.instances;
        self.bytes.iter_mut().zip(&other.bytes).for_each(|(bytes, more)| *bytes = bytes.saturating_add(*more));
    }
}
