//! What every format says of a finding. The text is raw; each format escapes it.

use crate::check::{Finding, Mismatch, Report, Status};

/// How many lines of one finding a person is shown. JSON and JUnit have them all.
pub const MOST_LINES: usize = 50;

pub fn status(status: Status) -> &'static str {
    match status {
        Status::Passed => "ok",
        Status::Failed => "FAIL",
        Status::Error => "ERROR",
    }
}

/// `classes[0] com.acme.Order on JDK 17`.
pub fn title(finding: &Finding) -> String {
    format!("{} on JDK {}", format!("{} {}", finding.rule, finding.topic).trim_end(), finding.vm)
}

/// A line for each error and mismatch, up to `most`, then the rule's own note.
pub fn details(finding: &Finding, most: usize) -> Vec<String> {
    let mismatch = |Mismatch { subject, property, expected, actual }: &Mismatch| {
        format!("{subject}: {property}: expected {expected}, actual {actual}")
    };
    let verdict = &finding.verdict;
    let mut lines: Vec<String> =
        verdict.errors.iter().cloned().chain(verdict.mismatches.iter().map(mismatch)).take(most).collect();
    let more = verdict.errors.len() + verdict.mismatches.len() - lines.len();
    lines.extend((more > 0).then(|| format!("and {more} more; --format json lists them all")));
    if finding.rule == "baseline" && !verdict.mismatches.is_empty() {
        lines.push("if these changes are meant, record them with `oopscope check --update`".to_owned());
    }
    lines
        .extend(finding.note.iter().filter(|_| finding.status() != Status::Passed).map(|note| format!("note: {note}")));
    lines
}

pub fn summary(report: &Report) -> String {
    let [passed, failed, errors] = [Status::Passed, Status::Failed, Status::Error].map(|status| report.count(status));
    let errors = if errors > 0 { format!(", {errors} could not be checked") } else { String::new() };
    format!("Rules: {passed} held, {failed} failed{errors}.")
}
