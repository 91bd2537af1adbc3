//! The differences between recorded classes and today's, and which of them fail.

use std::collections::{BTreeMap, BTreeSet};

use super::Scope;
use super::record::{Class, Classes, Field};
use crate::check::finding::{Mismatch, Verdict};
use crate::check::rules::FailOn;
use crate::shape::ValueKind;

const ABSENT: &str = "absent";

/// How much a difference matters.
#[derive(Clone, Copy, PartialEq)]
enum Weight {
    /// It takes more memory.
    Growth,
    /// It moves bytes about.
    Layout,
    /// It leaves every byte where it was.
    Naming,
}

struct Comparison {
    fail_on: FailOn,
    verdict: Verdict,
}

/// A recorded class that is not in `now` went, unless it `is_elsewhere`.
pub(in crate::check) fn compare(
    before: &Classes,
    now: &Classes,
    scope: &Scope,
    is_elsewhere: impl Fn(&str) -> bool,
) -> Verdict {
    let verdict = Verdict { checked: now.len(), ..Verdict::default() };
    let mut comparison = Comparison { fail_on: scope.rule.fail_on, verdict };
    for (name, before, now) in paired(before, now) {
        match (before, now) {
            (Some(before), Some(now)) if before != now => comparison.class(name, before, now),
            (None, Some(now)) => comparison.add(Weight::Layout, Mismatch::new(name, "came", ABSENT, size(now))),
            (Some(before), None) if scope.takes(name) && !is_elsewhere(name) => {
                comparison.add(Weight::Layout, Mismatch::new(name, "went", size(before), ABSENT));
            }
            _ => {}
        }
    }
    comparison.verdict
}

impl Comparison {
    fn add(&mut self, weight: Weight, difference: Mismatch) {
        let fails = weight == Weight::Growth || (weight == Weight::Layout && self.fail_on == FailOn::Change);
        if fails { &mut self.verdict.mismatches } else { &mut self.verdict.changes }.push(difference);
    }

    fn class(&mut self, class: &str, before: &Class, now: &Class) {
        if before.size != now.size {
            let (weight, change) =
                if now.size > before.size { (Weight::Growth, "grew") } else { (Weight::Layout, "shrank") };
            self.add(weight, Mismatch::new(class, change, size(before), size(now)));
        }
        let mut gone: Vec<(&String, &Field)> =
            before.fields.iter().filter(|(name, _)| !now.fields.contains_key(*name)).collect();
        for (name, field) in &now.fields {
            let mut add = |weight, change: &str, was: &str| {
                self.add(weight, Mismatch::new(class, format_args!("field {name} {change}"), was, place(field)));
            };
            if let Some(was) = before.fields.get(name) {
                if let Some((weight, change)) = field_change(was, field) {
                    add(weight, change, &place(was));
                }
            } else if let Some(primitive) = unboxed(field)
                && let Some(at) = gone.iter().position(|(_, was)| kind(was) == Some(primitive))
            {
                // A primitive went and its own box came: that is one field, renamed as it was boxed.
                let (old_name, was) = gone.remove(at);
                add(Weight::Growth, &format!("became a reference in place of {old_name}"), &place(was));
            } else {
                add(Weight::Layout, "came", ABSENT);
            }
        }
        for (name, was) in gone {
            self.add(Weight::Layout, Mismatch::new(class, format_args!("field {name} went"), place(was), ABSENT));
        }
    }
}

fn field_change(before: &Field, now: &Field) -> Option<(Weight, &'static str)> {
    let kinds = kind(before).zip(kind(now));
    if kinds.is_some_and(|(before, now)| before != ValueKind::Reference && now == ValueKind::Reference) {
        Some((Weight::Growth, "became a reference"))
    } else if before.offset != now.offset {
        Some((Weight::Layout, "moved"))
    } else if before.size != now.size {
        Some((Weight::Layout, "changed size"))
    } else {
        (kinds.is_some() && before.type_name != now.type_name).then_some((Weight::Naming, "changed type"))
    }
}

fn kind(field: &Field) -> Option<ValueKind> {
    field.type_name.as_deref().map(ValueKind::of_type)
}

/// The primitive that this field's type is the box of.
fn unboxed(field: &Field) -> Option<ValueKind> {
    ValueKind::of_box(field.type_name.as_deref()?)
}

/// Every key of either map, in order, with its value in each.
fn paired<'a, V>(
    before: &'a BTreeMap<String, V>,
    now: &'a BTreeMap<String, V>,
) -> impl Iterator<Item = (&'a str, Option<&'a V>, Option<&'a V>)> {
    let keys: BTreeSet<&String> = before.keys().chain(now.keys()).collect();
    keys.into_iter().map(|key| (key.as_str(), before.get(key), now.get(key)))
}

fn size(class: &Class) -> String {
    format!("{} bytes", class.size)
}

fn place(field: &Field) -> String {
    let type_name = field.type_name.as_ref().map_or(String::new(), |name| format!("{name} "));
    format!("{type_name}at {} (size {})", field.offset, field.size)
}
