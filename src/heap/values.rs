//! What a dump shows of value classes, which HPROF does not describe.
//!
//! A flat field is dumped as a reference, and a flat array as an array of references. The flat
//! value follows as an instance with a made-up id: 1, 2, 3 and on, but no multiple of the alignment.

use foldhash::{HashMap, HashSet};

use super::class_table::{ClassTable, ReferenceField};
use super::referents::{Referents, Watched};
use crate::hprof::{Array, Elements, Id, number};

/// Values exist only on 64-bit VMs.
const ID_SIZE: usize = 8;

/// A field, as its class and its place among that class's fields in the dump.
pub(super) type FieldKey = (Id, usize);

/// Tells made-up ids from addresses.
#[derive(Clone, Copy, Debug)]
pub(super) struct FlatIds {
    /// The bits below the alignment.
    unaligned: u64,
    lowest_address: Id,
}

impl FlatIds {
    /// The ids of the classes, which come first in a dump, show what addresses look like.
    pub(super) fn among(classes: &[Id]) -> Self {
        let mut ids = Self { unaligned: u64::MAX, lowest_address: Id::MAX };
        classes.iter().for_each(|&class| ids.learn(class));
        ids
    }

    pub(super) fn learn(&mut self, address: Id) {
        self.unaligned &= address.wrapping_sub(1) & !address;
        self.lowest_address = self.lowest_address.min(address);
    }

    #[inline(always)]
    pub(super) const fn contains(self, id: Id) -> bool {
        id < self.lowest_address && id & self.unaligned != 0
    }
}

pub(super) struct ValueWatch {
    pub(super) ids: FlatIds,
    /// How many flat values there are.
    pub(super) flat_values: u64,
    /// The classes of those values.
    pub(super) flat_classes: HashSet<Id>,
    /// The class of the value in each field that is seen to be flat.
    pub(super) flat_fields: HashMap<FieldKey, Id>,
    /// Arrays of a JDK class that hold objects, whether or not `new` would make them flat.
    pub(super) plain_arrays: Vec<Array>,
    /// For each class, its reference fields that no instance has set yet.
    unset: HashMap<Id, Vec<ReferenceField>>,
    /// The first flat value of a field, until its record comes.
    awaited: HashMap<Id, FieldKey>,
    /// For each array class, whether its elements are of a value class of the JDK.
    holds_jdk_values: HashMap<Id, bool>,
}

impl ValueWatch {
    pub(super) fn new(ids: FlatIds) -> Self {
        Self {
            ids,
            flat_values: 0,
            flat_classes: HashSet::default(),
            flat_fields: HashMap::default(),
            plain_arrays: Vec::new(),
            unset: HashMap::default(),
            awaited: HashMap::default(),
            holds_jdk_values: HashMap::default(),
        }
    }

    /// Takes an object or a flat value.
    pub(super) fn see_instance(&mut self, id: Id, class: Id, values: &[u8], table: &ClassTable, seen: &mut Referents) {
        if self.ids.contains(id) {
            self.flat_values += 1;
            self.flat_classes.insert(class);
            self.flat_fields.extend(self.awaited.remove(&id).map(|field| (field, class)));
        } else if values.iter().all(|&byte| byte == 0) {
            seen.watch(id, Watched::Zeroed(class));
        }
        let fields = || table.reference_fields(class, ID_SIZE as u32, values.len()).unwrap_or_default();
        self.unset.entry(class).or_insert_with(fields).retain(|field| {
            let target = values.get(field.offset..field.offset + ID_SIZE).map_or(0, number);
            if self.ids.contains(target) {
                self.awaited.insert(target, field.key);
            }
            target == 0
        });
    }

    /// Takes a whole array, or a part of one.
    pub(super) fn see_array(&mut self, array: Array, values: &[u8], table: &ClassTable) {
        let Elements::References(class) = array.elements else { return };
        let of_jdk_values = || crate::vm::dumps::has_plain_arrays(&table.name(class));
        if *self.holds_jdk_values.entry(class).or_insert_with(of_jdk_values)
            && let Some(first) = values.chunks_exact(ID_SIZE).map(number).find(|&element| element != 0)
            && !self.ids.contains(first)
            && self.plain_arrays.last().is_none_or(|last| last.id != array.id)
        {
            self.plain_arrays.push(array);
        }
    }

    /// The reference fields that are null in every instance of a class. Any of them may be flat.
    pub(super) fn unset_fields(&self, class: Id) -> impl Iterator<Item = FieldKey> {
        let unset = self.unset.get(&class).into_iter().flatten();
        unset.map(|field| field.key).filter(|key| !self.flat_fields.contains_key(key))
    }
}
