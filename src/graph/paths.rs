//! One path from the roots to each object, and the names that follow from it.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::links::Links;
use super::model::{Edge, Graph, MISSING, NULL, Node, NodeSet, Root, Source};
use super::pending::FETCHED_AT_ONCE;
use crate::objects::{Class, Follow, ObjectName, Start, Step, Strength};

/// An object that is further from a static field goes by its address.
const MAX_STEPS_IN_NAME: usize = 12;

/// The holder of a node that has no path yet, and that of a root.
const UNREACHED: Node = NULL;
const ROOT: Node = MISSING;

/// The last step of a path.
#[derive(Clone, Copy)]
pub(super) enum Arrival {
    Root(Root),
    Slot { holder: Node, slot: u32 },
}

/// A path starts at a static field if any does, for that can be named. It takes a weak reference
/// or one of the JDK's own lists only if there is no other way.
pub(super) struct Paths<'a> {
    pub(super) graph: &'a Graph,
    /// For each node its holder and the slot there, or [`ROOT`] and its place among the roots.
    arrivals: Vec<(Node, u32)>,
}

impl<'a> Paths<'a> {
    /// The shortest paths, as far as is needed to reach all of `wanted`.
    pub(super) fn to(graph: &'a Graph, follow: Follow, wanted: impl IntoIterator<Item = Node>) -> Self {
        let mut set = NodeSet::new(graph);
        let left = wanted.into_iter().filter(|&node| set.insert(node)).count();
        Finder::new(graph, follow, Some((set, left)), None).run()
    }

    /// Paths to all objects, in which the nodes of a linked structure share one way in.
    pub(super) fn by_structure(graph: &'a Graph, follow: Follow, links: &mut Links<'a>) -> Self {
        Finder::new(graph, follow, None, Some(links)).run()
    }

    /// `None` for an object that is not alive.
    #[inline]
    pub(super) fn arrival(&self, node: Node) -> Option<Arrival> {
        match self.arrivals[node as usize] {
            (UNREACHED, _) => None,
            (ROOT, place) => Some(Arrival::Root(self.graph.roots[place as usize])),
            (holder, slot) => Some(Arrival::Slot { holder, slot }),
        }
    }

    /// What the path to `node` starts from, unless that is too far to name.
    pub(super) fn source(&self, mut node: Node) -> Option<Source> {
        for _ in 0..=MAX_STEPS_IN_NAME {
            match self.arrival(node)? {
                Arrival::Root(root) => return Some(root.source),
                Arrival::Slot { holder, .. } => node = holder,
            }
        }
        None
    }

    /// A name that leads to `node` and to nothing else.
    pub(super) fn name(&self, node: Node, namer: &Namer) -> ObjectName {
        // Other languages allow field names that would not be read back as they are written.
        let reads_back = |name: &ObjectName| name.to_string().parse().is_ok_and(|read: ObjectName| read == *name);
        self.path_name(node, namer).filter(reads_back).unwrap_or_else(|| self.graph.address(node).into())
    }

    fn path_name(&self, mut node: Node, namer: &Namer) -> Option<ObjectName> {
        if let Some(class) = self.graph.mirrored(node) {
            return Some(ObjectName { start: namer.start(class, None), steps: Vec::new() });
        }
        let mut steps = Vec::new();
        while steps.len() <= MAX_STEPS_IN_NAME {
            match self.arrival(node)? {
                Arrival::Slot { holder, slot } => {
                    steps.push(self.step(holder, slot)?);
                    node = holder;
                }
                Arrival::Root(Root { source: Source::Static(field), .. }) => {
                    let field = self.graph.declared(field);
                    steps.reverse();
                    return Some(ObjectName { start: namer.start(&field.owner, Some(field.name())), steps });
                }
                Arrival::Root(Root { node, .. }) => {
                    return Some(ObjectName::from(self.graph.address(node)).then(steps.into_iter().rev()));
                }
            }
        }
        None
    }

    /// `None` for a field that one of a subclass hides.
    fn step(&self, holder: Node, slot: u32) -> Option<Step> {
        let Some(field) = self.graph.field_of(holder, slot) else { return Some(Step::Index(slot)) };
        let field = self.graph.declared(field).field();
        let found = self.graph.class(holder).instance_fields().find(|other| other.shape.name == field.shape.name)?;
        std::ptr::eq(found.place, field.place).then(|| Step::Field(field.shape.name.clone()))
    }
}

/// Names classes, of which several loaders may each have one with the same name.
pub(super) struct Namer<'a>(HashMap<&'a str, u32>);

