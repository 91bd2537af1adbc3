//! The check file. An unknown key, and a rule that asserts nothing, are errors.

use std::path::{Path, PathBuf};

use crate::input::Encoding;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::CheckError;
use super::json::{self, Entries, NamedVm, Number, present};
use crate::input;
use crate::mark::LockState;
use crate::survey::cache_line::CacheLine;

/// The version of the format. A file with no `version` is version 1.
pub(super) const VERSION: u64 = 1;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a check file: an object with \"vms\" and rules")]
pub(super) struct Rules {
    #[serde(rename = "version")]
    _version: IgnoredAny,
    #[serde(rename = "note")]
    _note: IgnoredAny,
    pub(super) vms: Vec<NamedVm>,
    pub(super) inputs: Vec<PathBuf>,
    pub(super) class_path: Vec<PathBuf>,
    #[serde(deserialize_with = "present")]
    pub(super) baseline: Option<PathBuf>,
    pub(super) cache_line: CacheLine,
    pub(super) classes: Vec<ClassRule>,
    pub(super) headers: Vec<HeaderRule>,
    pub(super) encodings: Vec<EncodingRule>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a class rule")]
pub(super) struct ClassRule {
    pub(super) class: String,
    #[serde(deserialize_with = "present")]
    pub(super) vm: Option<NamedVm>,
    pub(super) note: Option<String>,
    #[serde(deserialize_with = "present")]
    pub(super) max_size: Option<Number>,
    #[serde(deserialize_with = "present")]
    pub(super) max_padding: Option<Number>,
    pub(super) offsets: Entries<Number>,
    pub(super) apart: Vec<String>,
    #[serde(deserialize_with = "present")]
    pub(super) cache_line: Option<CacheLine>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a header rule")]
pub(super) struct HeaderRule {
    #[serde(deserialize_with = "present")]
    pub(super) vm: Option<NamedVm>,
    pub(super) note: Option<String>,
    pub(super) bytes: Option<String>,
    pub(super) word: Option<Number>,
    pub(super) paste: Option<PathBuf>,
    /// What the word, or every header of the paste, decodes to.
    #[serde(deserialize_with = "present")]
    pub(super) expect: Option<HeaderFields>,
    /// What the headers of the paste decode to, one by one.
    #[serde(deserialize_with = "present")]
    pub(super) expect_each: Option<Vec<HeaderFields>>,
    /// What encodes to the word.
    #[serde(deserialize_with = "present")]
    pub(super) fields: Option<HeaderFields>,
}

/// Each is left out, or `null` for a field that the word does not hold, or a value.
#[derive(Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "the fields of a header")]
pub(super) struct HeaderFields {
    #[serde(deserialize_with = "present")]
    pub(super) state: Option<LockState>,
    #[serde(deserialize_with = "present")]
    pub(super) mark: Option<Number>,
    #[serde(deserialize_with = "present")]
    pub(super) age: Option<Option<Number>>,
    #[serde(deserialize_with = "present")]
    pub(super) hash: Option<Option<Number>>,
    #[serde(deserialize_with = "present")]
    pub(super) epoch: Option<Option<Number>>,
    #[serde(deserialize_with = "present")]
    pub(super) thread: Option<Option<Number>>,
    #[serde(deserialize_with = "present")]
    pub(super) pointer: Option<Option<Number>>,
    #[serde(deserialize_with = "present")]
    pub(super) class_id: Option<Option<Number>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an encoding rule")]
pub(super) struct EncodingRule {
    #[serde(deserialize_with = "present")]
    pub(super) vm: Option<NamedVm>,
    pub(super) note: Option<String>,
    pub(super) expect: Entries<Number>,
}

/// The same file, read for the places of its rules.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "a check file: an object with \"vms\" and rules")]
struct Outline<'a> {
    version: Option<u64>,
    #[serde(borrow)]
    inputs: Option<&'a RawValue>,
    baseline: Option<&'a RawValue>,
    classes: Vec<&'a RawValue>,
    headers: Vec<&'a RawValue>,
    encodings: Vec<&'a RawValue>,
}

/// The line that each part of the file starts on.
pub(super) struct Lines {
    pub(super) inputs: usize,
    pub(super) baseline: usize,
    pub(super) classes: Vec<usize>,
    pub(super) headers: Vec<usize>,
    pub(super) encodings: Vec<usize>,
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
        let name = input::name_of(path);
        let unreadable = |error: input::ReadError| {
            CheckError::new(
                &name,
                format_args!("cannot be read: {}; `oopscope check --init INPUT` writes a first one", error.cause),
            )
        };
        let bytes = input::read(path).map_err(unreadable)?;
        let text = input::text(&bytes, encoding);

