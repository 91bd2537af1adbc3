//! What the two field allocators take and give.

use std::ops::Range;

use crate::shape::Contention;

/// A field that needs an offset.
#[derive(Clone, Copy)]
pub(super) struct Request {
    /// Its place among the fields of its class.
    pub(super) index: usize,
    pub(super) size: u64,
    pub(super) is_reference: bool,
    /// `None` also where the VM does not honour the annotation.
    pub(super) contention: Option<Contention>,
}

/// What a class's layout leaves for its subclasses to build on.
#[derive(Clone, Debug, Default)]
pub(super) struct Frontier {
    /// The end of the last field, or of the header.
    pub(super) fields_end: u64,
    /// The end of everything, `@Contended` padding included.
    pub(super) end: u64,
    /// Whether the last field is a reference; `None` if there is no field.
    pub(super) ends_with_reference: Option<bool>,
    /// Whether this class or a superclass has an honoured `@Contended` anywhere.
    pub(super) contended: bool,
    /// Unused ranges below `fields_end`, in order.
    pub(super) holes: Vec<Range<u64>>,
}

/// The offsets of one class's own fields.
#[derive(Clone, Debug)]
pub(super) struct Placement {
    pub(super) offsets: Vec<u64>,
    /// The `@Contended` padding that this class's layout added.
    pub(super) padding: Vec<Range<u64>>,
    pub(super) frontier: Frontier,
}

impl Placement {
    pub(super) fn new(field_count: usize, inherited: &Frontier) -> Self {
        Self { offsets: vec![0; field_count], padding: Vec::new(), frontier: inherited.clone() }
    }

    pub(super) fn put(&mut self, field: &Request, offset: u64) {
        self.offsets[field.index] = offset;
        let frontier = &mut self.frontier;
        if offset >= frontier.fields_end {
            frontier.fields_end = offset + field.size;
            frontier.ends_with_reference = Some(field.is_reference);
        }
        frontier.end = frontier.end.max(frontier.fields_end);
    }

    /// Puts a field after everything so far, and returns the bytes skipped to align it.
    pub(super) fn append(&mut self, field: &Request) -> Range<u64> {
        let skipped = self.align(field.size);
        self.put(field, skipped.end);
        skipped
    }

    /// Rounds the end up, and returns the bytes skipped.
    pub(super) fn align(&mut self, alignment: u64) -> Range<u64> {
        let skipped = self.frontier.end..self.frontier.end.next_multiple_of(alignment);
        self.frontier.end = skipped.end;
        skipped
    }

    pub(super) fn pad(&mut self, width: u64) {
        self.padding.push(self.frontier.end..self.frontier.end + width);
        self.frontier.end += width;
    }
}