impl<'a> Namer<'a> {
    pub(super) fn of(graph: &'a Graph) -> Self {
        let mut namesakes = HashMap::default();
        graph.classes().for_each(|class| *namesakes.entry(class.name()).or_default() += 1);
        Self(namesakes)
    }

    pub(super) fn start(&self, class: &Class, field: Option<&str>) -> Start {
        let which = self.0.get(class.name()).is_some_and(|&count| count > 1).then_some(class.id);
        Start::Class { name: class.name().to_owned(), which, field: field.map(str::to_owned) }
    }
}

/// A breadth-first search.
struct Finder<'a, 'l> {
    paths: Paths<'a>,
    follow: Follow,
    queue: VecDeque<Node>,
    /// Edges to take once the strong ones are used up, with their holders.
    last_resort: VecDeque<(Node, Edge)>,
    /// The nodes at which to stop, and how many of them are yet to be found.
    wanted: Option<(NodeSet, usize)>,
    links: Option<&'l mut Links<'a>>,
}

impl<'a, 'l> Finder<'a, 'l> {
    fn new(
        graph: &'a Graph,
        follow: Follow,
        wanted: Option<(NodeSet, usize)>,
        links: Option<&'l mut Links<'a>>,
    ) -> Self {
        let paths = Paths { graph, arrivals: vec![(UNREACHED, 0); graph.len()] };
        Self { paths, follow, queue: VecDeque::new(), last_resort: VecDeque::new(), wanted, links }
    }

    fn run(mut self) -> Paths<'a> {
        let roots = &self.paths.graph.roots;
        let statics = roots.iter().take_while(|root| matches!(root.source, Source::Static(_))).count();
        for places in [0..statics, statics..roots.len()] {
            places.for_each(|place| self.enter(roots[place].node, (ROOT, place as u32)));
            self.drain();
        }
        while let Some((holder, edge)) = self.last_resort.pop_front() {
            self.enter(edge.target, (holder, edge.slot));
            self.drain();
        }
        self.paths
    }

    fn drain(&mut self) {
        let graph = self.paths.graph;
        let mut strong_edges = Vec::new();
        while !matches!(self.wanted, Some((_, 0))) && !self.queue.is_empty() {
            graph.fetch(self.queue.iter().copied(), |_| 0);
            for _ in 0..self.queue.len().min(FETCHED_AT_ONCE) {
                let Some(holder) = self.queue.pop_front() else { break };
                for edge in graph.edges(holder) {
                    if edge.strength == Strength::Strong {
                        strong_edges.push((edge.target, (holder, edge.slot)));
                    } else if edge.strength.keeps_alive(self.follow) {
                        self.last_resort.push_back((holder, edge));
                    }
                    if strong_edges.len() == FETCHED_AT_ONCE {
                        self.enter_all(&mut strong_edges);
                    }
                }
            }
            self.enter_all(&mut strong_edges);
        }
    }

    fn enter_all(&mut self, nodes: &mut Vec<(Node, (Node, u32))>) {
        let Paths { graph, arrivals } = &self.paths;
        graph.fetch(nodes.iter().map(|&(node, _)| node), |node| arrivals[node as usize].0);
        nodes.drain(..).for_each(|(node, arrival)| self.enter(node, arrival));
    }

    /// Reaches `node` if it is new, and with it the whole of any structure that it is a node of.
    #[inline(always)]
    fn enter(&mut self, node: Node, arrival: (Node, u32)) {
        let (graph, next) = (self.paths.graph, self.queue.len());
        self.claim(node, arrival);
        if self.queue.len() > next && self.links.as_ref().is_some_and(|links| links.is_linked(graph.kind_number(node)))
        {
            self.enter_structure(next);
        }
    }

    /// Reaches all that links lead to from the queue's node at `next`, which is its last.
    fn enter_structure(&mut self, mut next: usize) {
        let Some(links) = self.links.take() else { return };
        while let Some(&holder) = self.queue.get(next) {
            links.leaving(holder).for_each(|link| self.claim(link.target, (holder, link.slot)));
            next += 1;
        }
        self.links = Some(links);
    }

    #[inline(always)]
    fn claim(&mut self, node: Node, arrival: (Node, u32)) {
        let known = &mut self.paths.arrivals[node as usize];
        if known.0 == UNREACHED {
            *known = arrival;
            if !self.paths.graph.slots(node).1.is_empty() {
                self.queue.push_back(node);
            }
            if let Some((wanted, left)) = &mut self.wanted {
                *left -= usize::from(wanted.contains(node));
            }
        }
    }
}
