//! What a check found.

use std::fmt::Display;

use serde::Serialize;

use crate::vm::Vm;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// The rule could not be evaluated, or not all of it.
    Error,
}

/// One way in which a rule does not hold.
#[derive(Clone, Debug, Serialize)]
pub struct Mismatch {
    /// The class, header or library.
    pub subject: String,
    /// What about it: `size`, `offset of id`, `hash`.
    pub property: String,
    pub expected: String,
    pub actual: String,
}

impl Mismatch {
    pub(super) fn new(
        subject: impl Display,
        property: impl Display,
        expected: impl Display,
        actual: impl Display,
    ) -> Self {
        Self {
            subject: subject.to_string(),
            property: property.to_string(),
            expected: expected.to_string(),
            actual: actual.to_string(),
        }
    }
}

/// What evaluating a rule on a VM came to.
#[derive(Debug, Default)]
pub struct Verdict {
    /// How many classes, headers or constants it looked at.
    pub checked: usize,
    pub mismatches: Vec<Mismatch>,
    pub errors: Vec<String>,
}

impl Verdict {
    pub(super) fn error(cause: impl Display) -> Self {
        Self { errors: vec![cause.to_string()], ..Self::default() }
    }
}

/// One rule on one VM.
#[derive(Debug)]
pub struct Finding {
    /// Its place in the file's structure: `classes[0]`.
    pub rule: String,
    pub line: usize,
    /// What it is about: a pattern, a word, a file.
    pub topic: String,
    /// The rule's own `note`.
    pub note: Option<String>,
    pub vm: Vm,
    pub verdict: Verdict,
}

impl Finding {
    pub fn status(&self) -> Status {
        match &self.verdict {
            Verdict { errors, .. } if !errors.is_empty() => Status::Error,
            Verdict { mismatches, .. } if !mismatches.is_empty() => Status::Failed,
            _ => Status::Passed,
        }
    }
}

#[derive(Debug)]
pub struct Report {
    /// The check file's name.
    pub file: String,
    pub findings: Vec<Finding>,
    /// Assumptions that were made, and files that were written.
    pub notes: Vec<String>,
}

impl Report {
    pub fn status(&self) -> Status {
        self.findings.iter().map(Finding::status).max().unwrap_or(Status::Error)
    }

    pub fn count(&self, status: Status) -> usize {
        self.findings.iter().filter(|finding| finding.status() == status).count()
    }
}
