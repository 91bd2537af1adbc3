//! A dump's classes as shapes for the layout engine.

use std::sync::Arc;

use foldhash::HashMap;

use super::census::Census;
use super::class_table::ClassTable;
use crate::classes::Builtin;
use crate::hprof::{ClassDump, Id};
use crate::shape::{ClassShape, FieldShape};
use crate::vm::Release;

pub(super) struct Entry {
    pub(super) class: Id,
    pub(super) shape: Arc<ClassShape>,
    /// The place of the superclass's entry, which is an earlier one.
    pub(super) superclass: Option<usize>,
}

/// The classes that have instances, and their superclasses.
pub(super) struct Shapes {
    pub(super) entries: Vec<Entry>,
    /// `None` for a class that is missing from the dump, or has a superclass that is.
    places: HashMap<Id, Option<usize>>,
    /// The id of `java.lang.Class`.
    pub(super) class_class: Option<Id>,
    /// The release that wrote the dump.
    pub(super) release: Release,
}

impl Shapes {
    pub(super) fn new(census: &Census, release: Release) -> Self {
        let table = &census.table;
        let class_class = table.boot_class("java.lang.Class").map(|class| class.id);
        let reader = Reader { table, release, reversed: lists_fields_backwards(table) };
        let mut shapes = Self { entries: Vec::new(), places: HashMap::default(), class_class, release };
        for class in census.tally.instances().map(|(class, _)| class).chain(class_class) {
            shapes.add(class, &reader);
        }
        shapes
    }

    pub(super) fn place(&self, class: Id) -> Option<usize> {
        self.places.get(&class).copied().flatten()
    }

    fn add(&mut self, mut id: Id, reader: &Reader) {
        let mut chain = Vec::new();
        let mut superclass = loop {
            if id == 0 {
                break None;
            }
            // Each class counts as broken until its chain ends well, which also ends a cycle.
            match (self.places.get(&id), reader.table.class(id)) {
                (Some(&Some(place)), _) => break Some(place),
                (None, Some(class)) => {
                    self.places.insert(id, None);
                    chain.push(class);
                    id = class.superclass;
                }
                _ => return,
            }
        };
        for class in chain.into_iter().rev() {
            self.entries.push(Entry { class: class.id, shape: Arc::new(reader.shape(class)), superclass });
            superclass = Some(self.entries.len() - 1);
            self.places.insert(class.id, superclass);
        }
    }
}

/// Older VMs list fields last first, and the change was backported, so the dump must tell:
/// `String` has always declared `value` first.
fn lists_fields_backwards(table: &ClassTable) -> bool {
    let last = table.boot_class("java.lang.String").and_then(|string| string.fields.last());
    last.is_some_and(|field| table.symbol(field.name) == b"value")
}

struct Reader<'a> {
    table: &'a ClassTable,
    release: Release,
    reversed: bool,
}

impl Reader<'_> {
    fn shape(&self, class: &ClassDump) -> ClassShape {
        let mut fields: Vec<_> = (class.fields.iter())
            .map(|field| {
                FieldShape::new(self.table.symbol_text(field.name), field.kind.keyword().unwrap_or("java.lang.Object"))
            })
            .collect();
        if self.reversed {
            fields.reverse();
        }
        let superclass = (class.superclass != 0).then(|| self.table.name(class.superclass));
        let mut shape = ClassShape::new(self.table.name(class.id), superclass, fields);
        shape.takes_event_fields = false;
        // The platform loader's classes are trusted too, but none of them is `@Contended`.
        shape.in_jdk = class.loader == 0;
        if shape.in_jdk
            && let Some(known) = Builtin::nearest(self.release.contended_like(&shape.name)).find(&shape.name)
        {
            copy_contention(&known, &mut shape);
        }
        shape
    }
}

fn copy_contention(from: &ClassShape, to: &mut ClassShape) {
    (to.contended, to.contended_static) = (from.contended, from.contended_static);
    for known in from.fields.iter().filter(|field| field.contention.is_some()) {
        if let Some(field) = to.fields.iter_mut().find(|field| field.name == known.name) {
            field.contention = known.contention;
        }
    }
}
