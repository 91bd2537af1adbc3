//! The field allocator of JDK 15 and later: every field takes the smallest hole that fits it.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use super::placement::{Frontier, Placement, Request};
use crate::shape::Contention;
use crate::vm::Vm;

pub(super) fn place(
    fields: &[Request],
    class_is_contended: bool,
    inherited: &Frontier,
    vm: &Vm,
    use_inherited_holes: bool,
) -> Placement {
    let padding = u64::from(vm.contended_padding);
    let mut placement = Placement::new(fields.len(), inherited);
    // The superclass is known by its fields alone, so its trailing padding is made anew.
    placement.frontier.end = inherited.fields_end;
    if inherited.contended {
        placement.pad(padding);
    }
    if !use_inherited_holes {
        // What this skips is still a hole to the first class that has fields.
        let skipped = placement.align(vm.reference_size().into());
        placement.frontier.holes = vec![skipped];
    }
    let inherits_fields = inherited.ends_with_reference.is_some();
    let only_appends = class_is_contended || (inherits_fields && (inherited.contended || !use_inherited_holes));
    if class_is_contended {
        placement.pad(padding);
    }

    let references_first = vm.release.joins_inherited_references() && inherited.ends_with_reference == Some(true);
    let mut plain: Vec<Request> = fields.iter().filter(|field| field.contention.is_none()).copied().collect();
    sort(&mut plain, references_first);
    for field in &plain {
        if only_appends {
            placement.append(field);
        } else {
            fit(&mut placement, field);
        }
    }

    let groups = contended_groups(fields);
    let pads_tail = class_is_contended || !groups.is_empty();
    for mut group in groups {
        placement.pad(padding);
        sort(&mut group, false);
        for field in &group {
            placement.append(field);
        }
    }
    if pads_tail {
        placement.pad(padding);
    }
    placement
}

/// Primitives go largest first; fields of one size, and references, keep their order.
fn sort(fields: &mut [Request], references_first: bool) {
    fields.sort_by_key(|field| (field.is_reference != references_first, Reverse(field.size)));
}

fn fit(placement: &mut Placement, field: &Request) {
    let start_in = |hole: &Range<u64>| hole.start.next_multiple_of(field.size);
    let holes = &mut placement.frontier.holes;
    // Searching from the end makes the last hole win a tie.
    let fitting = (0..holes.len()).rev().filter(|&at| start_in(&holes[at]) + field.size <= holes[at].end);
    if let Some(at) = fitting.min_by_key(|&at| holes[at].end - holes[at].start) {
        let offset = start_in(&holes[at]);
        let remains = [holes[at].start..offset, offset + field.size..holes[at].end];
        holes.splice(at..=at, remains.into_iter().filter(|hole| !hole.is_empty()));
        placement.put(field, offset);
    } else {
        let skipped = placement.append(field);
        placement.frontier.holes.extend(Some(skipped).filter(|hole| !hole.is_empty()));
    }
}

/// The groups in the order of their first fields.
fn contended_groups(fields: &[Request]) -> Vec<Vec<Request>> {
    let mut groups: Vec<Vec<Request>> = Vec::new();
    let mut named = HashMap::new();
    for field in fields {
        let at = match field.contention {
            None => continue,
            Some(Contention::Alone) => groups.len(),
            Some(Contention::Group(name)) => *named.entry(name).or_insert(groups.len()),
        };
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push(*field);
    }
    groups
}
