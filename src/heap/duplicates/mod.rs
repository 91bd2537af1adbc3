//! Strings, arrays and boxes with equal contents, and what sharing them would save.
//!
//! One pass hashes every array. The next compares, byte for byte, those whose hash is not unique,
//! so only one copy of each repeated value is ever held.

mod suspects;
mod value;
mod verify;

use std::cmp::Reverse;

use foldhash::HashMap;
use suspects::{BOXES, Boxed, Suspects};
pub use value::Value;
use verify::{Set, Verifier};

use super::histogram::Order;
use super::inventory::Inventory;
use crate::hprof::{Dump, DumpError};
use crate::shape::ValueKind;

const STRING: &str = "java.lang.String";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// With the arrays that hold their characters.
    Strings,
    /// All other arrays.
    Arrays,
    Boxes,
}

/// Objects with equal contents.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub kind: Kind,
    pub class: String,
    pub copies: u64,
    /// The bytes of all copies but one.
    pub saving: u64,
    pub value: Value,
}

/// The groups of one kind, added up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subtotal {
    pub kind: Kind,
    pub groups: u64,
    /// The copies beyond the first of each group.
    pub redundant: u64,
    pub saving: u64,
}

pub struct Duplicates {
    pub groups: Vec<Group>,
    /// Of every group of the classes that were asked for, kept or not.
    pub subtotals: [Subtotal; 3],
}

impl Duplicates {
    /// How often [`Self::find`] reads the dump.
    pub const PASSES: u64 = 2;

    /// The first `top` groups, in `order`, of the classes that are `wanted`.
    pub fn find(
        dump: &mut Dump,
        inventory: &Inventory,
        wanted: impl Fn(&str) -> bool,
        order: Order,
        top: usize,
    ) -> Result<Self, DumpError> {
        let mut suspects = Suspects::new(&inventory.census);
        dump.scan(&mut suspects)?;
        let mut verifier = Verifier::new(suspects.hashes, suspects.strings);
        dump.scan(&mut verifier)?;

        let (table, sizes) = (&inventory.census.table, inventory.sizes(&inventory.vm));
        let size_of = |class| sizes.instance(class).unwrap_or_default().total();
        let arrays = inventory.census.tally.arrays().map(|(elements, _)| (elements, table.array_name(elements)));
        let array_names: HashMap<_, _> = arrays.filter(|(_, name)| wanted(name)).collect();
        let string_size = table.boot_class(STRING).filter(|_| wanted(STRING)).map(|string| size_of(string.id));

        let mut found = Vec::new();
        for (class, boxed) in BOXES.into_iter().zip(suspects.boxes).filter(|(class, _)| wanted(class)) {
            found.extend(boxed.map(|boxed| of_boxes(class, size_of(boxed.class), boxed)).unwrap_or_default());
        }
        found.extend(verifier.sets().iter().filter_map(|set| {
            let arrays = (set.arrays - 1) * sizes.array(set.elements, set.length).total();
            let (kind, class, copies, saving) = match set.coder {
                Some(_) => (Kind::Strings, STRING, set.strings, arrays + (set.strings - 1) * string_size?),
                None => (Kind::Arrays, array_names.get(&set.elements)?.as_str(), set.arrays, arrays),
            };
            (copies > 1).then_some(Found { kind, class, copies, saving, source: Source::Set(set) })
        }));

        let subtotals = [Kind::Strings, Kind::Arrays, Kind::Boxes].map(|kind| subtotal(&found, kind));
        found.sort_by_key(|group| Reverse(group.saving));
        match order {
            Order::Instances => found.sort_by_key(|group| Reverse(group.copies)),
            Order::Name => found.sort_by_key(|group| group.class),
            _ => {}
        }
        let groups = found.into_iter().take(top).map(|Found { kind, class, copies, saving, source }| {
            let value = match source {
                Source::Box(kind, bits) => Value::of_box(kind, bits),
                Source::Set(set) => match set.coder {
                    Some(coder) => Value::of_string(coder, verifier.contents(set)),
                    None => Value::of_array(set.elements.kind(), inventory.census.pass.id_size, verifier.contents(set)),
                },
            };
            Group { kind, class: class.to_owned(), copies, saving, value }
        });
        Ok(Self { groups: groups.collect(), subtotals })
    }

    pub fn saving(&self) -> u64 {
        self.subtotals.iter().map(|subtotal| subtotal.saving).sum()
    }
}

/// A group whose value is not decoded yet. There may be millions, of which few are shown.
struct Found<'a> {
    kind: Kind,
    class: &'a str,
    copies: u64,
    saving: u64,
    source: Source<'a>,
}

enum Source<'a> {
    Box(ValueKind, u64),
    Set(&'a Set),
}

fn of_boxes(class: &str, size: u64, mut boxed: Boxed) -> Vec<Found<'_>> {
    boxed.values.sort_unstable();
    let repeated = boxed.values.chunk_by(u64::eq).filter(|equal| equal.len() > 1);
    let groups = repeated.map(|equal| {
        let (copies, source) = (equal.len() as u64, Source::Box(boxed.slot.kind, equal[0]));
        Found { kind: Kind::Boxes, class, copies, saving: (copies - 1) * size, source }
    });
    groups.collect()
}

fn subtotal(groups: &[Found], kind: Kind) -> Subtotal {
    let groups = groups.iter().filter(|group| group.kind == kind);
    Subtotal {
        kind,
        groups: groups.clone().count() as u64,
        redundant: groups.clone().map(|group| group.copies - 1).sum(),
        saving: groups.map(|group| group.saving).sum(),
    }
}
