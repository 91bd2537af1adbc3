//! A check as JUnit XML: a test case for each rule on each VM.

use std::io::{self, Write};

use super::words;
use crate::check::{Report, Status};
use crate::report::text::xml;

pub fn junit(mut out: impl Write, report: &Report) -> io::Result<()> {
    let (file, tests) = (xml(&report.file), report.findings.len());
    let counts = format!(
        r#"tests="{tests}" failures="{}" errors="{}""#,
        report.count(Status::Failed),
        report.count(Status::Error)
    );
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="oopscope" {counts}>"#)?;
    writeln!(out, r#"  <testsuite name="{file}" {counts}>"#)?;
    for finding in &report.findings {
        write!(
            out,
            r#"    <testcase classname="oopscope" name="{}" file="{file}" line="{}""#,
            xml(&words::title(finding)),
            finding.line
        )?;
        let lines: Vec<String> = words::details(finding, usize::MAX).iter().map(|line| xml(line)).collect();
        let element = if finding.status() == Status::Error { "error" } else { "failure" };
        match lines.first() {
            None => writeln!(out, "/>")?,
            Some(first) => {
                let body = format!("{file}:{}\n{}", finding.line, lines.join("\n"));
                writeln!(out, ">\n      <{element} message=\"{first}\">{body}</{element}>\n    </testcase>")?;
            }
        }
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}
