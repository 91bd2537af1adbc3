//! Rules on the layouts of classes.

use super::file::ClassRule;
use super::finding::{Mismatch, Verdict};
use super::json::Number;
use crate::layout::PlacedField;
use crate::shape::ClassPattern;
use crate::survey::cache_line::CacheLine;
use crate::survey::{Object, Survey};

/// Whether a rule is about the class with this name.
pub(super) fn selector(rule: &ClassRule, survey: &Survey) -> impl Fn(&str) -> bool {
    let (wanted, pattern) = (rule.class.trim().to_owned(), ClassPattern::from(rule.class.as_str()));
    // A class's own full name chooses it alone, though `A` as a pattern also matches `p.A`.
    let is_exact = survey.names().any(|name| name == wanted);
    move |name| if is_exact { name == wanted } else { pattern.matches(name) }
}

pub(super) fn evaluate(rule: &ClassRule, survey: &Survey, line: CacheLine, notes: &mut Vec<String>) -> Verdict {
    let (mut verdict, selects) = (Verdict::default(), selector(rule, survey));
    for object in survey.objects.iter().filter(|object| selects(object.name())) {
        verdict.checked += 1;
        notes.extend(object.caveats());
        let footprint = object.footprint();
        for (property, limit, actual) in
            [("size", rule.max_size, footprint.size), ("padding", rule.max_padding, footprint.padding)]
        {
            if let Some(Number(limit)) = limit.filter(|limit| actual > limit.0) {
                verdict.mismatches.push(Mismatch::new(
                    object.name(),
                    property,
                    format_args!("at most {limit} bytes"),
                    format_args!("{actual} bytes"),
                ));
            }
        }
        if !rule.offsets.0.is_empty() || !rule.apart.is_empty() {
            check_fields(rule, object, survey, rule.cache_line.unwrap_or(line), &mut verdict);
        }
    }
    for group in &survey.unplaced {
        let lost = group.classes.iter().find(|name| selects(name));
        verdict.errors.extend(lost.map(|name| format!("no layout for {name}: {}", group.cause)));
    }
    if verdict.checked == 0 && verdict.errors.is_empty() {
        verdict.errors.push(format!("no class in \"inputs\" matches '{}'", rule.class));
    }
    verdict
}

fn check_fields(rule: &ClassRule, object: &Object, survey: &Survey, line: CacheLine, verdict: &mut Verdict) {
    let class = object.name();
    let mut missing =
        |name: &str| verdict.mismatches.push(Mismatch::new(class, format_args!("field {name}"), "present", "absent"));
    let mut look_up = |name: &str| {
        field(object, name).or_else(|| {
            missing(name);
            None
        })
    };
    let placed: Vec<_> =
        rule.offsets.0.iter().filter_map(|(name, offset)| Some((name, offset.0, look_up(name)?.offset))).collect();
    let apart: Vec<_> = rule.apart.iter().filter_map(|name| Some((name, look_up(name)?))).collect();

    for (name, expected, actual) in placed.into_iter().filter(|(_, expected, actual)| expected != actual) {
        verdict.mismatches.push(Mismatch::new(class, format_args!("offset of {name}"), expected, actual));
    }
    for (at, (first_name, first)) in apart.iter().enumerate() {
        for (second_name, second) in &apart[at + 1..] {
            let sharing = line.sharing(first, second, &survey.vm);
            if sharing.shared > 0 {
                verdict.mismatches.push(Mismatch::new(
                    class,
                    format_args!("{first_name} and {second_name}"),
                    format_args!("never in one {}-byte line", line.bytes()),
                    format_args!("at {} and {}, in one line {sharing}", first.offset, second.offset),
                ));
            }
        }
    }
}

/// `name` is the field that Java code in the class would see, or `Owner.name` for one that is hidden.
fn field<'a>(object: &'a Object, name: &str) -> Option<PlacedField<'a>> {
    let (owner, name) =
        name.rsplit_once(['.', '#']).map_or((None, name), |(owner, name)| (Some(ClassPattern::from(owner)), name));
    let mut fields = object.as_class()?.ancestry().flat_map(|class| class.own_fields());
    fields.find(|field| field.shape.name == name && owner.as_ref().is_none_or(|owner| owner.matches(field.owner)))
}
