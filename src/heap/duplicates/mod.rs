//! Strings, arrays and boxes with equal contents, and what sharing them would save.
//!
//! One pass hashes every array. The next compares, byte for byte, those whose hash is not unique,
//! so only one copy of each repeated value is ever held.

mod suspects;
mod value;
mod verify;

use std::cmp::Reverse;

use suspects::{BOXES, Suspects};
pub use value::Value;
use verify::Verifier;

use super::histogram::Order;
use super::hprof::{Dump, DumpError};
use super::survey::Survey;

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
        survey: &Survey,
        wanted: impl Fn(&str) -> bool,
        order: Order,
        top: usize,
    ) -> Result<Self, DumpError> {
        let (catalog, id_size) = (&survey.census.catalog, survey.census.pass.id_size);
        let sizes = survey.sizes(&survey.vm);
        let size_of = |class| sizes.instance(class).unwrap_or_default().total();
        let mut suspects = Suspects::new(&survey.census);
        dump.scan(&mut suspects)?;

        let mut groups = Vec::new();
        for (name, boxed) in BOXES.into_iter().zip(&mut suspects.boxes).filter(|(name, _)| wanted(name)) {
            let Some(mut boxed) = boxed.take() else { continue };
            boxed.values.sort_unstable();
            groups.extend(boxed.values.chunk_by(u64::eq).filter(|equal| equal.len() > 1).map(|equal| Group {
                kind: Kind::Boxes,
                class: name.to_owned(),
                copies: equal.len() as u64,
                saving: (equal.len() as u64 - 1) * size_of(boxed.class),
                value: Value::of_box(boxed.slot.kind, equal[0]),
            }));
        }

        let string_size = catalog.boot_class(STRING).map_or(0, |string| size_of(string.id));
        let big_endian = value::has_big_endian_strings(catalog);
        let mut verifier = Verifier::new(suspects.hashes, suspects.strings);
        dump.scan(&mut verifier)?;
        for (set, contents) in verifier.sets() {
            let (kind, copies) =
                if set.coder.is_some() { (Kind::Strings, set.strings) } else { (Kind::Arrays, set.arrays) };
            let class = if kind == Kind::Strings { STRING.to_owned() } else { catalog.array_name(set.elements) };
            if copies > 1 && wanted(&class) {
                let arrays = (set.arrays - 1) * sizes.array(set.elements, set.length).total();
                let value = match set.coder {
                    Some(coder) => Value::of_string(set.elements.kind(), coder, big_endian, contents),
                    None => Value::of_array(set.elements.kind(), id_size, contents),
                };
                let saving = arrays + set.strings.saturating_sub(1) * string_size;
                groups.push(Group { kind, class, copies, saving, value });
            }
        }

        let subtotals = [Kind::Strings, Kind::Arrays, Kind::Boxes].map(|kind| subtotal(&groups, kind));
        groups.sort_by_key(|group| Reverse(group.saving));
        match order {
            Order::Instances => groups.sort_by_key(|group| Reverse(group.copies)),
            Order::Name => groups.sort_by(|a, b| a.class.cmp(&b.class)),
            _ => {}
        }
        groups.truncate(top);
        Ok(Self { groups, subtotals })
    }

    pub fn saving(&self) -> u64 {
        self.subtotals.iter().map(|subtotal| subtotal.saving).sum()
    }
}

fn subtotal(groups: &[Group], kind: Kind) -> Subtotal {
    let groups = groups.iter().filter(|group| group.kind == kind);
    Subtotal {
        kind,
        groups: groups.clone().count() as u64,
        redundant: groups.clone().map(|group| group.copies - 1).sum(),
        saving: groups.map(|group| group.saving).sum(),
    }
}
