//! Tells the *links* within a list or a tree from other fields: a link holds an instance of the very
//! class that declares it.

use foldhash::HashMap;

use super::model::{Edge, Graph, MISSING, Node};
use super::slots::FieldId;
use crate::objects::Strength;

pub(super) struct Links<'a> {
    graph: &'a Graph,
    known: HashMap<(FieldId, u32), bool>,
    /// By field: the kind that it held last, and the answer for that. Most fields always hold one kind.
    latest: Vec<Option<(u32, bool)>>,
    /// By kind: whether any of its objects has a link. For most kinds, this spares looking at what they hold.
    is_linked: Vec<bool>,
}

impl<'a> Links<'a> {
    pub(super) fn of(graph: &'a Graph) -> Self {
        let (latest, is_linked) = (vec![None; graph.slots.fields.len()], vec![false; graph.kinds.len()]);
        let mut links = Self { graph, known: HashMap::default(), latest, is_linked };
        for node in graph.nodes() {
            let kind = graph.kind_number(node) as usize;
            if !links.is_linked[kind] && links.leaving(node).next().is_some() {
                links.is_linked[kind] = true;
            }
        }
        links
    }

    /// Whether objects of the kind with this number may have links.
    #[inline]
    pub(super) fn is_linked(&self, kind: u32) -> bool {
        self.is_linked[kind as usize]
    }

    /// The links that are strong references of `holder`.
    #[inline(always)]
    pub(super) fn leaving(&mut self, holder: Node) -> impl Iterator<Item = Edge> {
        let (plan, targets) = self.graph.slots(holder);
        let fields = if plan.has_statics { &[] } else { &plan.fields[..] };
        fields.iter().zip(targets).zip(0..).filter_map(move |((field, &target), slot)| {
            let is_link = field.strength == Strength::Strong && target < MISSING && self.is_link(field.field, target);
            is_link.then_some(Edge { slot, target, strength: Strength::Strong })
        })
    }

    #[inline(always)]
    pub(super) fn is_link(&mut self, field: FieldId, target: Node) -> bool {
        let kind = self.graph.kind_number(target);
        match self.latest[field as usize] {
            Some((latest, is_link)) if latest == kind => is_link,
            _ => self.look_up(field, kind),
        }
    }

    #[cold]
    fn look_up(&mut self, field: FieldId, kind: u32) -> bool {
        let is_link = *self.known.entry((field, kind)).or_insert_with(|| {
            let owner = &self.graph.declared(field).owner;
            self.graph.kinds[kind as usize].class.ancestry().any(|class| class.id == owner.id)
        });
        self.latest[field as usize] = Some((kind, is_link));
        is_link
    }
}
