//! What every format says of a finding. The text is raw; each format escapes it.

use foldhash::HashMap;

use crate::check::{Finding, Heading, Mismatch, Obstacle, Report, Status};
use crate::report::text::counted;

/// How many lines of one finding a person is shown. JSON and JUnit have them all.
const MOST_LINES: usize = 50;
/// The same for the changes that do not fail it.
const MOST_CHANGES: usize = 20;

/// A finding as people are shown it.
pub struct Shown<'a> {
    pub finding: &'a Finding,
    pub details: Vec<String>,
}

pub fn status(status: Status) -> &'static str {
    match status {
        Status::Passed => "ok",
        Status::Failed => "FAIL",
        Status::Error => "ERROR",
    }
}

/// `classes[0] com.acme.Order on JDK 17`.
pub fn title(finding: &Finding) -> String {
    let Heading { rule, topic, .. } = &finding.heading;
    format!("{} on JDK {}", format!("{rule} {topic}").trim_end(), finding.vm)
}

/// The findings, without those that only repeat an earlier one's errors: one missing jar may stop hundreds of rules.
pub fn shown(report: &Report) -> Vec<Shown<'_>> {
    let mut kept: Vec<(&Finding, u64)> = Vec::new();
    let mut first_with: HashMap<&str, usize> = HashMap::default();
    for finding in &report.findings {
        let errors = &finding.verdict.errors;
        let earlier: Option<Vec<usize>> = errors.iter().map(|error| first_with.get(&*error.cause).copied()).collect();
        match earlier.and_then(|earlier| earlier.first().copied()) {
            Some(first) if finding.verdict.mismatches.is_empty() => kept[first].1 += 1,
            _ => {
                errors.iter().for_each(|error| _ = first_with.entry(&error.cause).or_insert(kept.len()));
                kept.push((finding, 0));
            }
        }
    }
    let show = |(finding, repeats)| {
        let mut details = details(finding, MOST_LINES, MOST_CHANGES);
        if repeats > 0 {
            details.push(format!("this also stops {}; --format json lists each", counted(repeats, "other rule")));
        }
        Shown { finding, details }
    };
    kept.into_iter().map(show).collect()
}

pub fn all_details(finding: &Finding) -> Vec<String> {
    details(finding, usize::MAX, usize::MAX)
}

/// What is wrong, then what only changed, then advice and notes.
fn details(finding: &Finding, most_faults: usize, most_changes: usize) -> Vec<String> {
    let mismatch = |Mismatch { subject, property, expected, actual }: &Mismatch| {
        format!("{subject}: {property}: expected {expected}, actual {actual}")
    };
    let change = |Mismatch { subject, property, expected, actual }: &Mismatch| {
        format!("allowed: {subject}: {property}: was {expected}, now {actual}")
    };
    let verdict = &finding.verdict;
    let faults = verdict.errors.iter().map(Obstacle::to_string).chain(verdict.mismatches.iter().map(mismatch));
    let mut lines = first(most_faults, faults, verdict.errors.len() + verdict.mismatches.len());
    lines.extend(first(most_changes, verdict.changes.iter().map(change), verdict.changes.len()));
    if finding.heading.rule == "baseline" && !verdict.mismatches.is_empty() {
        lines.push("if these changes are meant, record them with `oopscope check --update`".to_owned());
    } else if !verdict.changes.is_empty() {
        lines.push("what is new is guarded once `oopscope check --update` has recorded it".to_owned());
    }
    let own_note = finding.heading.note.iter().filter(|_| finding.status() != Status::Passed);
    lines.extend(verdict.remarks.iter().chain(own_note).map(|note| format!("note: {note}")));
    lines
}

/// Up to `most` of `count` lines, and a line for the others.
fn first(most: usize, lines: impl Iterator<Item = String>, count: usize) -> Vec<String> {
    let others = (count > most).then(|| format!("and {} more; --format json lists them all", count - most));
    lines.take(most).chain(others).collect()
}

pub fn summary(report: &Report) -> String {
    let [passed, failed, errors] = [Status::Passed, Status::Failed, Status::Error].map(|status| report.count(status));
    let errors = if errors > 0 { format!(", {errors} could not be checked") } else { String::new() };
    format!("Rules: {passed} held, {failed} failed{errors}.")
}
