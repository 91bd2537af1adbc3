//! A check as JSON.

use std::io::{self, Write};

use serde::Serialize;

use crate::check::{Mismatch, Report, Status};
use crate::report::data;
use crate::vm::Vm;

#[derive(Serialize)]
struct ReportJson<'a> {
    file: &'a str,
    status: Status,
    results: Vec<FindingJson<'a>>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    rule: &'a str,
    line: usize,
    topic: &'a str,
    note: Option<&'a str>,
    vm: &'a Vm,
    status: Status,
    checked: usize,
    failures: &'a [Mismatch],
    errors: &'a [String],
}

pub fn json(out: impl Write, report: &Report) -> io::Result<()> {
    let results = report.findings.iter().map(|finding| FindingJson {
        rule: &finding.rule,
        line: finding.line,
        topic: &finding.topic,
        note: finding.note.as_deref(),
        vm: &finding.vm,
        status: finding.status(),
        checked: finding.verdict.checked,
        failures: &finding.verdict.mismatches,
        errors: &finding.verdict.errors,
    });
    data::json(out, &ReportJson { file: &report.file, status: report.status(), results: results.collect() })
}
