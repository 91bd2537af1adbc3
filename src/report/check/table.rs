//! A check for a terminal: a line for each rule on each VM, and its details beneath it.

use std::io::{self, Write};

use super::words::{self, Shown};
use crate::check::{Report, Status};
use crate::report::palette::{self, paint};
use crate::report::text::{paragraph, printable};

pub fn table(out: &mut dyn Write, width: usize, report: &Report) -> io::Result<()> {
    let style = |status: Status| if status == Status::Passed { palette::GOOD } else { palette::BAD };
    for Shown { finding, details } in words::shown(report) {
        let lead = paint(format!("{:<7}", words::status(finding.status())), style(finding.status()));
        paragraph(
            out,
            width,
            &lead,
            &printable(&format!("{}:{}: {}", report.file, finding.heading.line, words::title(finding))),
        )?;
        details.iter().try_for_each(|line| paragraph(out, width, "       - ", &printable(line)))?;
    }
    writeln!(out, "\n{}", paint(words::summary(report), style(report.status())))
}
