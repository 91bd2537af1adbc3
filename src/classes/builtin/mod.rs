//! The JDK shapes built into the binary: every class of every exported package, with their
//! supertypes, for each confirmed release. [`table`] has the format.

mod record;
mod table;

use super::outline::{Access, Outline};
use super::query::Query;
use crate::shape::{ClassKind, ClassShape};
use crate::vm::{Edition, Release};
use table::{Aspect, Flag, Line};

static TABLE: &str = include_str!("../../../layouts/jdk.shapes");

/// The built-in classes of one release.
#[derive(Clone, Copy)]
pub(crate) struct Builtin {
    /// The release that the shapes were read from.
    pub(crate) release: Release,
    has_values: bool,
}

impl Builtin {
    /// The classes of `edition`, or of the confirmed release whose classes are most like its own.
    pub(crate) fn nearest(edition: impl Into<Edition>) -> Self {
        let edition = edition.into();
        Self { release: edition.release.nearest_confirmed(), has_values: edition.has_values() }
    }

    pub(crate) fn find(self, name: &str) -> Option<ClassShape> {
        let line = self.line(name)?;
        let has = |flag| line.has(flag);
        let fields = line.items(Aspect::Fields).map(table::read_field).collect::<Option<_>>()?;
        let mut shape = ClassShape::new(name, line.items(Aspect::Supertypes).next().map(str::to_owned), fields);
        shape.kind = match (has(Flag::Interface), has(Flag::Abstract)) {
            (true, _) => ClassKind::Interface,
            (false, true) => ClassKind::Abstract,
            (false, false) => ClassKind::Concrete,
        };
        shape.is_value = has(Flag::Value);
        shape.is_synthetic = has(Flag::Synthetic);
        shape.contended = has(Flag::Contended);
        shape.contended_static = has(Flag::ContendedStatic);
        shape.in_jdk = true;
        Some(shape)
    }

    /// Whether the JDK's archive of shared classes holds this one.
    pub(crate) fn is_archived(self, name: &str) -> bool {
        self.line(name).is_some_and(|line| line.has(Flag::Archived))
    }

    pub(super) fn outline(self, name: &str) -> Option<Outline> {
        let line = self.line(name)?;
        Some(Outline {
            is_interface: line.has(Flag::Interface),
            access: if line.has(Flag::Public) { Access::Open } else { Access::Package },
            supertypes: line.items(Aspect::Supertypes).map(str::to_owned).collect(),
            fields: line.items(Aspect::InheritedFields).map(table::read_member).collect(),
            methods: line.items(Aspect::InheritedMethods).map(table::read_member).collect(),
        })
    }

    /// The binary names of the classes that match.
    pub(super) fn names(self, query: Query) -> Vec<String> {
        match query {
            Query::Exactly(simple_name) => self.named(simple_name).map(Line::binary_name).collect(),
            Query::Where(test) => {
                let matching = self.lines(TABLE).filter(|line| test(line.simple_name.as_bytes()));
                matching.filter(|line| line.module().is_some()).map(Line::binary_name).collect()
            }
        }
    }

    /// The binary names of the classes of `module`.
    pub(super) fn classes_in(self, module: &str) -> Vec<String> {
        self.lines(TABLE).filter(|line| line.module() == Some(module)).map(Line::binary_name).collect()
    }

    /// The names of the modules, sorted.
    pub(super) fn modules(self) -> Vec<&'static str> {
        Vec::from_iter(std::collections::BTreeSet::from_iter(self.lines(TABLE).filter_map(Line::module)))
    }

    fn line(self, name: &str) -> Option<Line<'static>> {
        let (package, simple_name) = name.rsplit_once('.')?;
        self.named(simple_name).find(|line| line.package == package)
    }

    fn named(self, simple_name: &str) -> impl Iterator<Item = Line<'static>> {
        let lines = self.lines(table::from_first(TABLE, simple_name));
        lines.take_while(move |line| line.simple_name == simple_name).filter(|line| line.module().is_some())
    }

    fn lines(self, text: &'static str) -> impl Iterator<Item = Line<'static>> {
        let edition = Edition { release: self.release, preview: self.has_values };
        text.lines().filter_map(move |line| Line::read(line, edition))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field_names(vm: &str, class: &str) -> Option<Vec<String>> {
        let edition = vm.parse::<crate::vm::Vm>().unwrap().edition();
        Some(Builtin::nearest(edition).find(class)?.fields.into_iter().map(|field| field.name).collect())
    }

    #[test]
    fn each_release_has_its_own_version_of_a_class() {
        assert_eq!(field_names("8", "java.lang.String").unwrap(), ["value", "hash"]);
        assert_eq!(field_names("11", "java.lang.String").unwrap(), ["value", "coder", "hash"]);
        assert_eq!(field_names("11", "java.lang.Record"), None);
        assert_eq!(field_names("17", "java.lang.Record"), Some(Vec::new()));
        assert_eq!(field_names("26", "java.sql.SQLException").unwrap(), ["SQLState", "vendorCode", "next"]);
    }

    #[test]
    fn the_boxes_are_values_only_under_preview() {
        let is_value = |preview| {
            Builtin::nearest(Edition { release: "28".parse().unwrap(), preview })
                .find("java.lang.Integer")
                .unwrap()
                .is_value
        };
        assert_eq!((is_value(false), is_value(true)), (false, true));
    }

    #[test]
    fn every_class_is_found_and_has_its_supertypes() {
        for release in ["8", "17", "28"] {
            let builtin = Builtin::nearest(release.parse::<Release>().unwrap());
            let names = builtin.names(Query::Where(&|_| true));
            assert!(names.len() > 7000);
            for name in names.iter().step_by(7) {
                let superclass = builtin.find(name).expect(name).superclass;
                assert!(superclass.is_none_or(|superclass| builtin.line(&superclass).is_some()), "{name}");
            }
        }
    }
}
