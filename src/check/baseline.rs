//! Recorded layouts, and how today's differ from them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::finding::{Mismatch, Verdict};
use super::json::{self, Entries};
use super::{CheckError, saving};
use crate::input;
use crate::survey::{Object, Survey};
use crate::vm::Vm;

const FORMAT: &str = "oopscope-baseline";
const VERSION: u64 = 1;
const UPDATE: &str = "`oopscope check --update` records it";

#[derive(Deserialize)]
#[serde(expecting = "a baseline")]
struct Preamble {
    format: Option<String>,
    version: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    #[serde(rename = "format")]
    _format: IgnoredAny,
    #[serde(rename = "version")]
    _version: IgnoredAny,
    vms: Entries<Entries<Class>>,
}

#[derive(PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Class {
    size: u64,
    /// By name; an inherited field's is `Owner#name`.
    fields: BTreeMap<String, Field>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Field {
    offset: u64,
    size: u64,
}

type Classes = BTreeMap<String, Class>;

pub(super) struct Baseline(Vec<(Vm, Classes)>);

impl Baseline {
    pub(super) fn read(path: &Path) -> Result<Self, CheckError> {
        let name = input::name_of(path);
        let bytes = input::read(path)
            .map_err(|error| CheckError::new(&name, format_args!("cannot be read: {}; {UPDATE}", error.cause)))?;
        let text = input::text(&bytes, input::Encoding::UTF_8);
        require_known_format(&name, &json::parse(&name, &text)?)?;
        let stored: Stored = json::parse(&name, &text)?;
        let vms = stored.vms.0.into_iter().map(|(vm, classes)| {
            Ok((vm.parse().map_err(|error| CheckError::new(&name, error))?, classes.0.into_iter().collect()))
        });
        vms.collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn compare(&self, survey: &Survey) -> Verdict {
        let Some((_, before)) = self.0.iter().find(|(vm, _)| *vm == survey.vm) else {
            return Verdict::error(format_args!("the baseline has no layouts for this VM; {UPDATE}"));
        };
        let now = match record(survey) {
            Ok(now) => now,
            Err(errors) => return Verdict { errors, ..Verdict::default() },
        };
        let mut verdict = Verdict { checked: now.len(), ..Verdict::default() };
        let size = |class: Option<&Class>| class.map_or("absent".to_owned(), |class| format!("{} bytes", class.size));
        for (name, before, now) in differing(before, &now) {
            let change = match (before, now) {
                (None, _) => Some("came"),
                (_, None) => Some("went"),
                (Some(before), Some(now)) => {
                    (before.size != now.size).then_some(if now.size > before.size { "grew" } else { "shrank" })
                }
            };
            verdict.mismatches.extend(change.map(|change| Mismatch::new(name, change, size(before), size(now))));
            if let Some((before, now)) = before.zip(now) {
                verdict.mismatches.extend(
                    differing(&before.fields, &now.fields)
                        .map(|(field, before, now)| field_change(name, field, before, now)),
                );
            }
        }
        verdict
    }
}

fn require_known_format(name: &str, preamble: &Preamble) -> Result<(), CheckError> {
    match (preamble.format.as_deref(), preamble.version) {
        (Some(FORMAT), Some(VERSION)) => Ok(()),
        (Some(FORMAT), Some(version)) => Err(CheckError::new(
            name,
            format_args!("its version is {version}, and this oopscope reads version {VERSION}"),
        )),
        _ => Err(CheckError::new(name, "this file is not a baseline; name another in \"baseline\"")),
    }
}

/// The keys of either map whose values are not the same in both.
fn differing<'a, V: PartialEq>(
    before: &'a BTreeMap<String, V>,
    now: &'a BTreeMap<String, V>,
) -> impl Iterator<Item = (&'a str, Option<&'a V>, Option<&'a V>)> {
    let keys: BTreeSet<&String> = before.keys().chain(now.keys()).collect();
    keys.into_iter().map(|key| (key.as_str(), before.get(key), now.get(key))).filter(|(_, before, now)| before != now)
}

