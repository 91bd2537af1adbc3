//! A check as GitHub Actions workflow commands, which annotate the lines of the check file.

use std::io::{self, Write};

use super::words::{self, Shown};
use crate::check::{Report, Status};
use crate::report::text::printable;

pub fn github(mut out: impl Write, report: &Report) -> io::Result<()> {
    // GitHub finds a file by its path in the repository, which has slashes on every system.
    let file = property(report.file.replace('\\', "/").trim_start_matches("./"));
    for Shown { finding, details } in words::shown(report).iter().filter(|shown| !shown.details.is_empty()) {
        let level = if finding.status() == Status::Passed { "notice" } else { "error" };
        let (title, line) = (words::title(finding), finding.heading.line);
        let lines: Vec<String> = std::iter::once(&title).chain(details).map(|line| message(line)).collect();
        writeln!(out, "::{level} file={file},line={line},title={}::{}", property(&title), lines.join("%0A"))?;
    }
    for note in &report.notes {
        writeln!(out, "::notice file={file}::{}", message(note))?;
    }
    writeln!(out, "{}", words::summary(report))
}

fn message(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
