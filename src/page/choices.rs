//! The controls that name a VM. A switch is a way to type a flag, so the flags are all the state there is.

use serde::{Deserialize, Serialize};

use crate::vm::{Release, Vm, VmError, VmSpec};

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Choice {
    /// Empty where the input is to tell.
    jdk: String,
    flags: String,
}

#[derive(Serialize)]
pub(super) struct Controls {
    releases: Vec<u8>,
    switches: Vec<Switch>,
}

#[derive(Serialize)]
struct Switch {
    label: &'static str,
    is_on: bool,
    /// The flags once it is switched; `None` if this release cannot be.
    flags: Option<String>,
}

struct Setting {
    label: &'static str,
    on: &'static str,
    off: &'static str,
    is_on: fn(&Vm) -> bool,
}

const SETTINGS: [Setting; 3] = [
    Setting {
        label: "compressed oops",
        on: "-XX:+UseCompressedOops",
        off: "-XX:-UseCompressedOops",
        is_on: |vm| vm.compressed_oops,
    },
    Setting {
        label: "compact headers",
        on: "-XX:+UseCompactObjectHeaders",
        off: "-XX:-UseCompactObjectHeaders",
        is_on: |vm| vm.compact_headers,
    },
    Setting { label: "value classes", on: "--enable-preview", off: "", is_on: |vm| vm.values.is_some() },
];

impl Choice {
    pub(super) fn spec(&self) -> Result<VmSpec, VmError> {
        format!("{} {}", self.jdk, self.flags).parse()
    }

    /// What this names, over `shown` if it names no release.
    pub(super) fn spec_over(&self, shown: &VmSpec) -> Result<VmSpec, VmError> {
        self.spec().map(|spec| spec.alone_or_over(shown))
    }

    pub(super) fn arguments(&self) -> Vec<&str> {
        let jdk = ["--jdk", &self.jdk].into_iter().filter(|_| !self.jdk.is_empty());
        jdk.chain(self.flags.split_whitespace()).collect()
    }

    pub(super) fn controls(&self, shown: &VmSpec) -> Controls {
        let releases = Release::all().rev().map(Release::number).collect();
        Controls { releases, switches: SETTINGS.iter().map(|setting| self.switch(setting, shown)).collect() }
    }

    fn switch(&self, setting: &Setting, shown: &VmSpec) -> Switch {
        let is_on_with = |flags: &str| {
            let spec = Self { jdk: self.jdk.clone(), flags: flags.to_owned() }.spec_over(shown);
            spec.and_then(|spec| spec.resolve()).ok().map(|vm| (setting.is_on)(&vm))
        };
        // A flag that this release refuses must still be easy to take away.
        let is_typed = self.flags.split_whitespace().any(|flag| flag == setting.on);
        let is_on = is_on_with(&self.flags).unwrap_or(is_typed);
        let others = self.flags.split_whitespace().filter(|flag| ![setting.on, setting.off].contains(flag));
        let without = others.collect::<Vec<_>>().join(" ");
        let with = format!("{without} {}", if is_on { setting.off } else { setting.on }).trim().to_owned();
        let flags = [without, with].into_iter().find(|flags| is_on_with(flags) == Some(!is_on));
        Switch { label: setting.label, is_on, flags }
    }
}
