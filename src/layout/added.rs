//! The fields that a class gains as the VM loads it.

use super::payload::EMPTY_FIELD;
use crate::shape::{ClassKind, ClassShape, EVENT_FIELDS, FieldShape, ValueKind};
use crate::vm::{Bits, InjectedType, Vm};

/// Flight Recorder's fields, then the injected ones; they follow the declared fields.
pub(super) fn added_fields(class: &ClassShape, extends_event: bool, inherits_fields: bool, vm: &Vm) -> Vec<FieldShape> {
    let declares = |name: &str| class.fields.iter().any(|field| field.name == name);
    let mut added = Vec::new();
    // With one of them declared the VM adds neither.
    let is_event_field =
        |field: &FieldShape| field.kind == ValueKind::Long && EVENT_FIELDS.contains(&field.name.as_str());
    if extends_event
        && class.kind == ClassKind::Concrete
        && class.takes_event_fields
        && !class.fields.iter().any(is_event_field)
    {
        added.extend(EVENT_FIELDS.map(|name| FieldShape::new(name, "long")));
    }
    let injected = vm
        .release
        .injected_fields(&class.name, class.jdk_update)
        .filter(|field| !field.unless_declared.is_some_and(declares));
    added.extend(injected.map(|field| {
        let type_name = match (field.injected_type, vm.bits) {
            (InjectedType::Java(name), _) => name,
            (InjectedType::Pointer, Bits::B32) => "int",
            (InjectedType::Pointer, Bits::B64) => "long",
        };
        FieldShape { injected: true, ..FieldShape::new(field.name, type_name) }
    }));
    if class.is_value && class.kind == ClassKind::Concrete && class.fields.is_empty() && !inherits_fields {
        added.push(FieldShape { injected: true, ..FieldShape::new(EMPTY_FIELD, "byte") });
    }
    added
}
