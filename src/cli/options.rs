//! Options that mean the same in every command that has them.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::console::Console;
use crate::classes::Jdk;
use crate::input::Encoding;
use crate::vm::{Bits, Release, Vm, VmSpec};

#[derive(clap::Args)]
#[command(next_help_heading = "Naming a VM")]
pub(super) struct VmOptions {
    /// The JDK release, from 8 to 28
    #[arg(long, value_name = "N")]
    jdk: Option<Release>,

    /// The word size: 32 or 64
    #[arg(long, value_name = "BITS")]
    bits: Option<Bits>,

    /// Take the release and word size from this JDK, which is read and never run
    #[arg(long, value_name = "DIR")]
    java_home: Option<PathBuf>,

    /// HotSpot's own flags, as typed: -XX:-UseCompressedOops, -Xmx40g
    #[arg(short = 'X', value_name = "FLAG")]
    flags: Vec<String>,

    /// As for java: on JDK 28 it turns value classes on
    #[arg(long, overrides_with = "enable_preview")]
    enable_preview: bool,

    /// Options of the java launcher that bear on class sharing; see `words::for_clap`.
    #[arg(long, hide = true, allow_hyphen_values = true)]
    launcher_option: Vec<String>,
}

impl VmOptions {
    /// What the options name, and the JDK of `--java-home`.
    pub(super) fn spec_and_jdk(&self) -> Result<(VmSpec, Option<Jdk>)> {
        let mut spec = VmSpec::default();
        (spec.release, spec.bits) = (self.jdk, self.bits);
        spec.preview = self.enable_preview;
        spec.add_words(self.launcher_option.iter().map(String::as_str))?;
        for flag in &self.flags {
            spec.add_flag(&format!("-X{flag}"))?;
        }
        let jdk = self.java_home.as_deref().map(Jdk::open).transpose()?;
        if let Some(jdk) = &jdk {
            if let Some(named) = self.jdk.filter(|&named| named != jdk.release) {
                bail!("--jdk names {named}, but {} is JDK {}; leave one out", jdk.home.display(), jdk.release);
            }
            spec = spec.over(&jdk.spec());
        }
        Ok((spec, jdk))
    }

    /// What the options name. The local JDK plays no part.
    pub(super) fn spec(&self) -> Result<VmSpec> {
        Ok(self.spec_and_jdk()?.0)
    }
}

/// Resolves `spec`, and tells the user of any flag without effect and any assumption.
pub(super) fn resolve(spec: &VmSpec, console: &Console) -> Result<Vm> {
    let (vm, notes) = spec.resolve_with_notes()?;
    notes.iter().for_each(|note| console.note(note));
    Ok(vm)
}

/// Resolves each `--vm` over `base`, the VM of the inputs or the local one. The flags of that VM say
/// nothing about another release, so a `--vm` that names one builds only on what the options have `named`.
pub(super) fn resolve_each(specs: &[VmSpec], base: &VmSpec, named: &VmSpec, console: &Console) -> Result<Vec<Vm>> {
    let resolve_one = |(spec, number): (&VmSpec, u32)| {
        let base = if spec.release.is_some() { named } else { base };
        resolve(&spec.over(base), console).with_context(|| format!("--vm number {number}"))
    };
    specs.iter().zip(1..).map(resolve_one).collect()
}

#[derive(clap::Args)]
pub(super) struct TextOptions {
    /// The encoding of text that has no byte-order mark, such as GBK
    #[arg(long, value_name = "NAME", default_value = "UTF-8")]
    pub(super) encoding: Encoding,
}