fn field_change(class: &str, name: &str, before: Option<&Field>, now: Option<&Field>) -> Mismatch {
    let change = match (before, now) {
        (None, _) => "came",
        (_, None) => "went",
        (Some(before), Some(now)) if before.offset != now.offset => "moved",
        _ => "changed size",
    };
    let place = |field: Option<&Field>| {
        field.map_or("absent".to_owned(), |field| format!("at {} (size {})", field.offset, field.size))
    };
    Mismatch::new(class, format_args!("field {name} {change}"), place(before), place(now))
}

/// A baseline is of all the inputs or of none, so that a class cannot drop out unseen.
fn record(survey: &Survey) -> Result<Classes, Vec<String>> {
    let mut errors = survey.errors();
    let mut classes = Classes::new();
    for object in &survey.objects {
        let class = class_of(object);
        if classes.get(object.name()).is_some_and(|first| *first != class) {
            errors.push(format!("two inputs define {} with different layouts; leave one out", object.name()));
        }
        classes.insert(object.name().to_owned(), class);
    }
    if classes.is_empty() && errors.is_empty() {
        errors.push("\"inputs\" hold no class".to_owned());
    }
    if errors.is_empty() { Ok(classes) } else { Err(errors) }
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
        fields.insert(key, Field { offset: field.offset, size: field.size });
    }
    Class { size: object.footprint().size, fields }
}

/// Replaces the file at `path` in one step. A file that is something else is left alone.
pub(super) fn write(path: &Path, surveys: &[&Survey]) -> Result<(), CheckError> {
    let name = input::name_of(path);
    if let Ok(bytes) = input::read(path) {
        let text = input::text(&bytes, input::Encoding::UTF_8);
        match json::parse(&name, &text) {
            Ok(preamble) => require_known_format(&name, &preamble)?,
            // A merge conflict is what an update is the cure for.
            Err(_) if text.trim().is_empty() || text.contains(FORMAT) => {}
            Err(_) => require_known_format(&name, &Preamble { format: None, version: None })?,
        }
    }
    let mut vms = BTreeMap::new();
    for survey in surveys {
        let classes = record(survey)
            .map_err(|errors| CheckError::new(&name, format_args!("not written: {}", errors.join("\n"))))?;
        vms.insert((survey.vm.release, survey.vm.to_string()), classes);
    }
    saving::replace(path, &text_of(vms.iter().map(|((_, vm), classes)| (vm, classes))))
}

/// One field a line and every list sorted, so that a diff shows only what changed.
fn text_of<'a>(vms: impl Iterator<Item = (&'a String, &'a Classes)>) -> String {
    let class = |class: &Class| {
        let fields = class
            .fields
            .iter()
            .map(|(name, field)| (name, format!("{{\"offset\": {}, \"size\": {}}}", field.offset, field.size)));
        format!("{{\"size\": {}, \"fields\": {}}}", class.size, object(fields, 3))
    };
    let vms = vms.map(|(vm, classes)| (vm, object(classes.iter().map(|(name, each)| (name, class(each))), 2)));
    format!("{{\n  \"format\": \"{FORMAT}\",\n  \"version\": {VERSION},\n  \"vms\": {}\n}}\n", object(vms, 1))
}

fn object<'a>(entries: impl Iterator<Item = (&'a String, String)>, depth: usize) -> String {
    let (indent, mut text) = ("  ".repeat(depth), String::new());
    for (key, value) in entries {
        _ = write!(
            text,
            "{}\n{indent}  {}: {value}",
            if text.is_empty() { "" } else { "," },
            Value::from(key.as_str())
        );
    }
    if text.is_empty() { "{}".to_owned() } else { format!("{{{text}\n{indent}}}") }
}
