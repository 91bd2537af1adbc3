//! A check as GitHub Actions workflow commands, which annotate the lines of the check file.

use std::io::{self, Write};

use super::words::{self, MOST_LINES};
use crate::check::{Report, Status};
use crate::report::text::printable;

pub fn github(mut out: impl Write, report: &Report) -> io::Result<()> {
    for finding in report.findings.iter().filter(|finding| finding.status() != Status::Passed) {
        let title = words::title(finding);
        let lines: Vec<String> =
            [title.clone()].iter().chain(&words::details(finding, MOST_LINES)).map(|line| message(line)).collect();
        writeln!(
            out,
            "::error file={},line={},title={}::{}",
            property(&report.file),
            finding.line,
            property(&title),
            lines.join("%0A")
        )?;
    }
    writeln!(out, "{}", words::summary(report))
}

fn message(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
