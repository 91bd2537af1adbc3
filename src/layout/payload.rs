//! The field allocator for value classes, which keeps their fields together as one payload.

use std::cmp::Reverse;

use super::placement::{Frontier, Placement, Request};
use super::value::{ATOMIC_LIMIT, Payload};
use super::{ClassLayout, PlacedField, Storage};
use crate::shape::{ClassKind, ClassShape};
use crate::vm::Vm;

/// The byte that the VM gives a concrete value class that has no field. It is also the null marker.
pub(super) const EMPTY_FIELD: &str = ".empty";

/// The largest alignment that any subclass's field can need.
const WIDEST_ALIGNMENT: u64 = 8;

pub(super) fn place(
    shape: &ClassShape,
    fields: &[Request],
    superclass: Option<&ClassLayout>,
    inherited: &Frontier,
    vm: &Vm,
) -> (Placement, Option<Payload>) {
    let inherited_fields = superclass.map(ClassLayout::fields).unwrap_or_default();
    let alignments = fields.iter().map(|field| field.alignment).chain(inherited_fields.iter().map(inherited_alignment));
    let is_concrete = shape.kind == ClassKind::Concrete;
    let mut placement = Placement::new(fields.len(), inherited);
    let Some(widest) = alignments.max() else { return (placement, None) };
    let alignment = if is_concrete { widest } else { WIDEST_ALIGNMENT };

    let header = u64::from(vm.header_size());
    let start = inherited_fields.first().map_or(header.next_multiple_of(alignment), |first| first.offset);
    placement.frontier.holes.retain(|hole| hole.start >= start);
    placement.frontier.end = placement.frontier.fields_end.max(start);
    for field in sorted(fields, vm) {
        placement.fit(&field);
    }
    if !is_concrete {
        // A subclass with identity may use what lies between the header and the first field.
        placement.frontier.holes.splice(..0, Some(header..start).filter(|hole| !hole.is_empty()));
        return (placement, None);
    }

    let span = placement.frontier.end - start;
    let can_be_flat = vm.values.is_some_and(|it| it.fields || it.arrays);
    let is_empty = inherited_fields.is_empty() && shape.fields.is_empty();
    let null_marker =
        (can_be_flat && vm.release.has_null_marker(&shape.name)).then(|| match placement.frontier.holes.first() {
            _ if is_empty => 0,
            Some(hole) => hole.start - start,
            None => span,
        });
    let size = span.max(null_marker.map_or(0, |marker| marker + 1));
    // A payload that is small enough is aligned so that it can be copied in one step.
    let own_alignment = match can_be_flat && span <= ATOMIC_LIMIT {
        true => size.next_power_of_two().min(ATOMIC_LIMIT),
        false => alignment,
    };
    let moved_start = start.next_multiple_of(own_alignment);
    placement.offsets.iter_mut().for_each(|offset| *offset += moved_start - start);
    placement.frontier.end = moved_start + size;
    (placement, Some(Payload { start: moved_start, size, alignment, own_alignment, null_marker }))
}

fn inherited_alignment(field: &PlacedField) -> u64 {
    match field.storage {
        Storage::Flat(value) => value.class.payload().map_or(field.alignment, |payload| payload.own_alignment),
        _ => field.alignment,
    }
}

/// What is at least as large as a reference, then references, then the rest; each largest first.
fn sorted(fields: &[Request], vm: &Vm) -> Vec<Request> {
    let mut sorted = fields.to_vec();
    sorted.sort_by_key(|field| (field.size < vm.reference_size().into(), field.is_reference, Reverse(field.size)));
    sorted
}
