//! Which VM the target is: its release and the final values of its flags.

use foldhash::HashMap;
use serde::Serialize;

use super::error::{ProcessError, Result};
use super::memory::Memory;
use super::tables::Tables;
use crate::address::Address;
use crate::vm::introspection::{NUMBERS, SWITCHES};
use crate::vm::{Release, Vm};

/// A VM has some 1,300 flags, and a debug build 2,000.
const MAX_FLAGS: u64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collector {
    Serial,
    Parallel,
    G1,
    Cms,
    Epsilon,
    Shenandoah,
    Z,
}

impl Collector {
    /// Each one's flag and name. JDK 8 sets no flag for Serial where it is the default.
    const ALL: [(Self, &str, &str); 7] = [
        (Self::Serial, "UseSerialGC", "Serial"),
        (Self::Parallel, "UseParallelGC", "Parallel"),
        (Self::G1, "UseG1GC", "G1"),
        (Self::Cms, "UseConcMarkSweepGC", "CMS"),
        (Self::Epsilon, "UseEpsilonGC", "Epsilon"),
        (Self::Shenandoah, "UseShenandoahGC", "Shenandoah"),
        (Self::Z, "UseZGC", "ZGC"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    pub(super) fn moves_objects_concurrently(self) -> bool {
        matches!(self, Self::Shenandoah | Self::Z)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum FlagValue {
    Switch(bool),
    Number(u64),
}

#[derive(Debug)]
pub struct Settings {
    pub vm: Vm,
    /// HotSpot's own version: `17.0.18+8`, and on JDK 8 `25.472-b08`.
    pub version: String,
    pub collector: Collector,
    /// The flags that this VM has and that bear on layouts and locks.
    pub flags: Vec<(&'static str, FlagValue)>,
}

impl Settings {
    pub(super) fn read(memory: &dyn Memory, tables: &Tables) -> Result<Self> {
        let global = |member| tables.get(memory, Address(0), member);
        let version = tables.address("JDK_Version::_current").unwrap_or(Address(0));
        let major = tables.get(memory, version, "JDK_Version::_major")?;
        let release = u8::try_from(major).ok().and_then(Release::new);
        let release = release.ok_or_else(|| ProcessError::Unsupported(format!("JDK {major}")))?;

        let (table, size) = (Address(global("JVMFlag::flags")?), tables.size("JVMFlag")?);
        let mut places = HashMap::default();
        for flag in (0..global("JVMFlag::numFlags")?.min(MAX_FLAGS)).map(|index| table.element(index, size)) {
            let Some(name) = Address(tables.get(memory, flag, "JVMFlag::_name")?).non_null() else { break };
            if let Some(place) = Address(tables.get(memory, flag, "JVMFlag::_addr")?).non_null() {
                places.insert(memory.c_string(name)?, place);
            }
        }
        let value = |name: &str, size| places.get(name).map(|&place| memory.number(place, size)).transpose();

        let mut flags = Vec::new();
        for &name in SWITCHES {
            flags.extend(value(name, 1)?.map(|value| (name, FlagValue::Switch(value != 0))));
        }
        for &name in NUMBERS {
            flags.extend(value(name, 4)?.map(|value| (name, FlagValue::Number(value))));
        }
        let mut collector = Collector::Serial;
        for (candidate, flag, _) in Collector::ALL {
            if value(flag, 1)? == Some(1) {
                collector = candidate;
            }
        }
        Ok(Self {
            vm: Vm::of_running(release, flags.iter().map(|&(name, value)| value.as_option(name)))?,
            version: memory.c_string(Address(global("Abstract_VM_Version::_s_vm_release")?))?,
            collector,
            flags,
        })
    }
}

impl FlagValue {
    /// As it is written on a command line.
    pub fn as_option(self, name: &str) -> String {
        match self {
            Self::Switch(on) => format!("-XX:{}{name}", if on { '+' } else { '-' }),
            Self::Number(number) => format!("-XX:{name}={number}"),
        }
    }
}
