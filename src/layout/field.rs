//! A field at its offset, and what a flat one holds.

use super::regions::{self, Content, Region};
use super::{ClassLayout, NotFlat};
use crate::shape::FieldShape;

/// A field at its offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlacedField<'a> {
    /// The binary name of the class that declares it.
    pub owner: &'a str,
    /// The field.
    pub shape: &'a FieldShape,
    /// Bytes from the start of the object.
    pub offset: u64,
    /// Its size in bytes.
    pub size: u64,
    /// What its offset must be a multiple of.
    pub alignment: u64,
    /// How it holds its value.
    pub storage: Storage<'a>,
}

impl PlacedField<'_> {
    /// Where the null marker of a flat field is, in bytes from the start of the object.
    pub fn null_marker(&self) -> Option<u64> {
        self.storage.flat().map(|value| self.offset + value.null_marker())
    }
}

/// How a field holds its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage<'a> {
    /// As a primitive.
    Primitive,
    /// As a reference; with the reason, if its type is a value class.
    Reference(Option<NotFlat>),
    /// As the value's own fields.
    Flat(Flat<'a>),
}

impl<'a> Storage<'a> {
    /// The value, if it is flat.
    pub fn flat(self) -> Option<Flat<'a>> {
        if let Self::Flat(value) = self { Some(value) } else { None }
    }
}

/// A value that a field or an array element holds in place.
#[derive(Clone, Copy, Debug)]
pub struct Flat<'a> {
    /// The layout of the value's class.
    pub class: &'a ClassLayout,
    /// The bytes that it takes.
    pub size: u64,
}

impl PartialEq for Flat<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.regions(0) == other.regions(0)
    }
}

impl Eq for Flat<'_> {}

impl<'a> Flat<'a> {
    /// Bytes from the start of the value to the one that is zero for `null`.
    pub fn null_marker(self) -> u64 {
        self.class.payload().and_then(|payload| payload.null_marker).unwrap_or(0)
    }

    /// The fields of a value that starts at `offset`, in order. These may be flat in turn.
    pub fn fields(self, offset: u64) -> Vec<PlacedField<'a>> {
        let start = self.class.payload().map_or(0, |payload| payload.start);
        let mut fields = self.class.fields();
        fields.iter_mut().for_each(|field| field.offset = field.offset - start + offset);
        fields
    }

    /// Every byte of a value that starts at `offset`: its fields, its null marker and the gaps.
    pub fn regions(self, offset: u64) -> Vec<Region<'a>> {
        let marker = Region { offset: offset + self.null_marker(), size: 1, content: Content::NullMarker };
        let mut used: Vec<_> = self.fields(offset).into_iter().map(Region::of_field).collect();
        // The one byte of a class with no field is its marker.
        used.retain(|field| field.offset != marker.offset);
        used.insert(used.partition_point(|field| field.offset < marker.offset), marker);
        regions::of_value(used, offset..offset + self.size)
    }
}