        let outline: Outline = json::parse(&name, &text)?;
        if let Some(version) = outline.version.filter(|&version| version != VERSION) {
            return Err(CheckError::new(
                name,
                format_args!("its version is {version}, and this oopscope reads version {VERSION}"),
            ));
        }
        let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let line = |raw: &RawValue| {
            1 + line_ends.partition_point(|&end| end < raw.get().as_ptr().addr() - text.as_ptr().addr())
        };
        let [classes, headers, encodings] =
            [outline.classes, outline.headers, outline.encodings].map(|rules| rules.into_iter().map(line).collect());
        let lines = Lines {
            inputs: outline.inputs.map_or(1, line),
            baseline: outline.baseline.map_or(1, line),
            classes,
            headers,
            encodings,
        };
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        let file = Self { rules: json::parse(&name, &text)?, name, folder, lines };
        file.validate().map(|()| file)
    }

    /// A path of the file, as seen from the working directory.
    pub(super) fn path(&self, relative: &Path) -> PathBuf {
        self.folder.join(relative)
    }

    pub(super) fn error(&self, line: usize, cause: impl std::fmt::Display) -> CheckError {
        CheckError::new(format_args!("{}:{line}", self.name), cause)
    }

    fn validate(&self) -> Result<(), CheckError> {
        let (rules, lines) = (&self.rules, &self.lines);
        if rules.classes.is_empty()
            && rules.headers.is_empty()
            && rules.encodings.is_empty()
            && rules.baseline.is_none()
        {
            return Err(CheckError::new(
                &self.name,
                "it has no rules; add \"classes\", \"headers\", \"encodings\" or a \"baseline\"",
            ));
        }
        let no_constant = |rule: &EncodingRule| {
            rule.expect.0.is_empty().then_some("an encoding rule needs \"expect\" with at least one constant")
        };
        let no_inputs = (rules.baseline.is_some() && rules.inputs.is_empty()).then_some("a baseline needs \"inputs\"");
        let mut faults = (rules.classes.iter().map(ClassRule::fault).zip(&lines.classes))
            .chain(rules.headers.iter().map(HeaderRule::fault).zip(&lines.headers))
            .chain(rules.encodings.iter().map(no_constant).zip(&lines.encodings))
            .chain([(no_inputs, &lines.baseline)]);
        faults.find_map(|(fault, &line)| fault.map(|fault| self.error(line, fault))).map_or(Ok(()), Err)
    }
}

impl ClassRule {
    fn fault(&self) -> Option<&'static str> {
        if self.class.trim().is_empty() {
            Some("a class rule needs \"class\": a name or a pattern")
        } else if self.apart.len() == 1 {
            Some("\"apart\" needs at least two fields")
        } else if self.max_size.is_none()
            && self.max_padding.is_none()
            && self.offsets.0.is_empty()
            && self.apart.is_empty()
        {
            Some("a class rule needs \"max_size\", \"max_padding\", \"offsets\" or \"apart\"")
        } else {
            None
        }
    }
}

impl HeaderRule {
    fn fault(&self) -> Option<&'static str> {
        let stated: Vec<_> = self.expect.iter().chain(self.expect_each.iter().flatten()).chain(&self.fields).collect();
        if [self.bytes.is_some(), self.word.is_some(), self.paste.is_some()].iter().filter(|&&given| given).count() != 1
        {
            Some("a header rule needs exactly one of \"bytes\", \"word\" and \"paste\"")
        } else if stated.is_empty() || stated.contains(&&HeaderFields::default()) {
            Some("a header rule needs \"expect\", \"expect_each\" or \"fields\", with at least one field")
        } else if self.fields.as_ref().is_some_and(|fields| fields.state.is_none() || fields.mark.is_some()) {
            Some("\"fields\" needs a \"state\", and has no \"mark\"")
        } else {
            None
        }
    }
}
