//! The layout of a class's instances.

use std::ops::Range;
use std::sync::Arc;

use super::placement::{Frontier, Placement, Request};
use super::regions::{self, Content, Footprint, Region};
use super::{added, best_fit, grouped};
use crate::shape::{ClassShape, FieldShape, ValueKind};
use crate::vm::{ContendedScope, FieldAllocator, Vm};

/// A field at its offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlacedField<'a> {
    /// The binary name of the class that declares it.
    pub owner: &'a str,
    /// The field.
    pub shape: &'a FieldShape,
    /// Bytes from the start of the object.
    pub offset: u64,
    /// Its size in bytes.
    pub size: u64,
}

/// Where one VM puts the fields of one class.
///
/// It shares its superclass's layout, so a whole hierarchy takes memory in proportion to the
/// fields declared in it.
#[derive(Debug)]
pub struct ClassLayout {
    shape: Arc<ClassShape>,
    superclass: Option<Arc<ClassLayout>>,
    vm: Vm,
    added: Vec<FieldShape>,
    placement: Placement,
    data_size: u64,
    /// Where the fields would end if the gaps that other fields could use were closed.
    packed_end: u64,
    is_event: bool,
}

impl ClassLayout {
    /// Lays out `shape` below `superclass`, which must be its superclass's layout on the same VM.
    /// `None` stands for `java.lang.Object`.
    pub fn new(shape: Arc<ClassShape>, superclass: Option<Arc<Self>>, vm: &Vm) -> Self {
        let header = u64::from(vm.header_size());
        let root = Frontier { fields_end: header, end: header, ..Frontier::default() };
        let inherited = superclass.as_ref().map_or(&root, |layout| &layout.placement.frontier);
        let extends_event = superclass.as_ref().is_some_and(|layout| layout.is_event);
        let added = added::added_fields(&shape, extends_event, vm);

        let honoured = match vm.contended {
            ContendedScope::Nobody => false,
            ContendedScope::JdkClasses => shape.in_jdk,
            ContendedScope::AllClasses => true,
        };
        let requests: Vec<Request> = (shape.fields.iter().chain(&added).enumerate())
            .map(|(index, field)| Request {
                index,
                size: field.kind.size(vm.reference_size()).into(),
                is_reference: field.kind == ValueKind::Reference,
                contention: field.contention.filter(|_| honoured),
            })
            .collect();
        let contended = honoured && shape.contended;
        let mut placement = match vm.allocator {
            FieldAllocator::Grouped { references, fill_gap } => {
                let style = grouped::Style::of(&shape, references, fill_gap);
                grouped::place(&requests, contended, inherited, vm, &style)
            }
            FieldAllocator::BestFit { use_inherited_holes } => {
                best_fit::place(&requests, contended, inherited, vm, use_inherited_holes)
            }
        };
        placement.frontier.contended |= contended
            || (honoured && shape.contended_static)
            || requests.iter().any(|field| field.contention.is_some());

        let own_data: u64 = requests.iter().map(|field| field.size).sum();
        let data_size = own_data + superclass.as_ref().map_or(0, |layout| layout.data_size);
        let packed_end = match (vm.allocator, &superclass) {
            _ if placement.frontier.contended => placement.frontier.end,
            (FieldAllocator::BestFit { use_inherited_holes: true }, _) => header + data_size,
            (_, Some(layout)) if requests.is_empty() => layout.packed_end,
            _ => inherited.end.next_multiple_of(vm.reference_size().into()) + own_data,
        };
        Self {
            data_size,
            packed_end,
            is_event: extends_event || shape.name == vm.release.flight_recorder_event(),
            vm: *vm,
            shape,
            superclass,
            added,
            placement,
        }
    }

    /// The class.
    pub fn shape(&self) -> &ClassShape {
        &self.shape
    }

    /// The VM.
    pub fn vm(&self) -> &Vm {
        &self.vm
    }

    /// The size of an instance in bytes.
    pub fn size(&self) -> u64 {
        self.placement.frontier.end.next_multiple_of(self.vm.alignment.into())
    }

    /// The size, split into header, data and padding.
    pub fn footprint(&self) -> Footprint {
        Footprint::new(self.size(), self.vm.header_size().into(), self.data_size)
    }

    /// The fewest bytes of fields that must go for an instance to reach the next smaller size.
    /// `None` where the header alone rules that out.
    pub fn bytes_to_shed(&self) -> Option<u64> {
        let smaller = self.size() - u64::from(self.vm.alignment);
        (smaller >= self.vm.header_size().into()).then(|| self.packed_end.saturating_sub(smaller).max(1))
    }

    /// This class's layout, then its superclass's, and so on up.
    pub fn ancestry(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |layout| layout.superclass.as_deref())
    }

    /// Every field, inherited and injected ones too, by offset.
    pub fn fields(&self) -> Vec<PlacedField<'_>> {
        let mut fields = Vec::with_capacity(self.ancestry().map(|class| class.placement.offsets.len()).sum());
        self.ancestry().for_each(|class| fields.extend(class.own_fields()));
        fields.sort_unstable_by_key(|field| field.offset);
        fields
    }

    /// The fields that this class adds to its superclass's, in class-file order.
    pub fn own_fields(&self) -> impl Iterator<Item = PlacedField<'_>> {
        self.shape.fields.iter().chain(&self.added).zip(&self.placement.offsets).map(|(shape, &offset)| PlacedField {
            owner: &self.shape.name,
            shape,
            offset,
            size: shape.kind.size(self.vm.reference_size()).into(),
        })
    }

    /// Every byte of an instance, in order: header, fields and gaps.
    pub fn regions(&self) -> Vec<Region<'_>> {
        let fields = self.fields().into_iter();
        let used =
            fields.map(|field| Region { offset: field.offset, size: field.size, content: Content::Field(field) });
        let padding: Vec<Range<u64>> = self.ancestry().flat_map(|layout| layout.placement.padding.clone()).collect();
        regions::with_gaps(regions::header(&self.vm).chain(used), padding, self.size())
    }
}

/// Unlinks the chain in a loop, because a deep hierarchy would overflow the stack.
impl Drop for ClassLayout {
    fn drop(&mut self) {
        let mut next = self.superclass.take();
        while let Some(mut layout) = next.and_then(Arc::into_inner) {
            next = layout.superclass.take();
        }
    }
}
