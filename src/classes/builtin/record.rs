//! Writes the table of built-in shapes from installed JDKs.

use std::collections::{BTreeMap, BTreeSet};

use super::table::{self, Aspect, Flag};
use crate::classes::outline::{Access, Member, Outline};
use crate::classes::platform::{Packages, Platform};
use crate::classes::query::Query;
use crate::classes::{Jdk, ShapeError};
use crate::shape::{ClassKind, ClassShape};
use crate::vm::Edition;

/// For each list of items of an aspect, the places of the editions that have it.
type Facts = BTreeMap<(Aspect, String), Vec<usize>>;

impl Jdk {
    /// The shapes of these JDKs, as `layouts/jdk.shapes` holds them.
    #[doc(hidden)]
    pub fn shape_table(jdks: &[Self]) -> Result<String, ShapeError> {
        let mut sources = Vec::new();
        for jdk in jdks {
            let editions = [false, true].map(|preview| Edition { release: jdk.release, preview });
            for edition in editions.into_iter().filter(|edition| !edition.preview || edition.has_values()) {
                sources.push((edition, Platform::installed(jdk, edition)?));
            }
        }
        sources.sort_by_key(|(edition, _)| table::rank(*edition));

        let mut classes: BTreeMap<(String, String), Facts> = BTreeMap::new();
        // JDK 8 has no modules. It goes last, to take those of the release after it.
        let mut packages = Packages::new();
        for (at, (_, platform)) in sources.iter().enumerate().rev() {
            packages = platform.packages()?.unwrap_or(packages);
            for (name, facts) in facts_of(platform, &packages)? {
                let (package, simple_name) = name.rsplit_once('.').unwrap_or_default();
                let known = classes.entry((simple_name.to_owned(), package.to_owned())).or_default();
                facts.into_iter().for_each(|fact| known.entry(fact).or_default().insert(0, at));
            }
        }
        let editions: Vec<Edition> = sources.iter().map(|(edition, _)| *edition).collect();
        let line =
            |((simple_name, package), facts)| format!("{simple_name}\t{package}\t{}\n", write_facts(facts, &editions));
        Ok(classes.into_iter().map(line).collect())
    }
}

/// The facts of each class of an exported package, and of their supertypes.
fn facts_of(
    platform: &Platform,
    packages: &Packages,
) -> Result<BTreeMap<String, BTreeSet<(Aspect, String)>>, ShapeError> {
    let package_of = |name: &str| packages.get(name.rsplit_once('.').map_or("", |(package, _)| package));
    let mut wanted = platform.all_names(Query::Where(&|_| true))?;
    wanted.retain(|name| package_of(name).is_some_and(|(_, exported)| *exported) && !name.ends_with("package-info"));
    let mut classes = BTreeMap::new();
    while let Some(name) = wanted.pop() {
        if !classes.contains_key(&name)
            && let (Some(shape), Some(outline)) = (platform.shape(&name)?, platform.outline(&name))
        {
            // Only JDK 8 has packages that are in no module of the next release.
            let module = package_of(&name).map_or("removed", |(module, _)| module);
            classes.insert(name.clone(), class_facts(&shape, &outline, module, platform.is_archived(&name)));
            wanted.extend(outline.supertypes);
        }
    }
    Ok(classes)
}

fn class_facts(shape: &ClassShape, outline: &Outline, module: &str, archived: bool) -> BTreeSet<(Aspect, String)> {
    let flags = [
        (Flag::Interface, shape.kind == ClassKind::Interface),
        (Flag::Abstract, shape.kind == ClassKind::Abstract),
        (Flag::Public, outline.access == Access::Open),
        (Flag::Value, shape.is_value),
        (Flag::Synthetic, shape.is_synthetic),
        (Flag::Contended, shape.contended),
        (Flag::ContendedStatic, shape.contended_static),
        (Flag::Archived, archived),
    ];
    let flags = flags.into_iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| char::from(flag as u8).to_string());
    let inherited = |members: &[Member]| -> Vec<String> {
        let open = members.iter().filter(|member| member.access == Access::Open && !member.name.starts_with('<'));
        open.map(table::write_member).collect()
    };
    let aspects = [
        (Aspect::Module, vec![module.to_owned()]),
        (Aspect::Flags, flags.collect()),
        (Aspect::Supertypes, outline.supertypes.clone()),
        (Aspect::Fields, shape.fields.iter().map(table::write_field).collect()),
        (Aspect::InheritedFields, inherited(&outline.fields)),
        (Aspect::InheritedMethods, inherited(&outline.methods)),
    ];
    let mut facts = BTreeSet::new();
    for (aspect, items) in aspects.into_iter().filter(|(_, items)| !items.is_empty()) {
        let items = if aspect.is_ordered() { vec![items.join(" ")] } else { items };
        facts.extend(items.into_iter().map(|item| (aspect, item)));
    }
    facts
}

/// Items of one aspect that hold in the same releases make one fact.
fn write_facts(facts: Facts, editions: &[Edition]) -> String {
    let mut merged: BTreeMap<(Aspect, Vec<usize>), Vec<String>> = BTreeMap::new();
    for ((aspect, item), holders) in facts {
        merged.entry((aspect, holders)).or_default().push(item);
    }
    let fact = |((aspect, holders), items): ((Aspect, Vec<usize>), Vec<String>)| {
        format!("{}{} {}", char::from(aspect as u8), table::write_releases(&holders, editions), items.join(" "))
    };
    merged.into_iter().map(fact).collect::<Vec<_>>().join("\t")
}
