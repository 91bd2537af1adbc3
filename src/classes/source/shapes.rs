//! A file's classes in the terms of the class model.

use super::annotations::{ContendedReader, lombok_caveat};
use super::hidden::Analysis;
use super::types::{File, Types};
use super::unit::{ClassIndex, Flavor};
use crate::shape::{ClassKind, ClassShape, FieldShape, ValueKind};
use crate::shape::{EVENT_FIELDS, is_java_package};
use crate::vm::Release;

/// The classes of the `file`th unit of `types`, as the javac of `release` would compile them.
pub(in crate::classes) fn shapes_of(types: &mut Types, file: usize, release: Release) -> Vec<ClassShape> {
    let file = types.files[file];
    let mut shapes: Vec<ClassShape> =
        (0..file.unit.classes.len()).map(|class| declared_shape(types, file, class, release)).collect();
    let mut analysis = Analysis::of(types, file, release);
    for (class, shape) in shapes.iter_mut().enumerate() {
        analysis.add_fields(class, &mut shape.fields, &mut shape.caveats);
    }
    shapes
}

fn declared_shape<'a>(types: &mut Types<'a>, file: File<'a>, index: ClassIndex, release: Release) -> ClassShape {
    let class = &file.unit.classes[index];
    let superclass = types.supertypes(file.id(index)).first().map(|superclass| types.binary_name(superclass));
    let mut shape = ClassShape::new(&class.name, superclass, Vec::new());
    shape.in_jdk = is_java_package(&class.name);
    shape.kind = match class.flavor {
        Flavor::Interface => ClassKind::Interface,
        _ if class.is_abstract => ClassKind::Abstract,
        _ => ClassKind::Concrete,
    };
    let mut contended = ContendedReader::new(file.unit, release);
    for field in &class.fields {
        let contention = contended.read(&field.name, &field.annotations);
        if field.is_static {
            shape.contended_static |= contention.is_some();
            let is_long = field.declared.name == "long" && field.declared.dimensions == 0;
            shape.takes_event_fields &= !(is_long && EVENT_FIELDS.contains(&field.name.as_str()));
        } else {
            let plain = FieldShape::new(&field.name, types.type_name(file, &field.declared));
            shape.fields.push(FieldShape { volatile: field.volatile, contention, ..plain });
        }
    }
    shape.contended = contended.read(&class.name, &class.annotations).is_some();
    shape.caveats = contended.into_caveats();
    let in_lambda =
        file.unit.outwards(index).any(|around| file.unit.classes[around].site.is_some_and(|site| site.in_lambda));
    let references = shape.fields.iter().filter(|field| field.kind == ValueKind::Reference).count();
    if in_lambda && references > 1 && release.javac_reorders_fields_in_lambdas() {
        shape.caveats.push(format!(
            "javac {release} may reorder its references, as it is in a lambda; its class file settles this"
        ));
    }
    shape.caveats.extend(lombok_caveat(file.unit, class));
    shape
}
