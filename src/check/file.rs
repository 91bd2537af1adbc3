//! Reading a check file, with the line of each rule.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::rules::{ClassRule, EncodingRule, HeaderRule, Rules};
use super::{CheckError, json};
use crate::input::{self, Encoding};

/// The check file that is read when none is named.
pub const DEFAULT_NAME: &str = "oopscope.json";

/// The newest version of the format. Each adds keys, and changes the meaning of none.
pub(super) const VERSION: u64 = 2;

const NO_INPUTS: &str = "a baseline needs \"inputs\"";

/// The file, read only for the places of its rules.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "a check file: an object with \"vms\" and rules")]
struct Outline<'a> {
    version: Option<u64>,
    #[serde(borrow)]
    vms: Option<&'a RawValue>,
    inputs: Option<&'a RawValue>,
    baseline: Option<&'a RawValue>,
    classes: Vec<&'a RawValue>,
    footprints: Vec<&'a RawValue>,
    headers: Vec<&'a RawValue>,
    encodings: Vec<&'a RawValue>,
}

/// The line that each part of the file starts on.
pub(super) struct Lines {
    pub(super) vms: usize,
    pub(super) inputs: usize,
    pub(super) baseline: usize,
    pub(super) classes: Vec<usize>,
    pub(super) footprints: Vec<usize>,
    pub(super) headers: Vec<usize>,
    pub(super) encodings: Vec<usize>,
}

impl Lines {
    fn of(outline: Outline, text: &str) -> Self {
        let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let line = |raw: &RawValue| {
            let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
            1 + line_ends.partition_point(|&end| end < start)
        };
        let lines = |rules: Vec<&RawValue>| rules.into_iter().map(line).collect();
        Self {
            vms: outline.vms.map_or(1, line),
            inputs: outline.inputs.map_or(1, line),
            baseline: outline.baseline.map_or(1, line),
            classes: lines(outline.classes),
            footprints: lines(outline.footprints),
            headers: lines(outline.headers),
            encodings: lines(outline.encodings),
        }
    }
}

pub struct CheckFile {
    pub(super) name: String,
    /// What its paths are relative to.
    pub(super) folder: PathBuf,
    pub(super) rules: Rules,
    pub(super) lines: Lines,
}

impl CheckFile {
    pub fn read(path: &Path, encoding: Encoding) -> Result<Self, CheckError> {
        let bytes =
            input::read(path).map_err(|error| CheckError::NoCheckFile { file: error.name, cause: error.cause })?;
        Self::parse(path, &input::text(&bytes, encoding))
    }

    /// The check file of a build: the nearest one at or above the folder of one of its modules.
    pub fn above(module: &Path) -> Option<PathBuf> {
        let module = std::path::absolute(module).ok()?;
        module.ancestors().map(|folder| folder.join(DEFAULT_NAME)).find(|file| file.is_file())
    }

    /// Reads `text` as if it were stored at `path`.
    pub(super) fn parse(path: &Path, text: &str) -> Result<Self, CheckError> {
        let name = input::name_of(path);
        let outline: Outline = json::parse(&name, text)?;
        if let Some(version) = outline.version.filter(|version| !(1..=VERSION).contains(version)) {
            return Err(CheckError::Version { file: name, version, newest: VERSION });
        }
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        let file = Self { rules: json::parse(&name, text)?, name, folder, lines: Lines::of(outline, text) };
        file.validate().map(|()| file)
    }

    /// A path of the file, as seen from the working directory.
    pub(super) fn path(&self, written: &Path) -> PathBuf {
        self.folder.join(with_slashes(written))
    }

    pub(super) fn error(&self, line: usize, cause: impl std::fmt::Display) -> CheckError {
        CheckError::Rule { file: self.name.clone(), line, cause: cause.to_string() }
    }

    fn validate(&self) -> Result<(), CheckError> {
        let (rules, lines) = (&self.rules, &self.lines);
        if rules.baseline.is_none() && rules.own_vms().next().is_none() {
            return Err(CheckError::NoRules(self.name.clone()));
        }
        let no_inputs = (rules.baseline.is_some() && rules.inputs.is_empty()).then_some(NO_INPUTS);
        let mut faults = (rules.classes.iter().map(ClassRule::fault).zip(&lines.classes))
            .chain(rules.headers.iter().map(HeaderRule::fault).zip(&lines.headers))
            .chain(rules.encodings.iter().map(EncodingRule::fault).zip(&lines.encodings))
            .chain([(no_inputs, &lines.baseline)]);
        faults.find_map(|(fault, &line)| fault.map(|fault| self.error(line, fault))).map_or(Ok(()), Err)
    }
}

/// A check file is shared between systems, so one that was written on Windows must work on the others.
pub(super) fn with_slashes(written: &Path) -> PathBuf {
    match written.to_str() {
        Some(text) if !cfg!(windows) => text.replace('\\', "/").into(),
        _ => written.to_owned(),
    }
}
