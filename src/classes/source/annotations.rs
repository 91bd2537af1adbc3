//! The annotations that change a class's fields: `@Contended`, and some of Lombok's.

use super::ADVICE;
use super::unit::{Annotation, Class, Unit};
use crate::shape::{Contention, UNMODELLED_ANNOTATIONS};
use crate::vm::Release;

/// Lombok's annotations that add, retype or remove instance fields, each with the argument that it
/// needs to do so. Its others generate only methods, static fields and further classes.
const LOMBOK: [(&str, Option<&str>); 7] = [
    ("lombok.Getter", Some("lazy")),
    ("lombok.EqualsAndHashCode", Some("cacheStrategy")),
    ("lombok.Synchronized", None),
    ("lombok.Locked", None),
    ("lombok.Locked.Read", None),
    ("lombok.Locked.Write", None),
    ("lombok.experimental.UtilityClass", None),
];

/// Whether `written` names the class `qualified` in this file.
fn refers_to(unit: &Unit, written: &str, qualified: &str) -> bool {
    let first = written.split('.').next().unwrap_or(written);
    let home = qualified.strip_suffix(written).and_then(|home| home.strip_suffix('.'));
    match unit.imports.iter().find(|import| import.names(first)) {
        _ if written == qualified => true,
        Some(import) => home.is_some_and(|home| import.path == format!("{home}.{first}")),
        None => home.is_some_and(|home| {
            unit.package == home || unit.imports.iter().any(|import| import.on_demand && import.path == home)
        }),
    }
}

pub(super) fn lombok_caveat(unit: &Unit, class: &Class) -> Option<String> {
    let on_members = class
        .fields
        .iter()
        .map(|field| &field.annotations)
        .chain(class.methods.values().flatten().map(|method| &method.annotations));
    let changes_fields = |annotation: &&Annotation| {
        LOMBOK.iter().any(|(name, key)| {
            refers_to(unit, &annotation.name, name)
                && key.is_none_or(|key| annotation.arguments.iter().any(|(given, _)| given == key))
        })
    };
    let annotation = class.annotations.iter().chain(on_members.flatten()).find(changes_fields)?;
    Some(format!("Lombok's @{} changes its fields, and that is not shown; lay out its class file", annotation.name))
}

/// The first annotation on the class or an instance field that changes how values are stored.
pub(super) fn unmodelled_annotation(unit: &Unit, class: &Class) -> Option<&'static str> {
    let on_fields = class.fields.iter().filter(|field| !field.is_static).flat_map(|field| &field.annotations);
    class.annotations.iter().chain(on_fields).find_map(|annotation| {
        let name = UNMODELLED_ANNOTATIONS.into_iter().find(|name| annotation.name.ends_with(name))?;
        // A snippet often leaves its imports out.
        let is_unexplained = annotation.name == name && !unit.imports.iter().any(|import| import.names(name));
        (is_unexplained || refers_to(unit, &annotation.name, &format!("jdk.internal.vm.annotation.{name}")))
            .then_some(name)
    })
}

/// Reads the `@Contended` annotations of one class, in order.
pub(super) struct ContendedReader<'a> {
    unit: &'a Unit,
    release: Release,
    /// Field and group names in the order in which javac's constant pool meets them.
    pool: foldhash::HashMap<&'a str, u16>,
    groups: Vec<u16>,
    caveats: Vec<String>,
    /// What is sure, but may surprise.
    pub(super) notes: Vec<String>,
}

impl<'a> ContendedReader<'a> {
    pub(super) fn new(unit: &'a Unit, release: Release) -> Self {
        Self {
            unit,
            release,
            pool: foldhash::HashMap::default(),
            groups: Vec::new(),
            caveats: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// The annotation among those of the class or field called `name`.
    pub(super) fn read(&mut self, name: &'a str, annotations: &'a [Annotation]) -> Option<Contention> {
        self.intern(name);
        let annotation = annotations.iter().find(|annotation| self.is_contended(&annotation.name))?;
        let group = annotation.arguments.first().map_or("\"\"", |(_, value)| value);
        let literal =
            group.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|text| !text.contains(['"', '\\']));
        if literal.is_none() {
            self.caveat(format!("assuming that the @Contended group {group} differs from the others; {ADVICE}"));
        }
        let group = Some(literal.unwrap_or(group)).filter(|group| !group.is_empty()).map(|group| self.intern(group));
        self.groups.extend(group);
        Some(group.map_or(Contention::Alone, Contention::Group))
    }

    pub(super) fn into_caveats(mut self) -> Vec<String> {
        if self.release.contended_groups_follow_code() && self.groups.windows(2).any(|pair| pair[0] != pair[1]) {
            self.caveat(format!("assuming that its @Contended groups come in the order written; {ADVICE}"));
        }
        self.caveats
    }

    fn is_contended(&mut self, written: &str) -> bool {
        let real = self.release.contended_annotation();
        if refers_to(self.unit, written, real) {
            return true;
        }
        // A snippet often leaves its imports out.
        let is_declared = || self.unit.classes.iter().any(|class| class.simple_name == written);
        let unexplained = written == "Contended" && self.unit.imports.is_empty() && !is_declared();
        if unexplained {
            self.caveat(format!("taking @Contended, which is not imported, for {real}; an import settles this"));
        } else if written.ends_with("Contended") {
            self.notes.push(format!("@{written} has no effect: JDK {} knows only {real}", self.release));
        }
        unexplained
    }

    fn intern(&mut self, text: &'a str) -> u16 {
        let next = u16::try_from(self.pool.len()).unwrap_or(u16::MAX);
        *self.pool.entry(text).or_insert(next)
    }

    fn caveat(&mut self, caveat: String) {
        if !self.caveats.contains(&caveat) {
            self.caveats.push(caveat);
        }
    }
}
