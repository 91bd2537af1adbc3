//! What a baseline keeps of each class.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Scope;
use crate::check::finding::Obstacle;
use crate::check::surveys::{self, Surveyed};
use crate::survey::{Object, Survey};

pub(in crate::check) type Classes = BTreeMap<String, Class>;

#[derive(PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(in crate::check) struct Class {
    pub(super) size: u64,
    /// By name; an inherited field's is `Owner#name`.
    pub(super) fields: BTreeMap<String, Field>,
}

#[derive(PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Field {
    pub(super) offset: u64,
    pub(super) size: u64,
    /// `None` in version 1.
    #[serde(rename = "type")]
    pub(super) type_name: Option<String>,
}

/// Today's classes on one VM.
pub(in crate::check) struct Recorded {
    pub(in crate::check) classes: Classes,
    pub(in crate::check) what_if: Option<String>,
}

/// A baseline is of all the classes in its scope or of none, so that one cannot drop out unseen.
/// The inputs may be `a_part` of the file's, and then they need not hold any.
pub(in crate::check) fn record(surveyed: &Surveyed, scope: &Scope, a_part: bool) -> Result<Recorded, Vec<Obstacle>> {
    let survey = &surveyed.survey;
    let counts = |name: &str| scope.takes(name) && (scope.rule.takes_every_class || !surveyed.synthetic.contains(name));
    let objects: Vec<&Object> = survey.objects.iter().filter(|object| counts(object.name())).collect();

    let mut errors: Vec<Obstacle> = surveyed.unreadable();
    for group in &survey.unplaced {
        let lost = group.classes.iter().map(String::as_str).filter(|name| counts(name));
        errors.extend(Obstacle::no_layout(lost, &group.cause));
    }
    errors.extend(surveys::unsettled(objects.iter().copied()));

    let mut classes = Classes::new();
    for object in &objects {
        let (name, class) = (object.name(), class_of(object));
        if classes.get(name).is_some_and(|first| *first != class) {
            errors.push(Obstacle::new(format_args!("two inputs define {name} with different layouts; leave one out")));
        }
        classes.insert(name.to_owned(), class);
    }
    if errors.is_empty() && !a_part {
        errors = emptiness(survey, scope, &classes);
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    Ok(Recorded { classes, what_if: surveys::what_if(objects.into_iter()) })
}

/// A baseline of nothing, or of a misspelt package, would always hold.
fn emptiness(survey: &Survey, scope: &Scope, classes: &Classes) -> Vec<Obstacle> {
    let packages = scope.empty_packages(|| survey.names());
    if packages.is_empty() && classes.is_empty() {
        let which = if survey.names().next().is_some() { " that the baseline takes" } else { "" };
        return vec![Obstacle::new(format_args!("the inputs hold no class{which}"))];
    }
    let empty = |package| Obstacle::new(format_args!("no class of the inputs is in the package '{package}'"));
    packages.into_iter().map(empty).collect()
}

fn class_of(object: &Object) -> Class {
    let mut fields = BTreeMap::new();
    for field in object.fields().into_iter().filter(|field| !field.shape.injected) {
        let mut key = if field.owner == object.name() {
            field.shape.name.clone()
        } else {
            format!("{}#{}", field.owner, field.shape.name)
        };
        // A class file may give two fields one name.
        while fields.contains_key(&key) {
            key.push('\'');
        }
        let type_name = Some(field.shape.type_name.clone());
        fields.insert(key, Field { offset: field.offset, size: field.size, type_name });
    }
    Class { size: object.footprint().size, fields }
}
