//! The field allocator of JDK 8 to 14: a class's fields follow its superclass's, grouped by size.

use std::cmp::Reverse;

use super::placement::{Frontier, Placement, Request};
use crate::shape::{ClassShape, Contention};
use crate::vm::{ReferencePlacement, Vm};

/// The VM has the offsets of these classes compiled in, from a time when references came first.
const FIXED_OFFSETS: [&str; 16] = [
    "AssertionStatusDirectives",
    "Class",
    "ClassLoader",
    "ref.Reference",
    "ref.SoftReference",
    "StackTraceElement",
    "String",
    "Throwable",
    "Boolean",
    "Character",
    "Float",
    "Double",
    "Byte",
    "Short",
    "Integer",
    "Long",
];

/// The VM's settings for this allocator, as they apply to one class.
pub(super) struct Style {
    references: ReferencePlacement,
    fill_gap: bool,
    /// The collector treats the last field of `Reference` apart, so subclasses do not join it.
    hides_last_reference: bool,
}

impl Style {
    pub(super) fn of(class: &ClassShape, references: ReferencePlacement, fill_gap: bool) -> Self {
        let in_java_lang = class.name.strip_prefix("java.lang.");
        let hides_last_reference = in_java_lang == Some("ref.Reference");
        if in_java_lang.is_some_and(|name| FIXED_OFFSETS.contains(&name)) {
            return Self { references: ReferencePlacement::First, fill_gap: false, hides_last_reference };
        }
        Self { references, fill_gap, hides_last_reference }
    }
}

pub(super) fn place(
    fields: &[Request],
    class_is_contended: bool,
    inherited: &Frontier,
    vm: &Vm,
    style: &Style,
) -> Placement {
    let padding = u64::from(vm.contended_padding);
    let mut placement = Placement::new(fields.len(), inherited);
    placement.align(vm.reference_size().into());
    if class_is_contended {
        placement.pad(padding);
    }

    let (mut references, mut primitives): (Vec<&Request>, Vec<&Request>) =
        fields.iter().filter(|field| field.contention.is_none()).partition(|field| field.is_reference);
    primitives.sort_by_key(|field| Reverse(field.size));
    let follows_reference =
        inherited.ends_with_reference == Some(true) && placement.frontier.end == inherited.fields_end;
    if style.references == ReferencePlacement::First
        || (style.references == ReferencePlacement::BesideInherited && follows_reference)
    {
        for field in references.drain(..) {
            placement.append(field);
        }
    }
    if style.fill_gap && primitives.first().is_some_and(|field| field.size == 8) {
        let gap_end = placement.frontier.end.next_multiple_of(8);
        for group in [&mut primitives, &mut references] {
            group.retain(|field| {
                let fits = placement.frontier.end + field.size <= gap_end;
                if fits {
                    placement.append(field);
                }
                !fits
            });
        }
    }
    for field in primitives.into_iter().chain(references) {
        placement.append(field);
    }

    let mut contended: Vec<&Request> = fields.iter().filter(|field| field.contention.is_some()).collect();
    contended.sort_by_key(|field| field.contention);
    if !contended.is_empty() {
        placement.pad(padding);
    }
    for group in contended.chunk_by(|a, b| a.contention == b.contention && a.contention != Some(Contention::Alone)) {
        for field in group {
            placement.append(field);
        }
        placement.pad(padding);
    }
    if class_is_contended {
        placement.pad(padding);
    }
    if style.hides_last_reference {
        placement.frontier.ends_with_reference = Some(false);
    }
    placement
}
