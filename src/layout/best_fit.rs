//! The field allocator of JDK 15 and later: every field takes the smallest hole that fits it.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::placement::{Frontier, Placement, Request};
use crate::shape::Contention;
use crate::vm::Vm;

/// Which holes a run of fields may go in.
#[derive(Clone, Copy, PartialEq)]
enum Holes {
    All,
    /// Those that the run itself leaves.
    New,
    /// Those that the run leaves after its first field.
    AfterFirstField,
    None,
}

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
    let after_padding = if vm.release.fills_holes_after_padding() && padding > 0 { Holes::New } else { Holes::None };
    let unshared = if vm.release.fills_own_holes_always() { Holes::AfterFirstField } else { Holes::None };
    let holes = match after_padding {
        Holes::New if class_is_contended => Holes::New,
        _ if class_is_contended || (inherits_fields && (inherited.contended || !use_inherited_holes)) => unshared,
        _ => Holes::All,
    };
    if class_is_contended {
        placement.pad(padding);
    }

    let references_first = vm.release.joins_inherited_references() && inherited.ends_with_reference == Some(true);
    let mut plain: Vec<Request> = fields.iter().filter(|field| field.contention.is_none()).copied().collect();
    sort(&mut plain, references_first);
    add(&mut placement, &plain, holes);

    let groups = contended_groups(fields);
    let pads_tail = class_is_contended || !groups.is_empty();
    for mut group in groups {
        placement.pad(padding);
        sort(&mut group, false);
        add(&mut placement, &group, after_padding);
    }
    if pads_tail {
        placement.pad(padding);
    }
    placement
}

fn add(placement: &mut Placement, fields: &[Request], holes: Holes) {
    if holes != Holes::All {
        placement.frontier.holes.clear();
    }
    for (index, field) in fields.iter().enumerate() {
        if holes == Holes::None || (holes == Holes::AfterFirstField && index == 0) {
            placement.append(field);
        } else {
            placement.fit(field);
        }
    }
}

/// Primitives and flat values go largest first; fields of one size, and references, keep their order.
fn sort(fields: &mut [Request], references_first: bool) {
    fields.sort_by_key(|field| (field.is_reference != references_first, Reverse(field.size)));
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
