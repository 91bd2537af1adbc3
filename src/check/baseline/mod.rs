//! Recorded layouts, and how today's differ from them.

mod changes;
mod lines;
mod record;
mod scope;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::json::{self, Entries};
use super::{CheckError, saving};
use crate::input;
use crate::vm::Vm;

pub(super) use changes::compare;
pub(super) use record::{Classes, Recorded, record};
pub(super) use scope::Scope;

const FORMAT: &str = "oopscope-baseline";
/// Version 1 has no types.
const VERSION: u64 = 2;

#[derive(Deserialize)]
#[serde(expecting = "a baseline")]
struct Preamble {
    format: Option<String>,
    version: Option<u64>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Stored<V> {
    format: String,
    version: u64,
    vms: V,
}

pub(super) struct Baseline {
    vms: Vec<(Vm, Classes)>,
    version: u64,
}

impl Baseline {
    pub(super) fn new(vms: Vec<(Vm, Classes)>) -> Self {
        Self { vms, version: VERSION }
    }

    pub(super) fn read(path: &Path) -> Result<Self, CheckError> {
        let name = input::name_of(path);
        let bytes =
            input::read(path).map_err(|error| CheckError::NoBaseline { file: error.name, cause: error.cause })?;
        let text = input::text(&bytes, input::Encoding::UTF_8);
        require_known_format(&name, &json::parse(&name, &text)?)?;
        let stored: Stored<Entries<Entries<record::Class>>> = json::parse(&name, &text)?;
        // A VM that this oopscope cannot name is one that no rule asks for.
        let vms = (stored.vms.0.into_iter())
            .filter_map(|(vm, classes)| Some((vm.parse().ok()?, classes.0.into_iter().collect())));
        Ok(Self { vms: vms.collect(), version: stored.version })
    }

    pub(super) fn on(&self, vm: &Vm) -> Option<&Classes> {
        let vm = if self.version == 1 { as_version_1_names(vm)? } else { *vm };
        self.vms.iter().find(|(recorded, _)| *recorded == vm).map(|(_, classes)| classes)
    }

    pub(super) fn has_types(&self) -> bool {
        self.version > 1
    }

    /// Replaces the file at `path` in one step. A file that is something else is left alone.
    pub(super) fn write(&self, path: &Path) -> Result<(), CheckError> {
        let name = input::name_of(path);
        if let Ok(bytes) = input::read(path) {
            let text = input::text(&bytes, input::Encoding::UTF_8);
            match json::parse(&name, &text) {
                Ok(preamble) => require_known_format(&name, &preamble)?,
                // A merge conflict is what an update is the cure for.
                Err(_) if text.trim().is_empty() || text.contains(FORMAT) => {}
                Err(_) => return Err(CheckError::NotBaseline(name)),
            }
        }
        let vms: BTreeMap<String, &Classes> = self.vms.iter().map(|(vm, classes)| (vm.to_string(), classes)).collect();
        let stored = Stored { format: FORMAT.to_owned(), version: VERSION, vms };
        saving::replace(path, &lines::one_field_a_line(&stored))
    }
}

/// Version 1 took some flags to have no effect, and left them out of a VM's name.
fn as_version_1_names(vm: &Vm) -> Option<Vm> {
    let is_named = |word: &&str| !word.starts_with("-Xshare:") && !word.ends_with("CompactStrings");
    vm.to_string().split(' ').filter(is_named).collect::<Vec<_>>().join(" ").parse().ok()
}

fn require_known_format(name: &str, preamble: &Preamble) -> Result<(), CheckError> {
    match (preamble.format.as_deref(), preamble.version) {
        (Some(FORMAT), Some(1..=VERSION)) => Ok(()),
        (Some(FORMAT), Some(version)) => Err(CheckError::Version { file: name.to_owned(), version, newest: VERSION }),
        _ => Err(CheckError::NotBaseline(name.to_owned())),
    }
}
