//! The fields that a class gains as the VM loads it.

use crate::shape::{ClassKind, ClassShape, FieldShape};
use crate::vm::{Bits, InjectedType, Vm};

const EVENT_FIELDS: [&str; 2] = ["startTime", "duration"];

/// Flight Recorder's fields, then the injected ones; they follow the declared fields.
pub(super) fn added_fields(class: &ClassShape, extends_event: bool, vm: &Vm) -> Vec<FieldShape> {
    let declares = |name: &str| class.fields.iter().any(|field| field.name == name);
    let mut added = Vec::new();
    // A shape taken from a running VM or a heap dump already has them.
    if extends_event && class.kind == ClassKind::Concrete && !EVENT_FIELDS.into_iter().any(declares) {
        added.extend(EVENT_FIELDS.map(|name| FieldShape::new(name, "long")));
    }
    let injected = vm.release.injected_fields(&class.name).filter(|field| !field.unless_declared.is_some_and(declares));
    added.extend(injected.map(|field| {
        let type_name = match (field.injected_type, vm.bits) {
            (InjectedType::Java(name), _) => name,
            (InjectedType::Pointer, Bits::B32) => "int",
            (InjectedType::Pointer, Bits::B64) => "long",
        };
        FieldShape { injected: true, ..FieldShape::new(field.name, type_name) }
    }));
    added
}
