//! What the instances of a class reach.

use foldhash::HashSet;

use super::class_table::ClassTable;
use super::histogram::Histogram;
use super::index::ObjectIndex;
use super::inventory::Inventory;
use super::shapes::Shapes;
use super::tally::Tally;
use crate::hprof::{Array, ClassDump, Dump, DumpError, Elements, Id, Limit, Visitor, number};
use crate::shape::ValueKind;
use crate::vm::Vm;

/// Objects and references are numbered with 32 bits, and this number ends a list.
const END: u32 = u32::MAX;

/// The objects that can be reached from some classes' instances, those included.
pub struct Reach {
    /// The classes that were asked for and have instances.
    pub root_classes: Vec<String>,
    /// How many instances they have.
    pub roots: u64,
    pub histogram: Histogram,
}

impl Reach {
    /// How often [`Self::find`] reads the dump.
    pub const PASSES: u64 = 3;

    /// Follows every reference field and array element. `Class` objects count, but their static
    /// fields are not followed: through them nearly everything reaches everything.
    pub fn find(
        dump: &mut Dump,
        inventory: &Inventory,
        is_root: impl Fn(&str) -> bool,
        projections: &[Vm],
    ) -> Result<Self, DumpError> {
        let (census, shapes) = (&inventory.census, &inventory.shapes);
        let (table, id_size) = (&census.table, census.pass.id_size);
        let name = dump.name().to_owned();
        let too_many = |of| DumpError::TooLarge { name: name.clone(), limit: Limit { most: u64::from(END) - 1, of } };
        let objects = census.tally.objects() + census.tally.mirrors.len() as u64;
        if objects >= u64::from(END) {
            return Err(too_many("objects"));
        }

        let classes = census.tally.instances().map(|(class, _)| class).chain(shapes.class_class);
        let classes: HashSet<_> = classes.filter(|&class| is_root(&table.name(class))).collect();
        let arrays = census.tally.arrays().map(|(elements, _)| elements);
        let arrays: HashSet<_> = arrays.filter(|&elements| is_root(&table.array_name(elements))).collect();
        let array_names = arrays.iter().map(|&elements| table.array_name(elements));
        let mut root_classes: Vec<_> = classes.iter().map(|&class| table.name(class)).chain(array_names).collect();
        root_classes.sort_unstable();
        root_classes.dedup();

        let mut listing = Listing { classes, arrays, ids: Vec::with_capacity(objects as usize), roots: Vec::new() };
        listing.ids.extend(&census.tally.mirrors);
        if shapes.class_class.is_some_and(|class| listing.classes.contains(&class)) {
            listing.roots.extend(&census.tally.mirrors);
        }
        dump.scan(&mut listing)?;
        let index = ObjectIndex::new(listing.ids);

        let mut graph = Graph::new(&index, shapes, table, id_size);
        dump.scan(&mut graph)?;
        if graph.edges.len() >= END as usize {
            return Err(too_many("references"));
        }
        let reached = graph.reached_from(listing.roots.iter().filter_map(|&id| index.number(id)));

        let mut counter = Counter { index: &index, reached, table, tally: Tally::new(id_size) };
        dump.scan(&mut counter)?;
        let histogram = inventory.histogram_of(&counter.tally, projections);
        Ok(Self { root_classes, roots: listing.roots.len() as u64, histogram })
    }
}

/// The first pass: every object, and which are roots.
struct Listing {
    classes: HashSet<Id>,
    arrays: HashSet<Elements>,
    ids: Vec<Id>,
    roots: Vec<Id>,
}

impl Visitor for Listing {
    fn instance(&mut self, id: Id, class: Id, _: &[u8]) {
        self.ids.push(id);
        self.roots.extend(self.classes.contains(&class).then_some(id));
    }

    fn array(&mut self, array: Array, _: &[u8]) {
        self.ids.push(array.id);
        self.roots.extend(self.arrays.contains(&array.elements).then_some(array.id));
    }
}

/// Where an instance's record holds the references that one class declares.
struct References {
    offsets: Vec<usize>,
    /// The nearest superclass that declares any, and how much further on its values start.
    inherited: Option<(usize, usize)>,
}

