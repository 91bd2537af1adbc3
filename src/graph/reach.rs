//! What the roots keep alive, and what some objects reach and retain.

use super::model::{Graph, Node, NodeSet, Root, Source};
use crate::objects::{Follow, Strength};

/// How firmly the roots hold an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Alive,
    /// Only through a weak or a soft reference.
    Weak,
    /// Only through a phantom reference or a finalizer.
    Phantom,
    Unreachable,
}

/// The standing of every node.
pub(crate) struct Standings(Vec<Standing>);

impl Standings {
    pub(crate) fn of(graph: &Graph, follow: Follow) -> Self {
        let mut standings = vec![Standing::Unreachable; graph.len()];
        let mut starts: Vec<Node> = graph.roots.iter().map(|root| root.node).collect();
        let (mut weak, mut phantom) = (Vec::new(), Vec::new());
        for standing in [Standing::Alive, Standing::Weak, Standing::Phantom] {
            graph.flood(
                starts,
                |edge| {
                    let later = match (edge.strength, standing) {
                        (Strength::Weak, Standing::Alive) if follow == Follow::Strong => &mut weak,
                        (Strength::Phantom, Standing::Alive | Standing::Weak) => &mut phantom,
                        _ => return true,
                    };
                    later.push(edge.target);
                    false
                },
                |node| {
                    let known = &mut standings[node as usize];
                    let is_new = *known == Standing::Unreachable;
                    if is_new {
                        *known = standing;
                    }
                    is_new
                },
            );
            starts = std::mem::take(if standing == Standing::Alive { &mut weak } else { &mut phantom });
        }
        Self(standings)
    }

    #[inline]
    pub(crate) fn get(&self, node: Node) -> Standing {
        self.0[node as usize]
    }
}

/// What some objects reach and retain, themselves included.
pub(crate) struct Reach {
    pub(crate) reached: NodeSet,
    /// What stays alive without them.
    independent: NodeSet,
}

impl Reach {
    /// A `Class` object leads to its static fields only if it is among the `named` objects, which
    /// are starts too.
    pub(crate) fn of(graph: &Graph, instances: &[Node], named: &[Node], follow: Follow) -> Self {
        let classes: Vec<_> = named.iter().filter_map(|&node| graph.mirrored(node)).map(|class| class.id).collect();
        let is_of_named_class =
            |source| matches!(source, Source::Static(field) if classes.contains(&graph.declared(field).owner.id));
        let (statics, roots): (Vec<Root>, Vec<Root>) =
            graph.roots.iter().partition(|root| is_of_named_class(root.source));
        let starts = instances.iter().chain(named).copied();

        let mut reached = NodeSet::new(graph);
        let from = starts.clone().chain(statics.iter().map(|root| root.node));
        graph.flood(from, |edge| edge.strength.is_followed(follow), |node| reached.insert(node));

        let (mut barred, mut independent) = (NodeSet::new(graph), NodeSet::new(graph));
        starts.for_each(|node| _ = barred.insert(node));
        graph.flood(
            roots.iter().map(|root| root.node),
            |edge| edge.strength.keeps_alive(follow),
            |node| !barred.contains(node) && independent.insert(node),
        );
        Self { reached, independent }
    }

    /// Whether the node is reached, is alive, and would not be without the objects.
    pub(crate) fn retains(&self, node: Node, standings: &Standings) -> bool {
        self.reached.contains(node) && !self.independent.contains(node) && standings.get(node) == Standing::Alive
    }
}
