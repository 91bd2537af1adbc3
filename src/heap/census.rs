//! The first pass over a dump, which is all that a histogram needs.

use super::class_table::ClassTable;
use super::tally::Tally;
use super::version::VersionWatch;
use crate::hprof::{Array, ClassDump, Dump, DumpError, Id, Limit, Pass, Visitor};

/// HotSpot cuts an array short where its record would outgrow a 32-bit length.
const CLIPPED_FROM: u64 = u32::MAX as u64 - 64;

/// A dump's classes, and how many objects each has. Its size does not depend on their number.
pub struct Census {
    pub(super) table: ClassTable,
    pub(super) tally: Tally,
    pub(super) version: VersionWatch,
    pub(super) pass: Pass,
    /// How many arrays were too long for the format.
    pub(super) clipped_arrays: u64,
}

impl Census {
    pub fn take(dump: &mut Dump) -> Result<Self, DumpError> {
        let mut census = Self {
            table: ClassTable::default(),
            tally: Tally::new(0),
            version: VersionWatch::default(),
            pass: Pass::default(),
            clipped_arrays: 0,
        };
        census.pass = dump.scan(&mut census)?;
        let is_empty = census.tally.objects() == 0 && census.table.classes().is_empty();
        match census.pass.flaw.clone().filter(|flaw| is_empty && flaw.damage.is_some()) {
            Some(flaw) => Err(DumpError::Unreadable { name: dump.name().to_owned(), flaw }),
            None => Ok(census),
        }
    }
}

impl Visitor for Census {
    fn start(&mut self, id_size: u32) {
        self.pass.id_size = id_size;
        self.tally = Tally::new(id_size);
    }

    fn symbol(&mut self, id: Id, text: &[u8]) {
        self.table.add_symbol(id, text);
    }

    fn class_name(&mut self, class: Id, name: Id) {
        self.table.name_class(class, name);
    }

    fn class(&mut self, class: ClassDump) {
        let id = class.id;
        self.version.see_class(&class, &self.table);
        if self.table.add_class(class) {
            self.tally.mirrors.push(id);
        }
    }

    #[inline(always)]
    fn instance(&mut self, id: Id, class: Id, values: &[u8]) {
        self.tally.add_instance(id, class, values, &self.table);
        if self.version.awaits(id) {
            self.version.see_string(class, values, &self.table, self.pass.id_size);
        }
    }

    #[inline(always)]
    fn array(&mut self, array: Array, values: &[u8]) {
        self.tally.add_array(array, &self.table);
        self.version.see_array(array, values);
        // The first test spares nearly every array the second.
        if array.length >= u32::MAX / 16 {
            let bytes = u64::from(array.length) * u64::from(array.elements.kind().size(self.pass.id_size));
            self.clipped_arrays += u64::from(bytes >= CLIPPED_FROM);
        }
    }

    fn exceeded(&self) -> Option<Limit> {
        self.table.exceeded().or(self.tally.exceeded())
    }
}
