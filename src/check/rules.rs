//! What a check file says. An unknown key, and a rule that asserts nothing, are errors.

use std::path::PathBuf;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};

use super::json::{Entries, NamedVm, Number, TextOr, present};
use crate::mark::LockState;
use crate::survey::cache_line::CacheLine;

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
    #[serde(deserialize_with = "baseline")]
    pub(super) baseline: Option<BaselineRule>,
    pub(super) cache_line: CacheLine,
    pub(super) classes: Vec<ClassRule>,
    pub(super) footprints: Vec<FootprintRule>,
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a footprint rule")]
pub(super) struct FootprintRule {
    #[serde(rename = "type")]
    pub(super) expression: String,
    #[serde(default)]
    pub(super) assume: Vec<String>,
    pub(super) max_size: Number,
    #[serde(default, deserialize_with = "present")]
    pub(super) vm: Option<NamedVm>,
    pub(super) note: Option<String>,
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
    #[serde(deserialize_with = "present")]
    pub(super) value_object: Option<bool>,
    #[serde(deserialize_with = "present")]
    pub(super) flat_array: Option<bool>,
    #[serde(deserialize_with = "present")]
    pub(super) null_free_array: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an encoding rule")]
pub(super) struct EncodingRule {
    #[serde(deserialize_with = "present")]
    pub(super) vm: Option<NamedVm>,
    pub(super) note: Option<String>,
    pub(super) expect: Entries<Number>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a baseline rule")]
pub(super) struct BaselineRule {
    pub(super) file: PathBuf,
    #[serde(default)]
    pub(super) fail_on: FailOn,
    /// Only the classes in these packages and below them; all if there is none.
    #[serde(default)]
    pub(super) packages: Vec<String>,
    /// Patterns of classes to leave out.
    #[serde(default)]
    pub(super) exclude: Vec<String>,
    /// Whether anonymous and synthetic classes count too.
    #[serde(skip)]
    pub(super) takes_every_class: bool,
}

/// Which differences from the baseline fail it.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum FailOn {
    /// A class that grew, and a primitive that became a reference.
    #[default]
    Growth,
    /// Those, and any other difference in the layouts.
    Change,
}

/// A bare file name is the rule of format 1: any change to any class fails.
fn baseline<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<BaselineRule>, D::Error> {
    Ok(Some(match TextOr::deserialize(deserializer)? {
        TextOr::Object(rule) => rule,
        TextOr::Text(file) => BaselineRule {
            file: file.into(),
            fail_on: FailOn::Change,
            takes_every_class: true,
            ..BaselineRule::default()
        },
    }))
}

impl Rules {
    /// For each rule but the baseline, the VM that it names for itself.
    pub(super) fn own_vms(&self) -> impl Iterator<Item = Option<&NamedVm>> {
        (self.classes.iter().map(|rule| rule.vm.as_ref()))
            .chain(self.footprints.iter().map(|rule| rule.vm.as_ref()))
            .chain(self.headers.iter().map(|rule| rule.vm.as_ref()))
            .chain(self.encodings.iter().map(|rule| rule.vm.as_ref()))
    }
}

impl ClassRule {
    pub(super) fn fault(&self) -> Option<&'static str> {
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
    pub(super) fn fault(&self) -> Option<&'static str> {
        let stated: Vec<_> = self.expect.iter().chain(self.expect_each.iter().flatten()).chain(&self.fields).collect();
        let sources = [self.bytes.is_some(), self.word.is_some(), self.paste.is_some()];
        if sources.into_iter().filter(|&is_given| is_given).count() != 1 {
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

impl EncodingRule {
    pub(super) fn fault(&self) -> Option<&'static str> {
        self.expect.0.is_empty().then_some("an encoding rule needs \"expect\" with at least one constant")
    }
}
