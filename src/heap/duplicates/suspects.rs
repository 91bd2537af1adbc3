//! The pass that hashes arrays, and lists strings and boxes.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use super::STRING;
use crate::heap::census::Census;
use crate::heap::class_table::Slot;
use crate::hprof::{Array, Id, Visitor};
use crate::objects::text::Coder;

pub(super) const BOXES: [&str; 8] = [
    "java.lang.Long",
    "java.lang.Integer",
    "java.lang.Double",
    "java.lang.Float",
    "java.lang.Short",
    "java.lang.Character",
    "java.lang.Byte",
    "java.lang.Boolean",
];

/// The instances of one of the box classes.
pub(super) struct Boxed {
    pub(super) class: Id,
    pub(super) slot: Slot,
    pub(super) values: Vec<u64>,
}

struct StringClass {
    id: Id,
    value: Slot,
    /// JDK 8 has none: its strings are all `char[]`.
    coder: Option<Slot>,
    /// A `char[]` is big-endian like all of the dump, but a `byte[]` holds UTF-16 as the machine did.
    big_endian: bool,
}

pub(super) struct Suspects {
    string: Option<StringClass>,
    hasher: RandomState,
    /// The hash of the parts so far of a long array.
    leading_parts: u64,
    /// One for each array, in the order of the file.
    pub(super) hashes: Vec<u64>,
    /// The array of each string.
    pub(super) strings: Vec<(Id, Coder)>,
    /// In the order of [`BOXES`].
    pub(super) boxes: [Option<Boxed>; 8],
}

impl Suspects {
    pub(super) fn new(census: &Census) -> Self {
        let table = &census.table;
        let slot = |class, name| table.slot(class, name, census.pass.id_size);
        let string = table.boot_class(STRING).and_then(|class| {
            let coder = slot(class, "coder");
            let big_endian = coder.is_none() || super::value::has_big_endian_strings(table);
            Some(StringClass { id: class.id, value: slot(class, "value")?, coder, big_endian })
        });
        let boxes = BOXES.map(|name| {
            let class = table.boot_class(name)?;
            Some(Boxed { class: class.id, slot: slot(class, "value")?, values: Vec::new() })
        });
        Self {
            string,
            hasher: RandomState::default(),
            leading_parts: 0,
            hashes: Vec::new(),
            strings: Vec::new(),
            boxes,
        }
    }
}

impl Visitor for Suspects {
    #[inline]
    fn instance(&mut self, _: Id, class: Id, values: &[u8]) {
        if let Some(string) = self.string.as_ref().filter(|string| string.id == class) {
            let coder = Coder::of(string.coder.and_then(|coder| coder.read(values)), string.big_endian);
            self.strings.extend(string.value.read(values).map(|array| (array, coder)));
        } else if let Some(boxed) = self.boxes.iter_mut().flatten().find(|boxed| boxed.class == class) {
            boxed.values.extend(boxed.slot.read(values));
        }
    }

    fn array_part(&mut self, _: Array, values: &[u8]) {
        self.leading_parts = self.hasher.hash_one((self.leading_parts, values));
    }

    #[inline]
    fn array(&mut self, array: Array, values: &[u8]) {
        self.hashes.push(self.hasher.hash_one((std::mem::take(&mut self.leading_parts), array.elements, values)));
    }
}
