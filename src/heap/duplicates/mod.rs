//! Objects with equal contents, and what sharing them would save.
//!
//! One pass hashes every object. The next compares, byte for byte, those whose hash is not unique,
//! so only one copy of each repeated value is ever held.

mod candidates;
mod inlined;
mod suspects;
mod value;
mod verify;

use std::cmp::Reverse;

use candidates::{Candidates, Type};
use suspects::Suspects;
pub use value::Value;
use verify::{Set, Verifier};

use super::graph::HeapGraph;
use super::histogram::Order;
use super::sizes::Sizes;
use crate::graph::{Node, Standing};
use crate::hprof::{Array, Dump, DumpError, Id};
use crate::objects::Follow;
use crate::parallel;
use crate::shape::STRING;

/// What sort of objects a group has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// With the arrays that hold their characters.
    Strings,
    /// All other arrays.
    Arrays,
    /// `Long`, `Integer` and the like.
    Boxes,
    /// Instances of all other classes.
    Instances,
}

/// The bytes of all copies but one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Saving {
    /// On the dump's own VM.
    pub bytes: u64,
    /// On each VM that the heap is projected onto.
    pub projected: Vec<u64>,
}

/// Objects with equal contents.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Group {
    /// Their sort.
    pub kind: Kind,
    /// Their class.
    pub class: String,
    /// How many they are.
    pub copies: u64,
    /// What one in place of all would save.
    pub saving: Saving,
    /// The start of their contents.
    pub value: Value,
    /// The path from a root that holds most of them.
    pub holder: Option<String>,
}

/// The groups of one kind, added up.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subtotal {
    /// The kind.
    pub kind: Kind,
    /// How many groups it has.
    pub groups: u64,
    /// The copies beyond the first of each group.
    pub redundant: u64,
    /// What those take.
    pub saving: Saving,
}

/// The reachable objects that have equal contents. References are equal if they lead to the same object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Duplicates {
    /// The groups that were kept.
    pub groups: Vec<Group>,
    /// Of every group of the classes that were asked for, kept or not.
    pub subtotals: [Subtotal; 4],
    /// Of those subtotals.
    pub saving: Saving,
}

impl Duplicates {
    /// How often [`Self::find`] reads the dump.
    pub(crate) const PASSES: u64 = 2;

    /// The first `top` groups, in `order`, of the classes that are `wanted`, with their savings also
    /// on each VM that `graph` is projected onto. `graph` must be that of `dump`.
    pub fn find(
        dump: &mut Dump,
        graph: &HeapGraph,
        wanted: impl Fn(&str) -> bool,
        order: Order,
        top: usize,
    ) -> Result<Self, DumpError> {
        let inventory = graph.inventory;
        if inventory.is_blanked() {
            return Err(DumpError::Blanked { name: dump.name().to_owned() });
        }
        let is_reachable = |node: Node| graph.standings().get(node) != Standing::Unreachable;
        let node_of = |id: Id| graph.node(id);
        let reachable = |id: Id| node_of(id).filter(|&node| is_reachable(node));
        let sizes = inventory.all_sizes(&graph.projections());
        let candidates = Candidates::new(inventory, &sizes[0], wanted);
        let read_twice = || {
            let mut suspects = Suspects::new(&candidates, &node_of);
            inlined::scan(dump, inventory, &mut suspects)?;
            suspects.strings.retain(|it| is_reachable(it.string));
            let mut verifier = Verifier::new(&candidates, &reachable, suspects.hashes, suspects.strings);
            inlined::scan(dump, inventory, &mut verifier).map(|()| verifier.finish())
        };
        // The first pass does not ask what is reachable, so that is found meanwhile.
        let search_twice = || {
            graph.standings();
            graph.holder_finder(Follow::Weak)
        };
        let (sets, mut holders) = parallel::both(read_twice, search_twice);
        let sets = sets?;

        let mut found: Vec<_> = sets.all().iter().filter_map(|set| Found::of(set, &candidates)).collect();
        let subtotals = [Kind::Strings, Kind::Arrays, Kind::Boxes, Kind::Instances].map(|kind| {
            let groups = found.iter().filter(|group| group.kind == kind);
            let redundant = groups.clone().map(|group| group.set.copies() - 1).sum();
            Subtotal { kind, groups: groups.clone().count() as u64, redundant, saving: saving(groups, &sizes) }
        });
        let total = saving(found.iter(), &sizes);
        found.sort_by_cached_key(|group| Reverse(group.saving(&sizes[0])));
        match order {
            Order::Instances => found.sort_by_key(|group| Reverse(group.set.copies())),
            Order::Name => found.sort_by_key(|group| group.class),
            _ => {}
        }
        found.truncate(top);
        let members = sets.members_of(found.iter().map(|group| group.set));
        let groups = found.iter().zip(holders.main_holders(found.len(), members)).map(|(group, holder)| Group {
            kind: group.kind,
            class: group.class.to_owned(),
            copies: group.set.copies(),
            saving: saving([group].into_iter(), &sizes),
            value: Value::of(group.set, group.kind, sets.contents(group.set), &inventory.census),
            holder,
        });
        Ok(Self { groups: groups.collect(), subtotals, saving: total })
    }
}

/// A group whose value is not decoded yet. There may be millions, of which few are shown.
struct Found<'a> {
    kind: Kind,
    class: &'a str,
    set: &'a Set,
    /// `String`, if the set's arrays are those of strings.
    wrapper: Option<Id>,
}

impl<'a> Found<'a> {
    fn of(set: &'a Set, candidates: &'a Candidates) -> Option<Self> {
        let (kind, class, wrapper) = match set.coder {
            Some(_) => (Kind::Strings, STRING, Some(candidates.string.as_ref().filter(|it| it.is_wanted)?.id)),
            None => candidates.wanted(set.of).map(|(kind, class)| (kind, class, None))?,
        };
        (set.copies() > 1).then_some(Self { kind, class, set, wrapper })
    }

    fn saving(&self, sizes: &Sizes) -> u64 {
        let instance = |class| sizes.instance(class).unwrap_or_default().total();
        let each = match self.set.of {
            Type::Array(elements) => {
                sizes.array_at(Array { id: self.set.first, elements, length: self.set.length }).total()
            }
            Type::Instance(class) => instance(class),
        };
        (self.set.objects - 1) * each + self.wrapper.map_or(0, |string| (self.set.strings - 1) * instance(string))
    }
}

/// `sizes` starts with the dump's own VM.
fn saving<'a>(groups: impl Iterator<Item = &'a Found<'a>> + Clone, sizes: &[Sizes]) -> Saving {
    let on = |sizes| groups.clone().map(|group| group.saving(sizes)).sum();
    Saving { bytes: on(&sizes[0]), projected: sizes[1..].iter().map(on).collect() }
}