/// The second pass: the references of each object.
struct Graph<'a> {
    index: &'a ObjectIndex,
    shapes: &'a Shapes,
    /// By place in `shapes`.
    references: Vec<References>,
    id_size: usize,
    /// Where each object's list starts in `edges`.
    starts: Vec<u32>,
    /// Lists of object numbers, each closed by [`END`]. The first is empty.
    edges: Vec<u32>,
    open_list: usize,
}

impl<'a> Graph<'a> {
    fn new(index: &'a ObjectIndex, shapes: &'a Shapes, table: &ClassTable, id_size: u32) -> Self {
        let mut references: Vec<References> = Vec::new();
        for entry in &shapes.entries {
            let (mut offsets, mut size) = (Vec::new(), 0);
            for field in table.class(entry.class).iter().flat_map(|class| &class.fields) {
                offsets.extend((field.kind == ValueKind::Reference).then_some(size));
                size += field.kind.size(id_size) as usize;
            }
            let inherited = entry.superclass.and_then(|place| match &references[place] {
                above if above.offsets.is_empty() => above.inherited.map(|(place, further)| (place, size + further)),
                _ => Some((place, size)),
            });
            references.push(References { offsets, inherited });
        }
        let starts = vec![0; index.len()];
        Self { index, shapes, references, id_size: id_size as usize, starts, edges: vec![END], open_list: 1 }
    }

    fn close_list(&mut self, owner: Id) {
        if self.edges.len() > self.open_list {
            if let Some(owner) = self.index.number(owner) {
                self.starts[owner as usize] = self.open_list as u32;
            }
            self.edges.push(END);
            self.open_list = self.edges.len();
        }
    }

    fn reached_from(self, roots: impl Iterator<Item = u32>) -> Vec<bool> {
        let mut reached = vec![false; self.starts.len()];
        let mut is_new = |object: &u32| !std::mem::replace(&mut reached[*object as usize], true);
        let mut pending = Vec::new();
        for root in roots {
            pending.extend(Some(root).filter(&mut is_new));
            while let Some(object) = pending.pop() {
                let list = self.edges[self.starts[object as usize] as usize..].iter().copied();
                pending.extend(list.take_while(|&target| target != END).filter(&mut is_new));
            }
        }
        reached
    }
}

impl Visitor for Graph<'_> {
    fn instance(&mut self, id: Id, class: Id, values: &[u8]) {
        let mut next = self.shapes.place(class).map(|place| (place, 0));
        while let Some((place, start)) = next.filter(|&(_, start)| start < values.len()) {
            let References { offsets, inherited } = &self.references[place];
            let targets = offsets.iter().map_while(|offset| values.get(start + offset..start + offset + self.id_size));
            self.edges.extend(targets.filter_map(|target| self.index.number(number(target))));
            next = inherited.map(|(place, further)| (place, start + further));
        }
        self.close_list(id);
    }

    fn array_part(&mut self, array: Array, values: &[u8]) {
        if array.elements.kind() == ValueKind::Reference {
            self.edges.extend(values.chunks_exact(self.id_size).filter_map(|target| self.index.number(number(target))));
        }
    }

    fn array(&mut self, array: Array, values: &[u8]) {
        self.array_part(array, values);
        self.close_list(array.id);
    }
}

/// The third pass: a tally of what was reached.
struct Counter<'a> {
    index: &'a ObjectIndex,
    reached: Vec<bool>,
    table: &'a ClassTable,
    tally: Tally,
}

impl Counter<'_> {
    /// Says so once for each object that was reached.
    fn counts(&mut self, id: Id) -> bool {
        self.index.number(id).is_some_and(|object| std::mem::take(&mut self.reached[object as usize]))
    }
}

impl Visitor for Counter<'_> {
    fn class(&mut self, class: ClassDump) {
        if self.counts(class.id) {
            self.tally.mirrors.push(class.id);
        }
    }

    fn instance(&mut self, id: Id, class: Id, values: &[u8]) {
        if self.counts(id) {
            self.tally.add_instance(id, class, values, self.table);
        }
    }

    fn array(&mut self, array: Array, _: &[u8]) {
        if self.counts(array.id) {
            self.tally.add_array(array, self.table);
        }
    }
}
