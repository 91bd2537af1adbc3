//! An instance or an array, laid out.

use std::sync::Arc;

use crate::layout::{ArrayLayout, ClassLayout, Footprint, PlacedField, Region};
use crate::shape::{ArrayShape, ValueKind};
use crate::vm::Vm;

#[derive(Clone, Debug)]
enum Kind {
    Class { layout: Arc<ClassLayout>, has_caveats: bool },
    Array(Arc<(String, ArrayShape, ArrayLayout)>),
}

/// An instance of a class, or an array, on one VM.
#[derive(Clone, Debug)]
pub struct Object {
    kind: Kind,
    /// The input that a class came from, which tells two classes of one name apart.
    pub(crate) input: Option<usize>,
}

impl Object {
    pub(super) fn class(layout: Arc<ClassLayout>, input: Option<usize>, has_caveats: bool) -> Self {
        Self { kind: Kind::Class { layout, has_caveats }, input }
    }

    pub(super) fn array(shape: &ArrayShape, vm: &Vm) -> Self {
        let layout = ArrayLayout::new(ValueKind::of_type(&shape.element_type), vm);
        Self { kind: Kind::Array(Arc::new((shape.to_string(), shape.clone(), layout))), input: None }
    }

    /// The class's binary name, or the array as in `int[5]`.
    pub fn name(&self) -> &str {
        match &self.kind {
            Kind::Class { layout, .. } => &layout.shape().name,
            Kind::Array(array) => &array.0,
        }
    }

    /// The class's layout, if this is not an array.
    pub fn as_class(&self) -> Option<&ClassLayout> {
        if let Kind::Class { layout, .. } = &self.kind { Some(layout) } else { None }
    }

    /// The array and its layout, if this is one.
    pub fn as_array(&self) -> Option<(&ArrayShape, &ArrayLayout)> {
        if let Kind::Array(array) = &self.kind { Some((&array.1, &array.2)) } else { None }
    }

    /// The size, split into header, data and padding.
    pub fn footprint(&self) -> Footprint {
        match &self.kind {
            Kind::Class { layout, .. } => layout.footprint(),
            Kind::Array(array) => array.2.footprint(array.1.length),
        }
    }

    /// Every byte, in order.
    pub fn regions(&self) -> Vec<Region<'_>> {
        match &self.kind {
            Kind::Class { layout, .. } => layout.regions(),
            Kind::Array(array) => array.2.regions(array.1.length),
        }
    }

    /// Every field by offset; none for an array.
    pub fn fields(&self) -> Vec<PlacedField<'_>> {
        self.as_class().map(ClassLayout::fields).unwrap_or_default()
    }

    /// What the inputs left unsettled about this class and its superclasses. Empty means exact.
    pub fn caveats(&self) -> Vec<String> {
        if let Some((_, layout)) = self.as_array().filter(|_| self.has_caveats()) {
            return vec![format!(
                "{}: this VM allocates no such array; the longest has {} elements",
                self.name(),
                layout.max_length()
            )];
        }
        let ancestry = self.as_class().filter(|_| self.has_caveats()).into_iter().flat_map(ClassLayout::ancestry);
        let shapes = ancestry.map(ClassLayout::shape);
        shapes.flat_map(|shape| shape.caveats.iter().map(|caveat| format!("{}: {caveat}", shape.name))).collect()
    }

    pub(crate) fn has_caveats(&self) -> bool {
        match &self.kind {
            Kind::Class { has_caveats, .. } => *has_caveats,
            Kind::Array(array) => array.1.length > array.2.max_length(),
        }
    }

    pub(crate) fn bytes_to_shed(&self) -> Option<u64> {
        self.as_class()?.bytes_to_shed()
    }
}
