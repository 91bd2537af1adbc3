//! The JDK of this machine, which is the VM where none is named.

use std::ffi::OsString;

use anyhow::{Context, Result};

use super::console::Console;
use super::options::VmOptions;
use super::words;
use crate::classes::Jdk;
use crate::vm::{Release, VmSpec, launcher};

/// The VM that the options name, over the local JDK's where they name no release, and the JDK to
/// take classes from.
pub(super) fn spec_or_local(options: &VmOptions, console: &Console) -> Result<(VmSpec, Option<Jdk>)> {
    let (named, named_jdk) = options.spec_and_jdk()?;
    if named_jdk.is_some() {
        return Ok((named, named_jdk));
    }
    let local = Jdk::local().unwrap_or_else(|problem| {
        console.note(format_args!("ignoring JAVA_HOME: {problem}"));
        None
    });
    let spec = match &local {
        _ if named.release.is_some() => named,
        Some(jdk) => as_launched(&named, jdk, console)?,
        None => named.over(&VmSpec::of(Release::DEFAULT)),
    };
    Ok((spec, local))
}

/// `java` reads two variables before its command line, and one after it.
fn as_launched(named: &VmSpec, jdk: &Jdk, console: &Console) -> Result<VmSpec> {
    let mut spec = from_variable("JAVA_TOOL_OPTIONS", console)?.over(&jdk.spec());
    if jdk.release.reads_jdk_java_options() {
        spec = from_variable("JDK_JAVA_OPTIONS", console)?.over(&spec);
    }
    Ok(from_variable("_JAVA_OPTIONS", console)?.over(&named.over(&spec)))
}

fn from_variable(name: &str, console: &Console) -> Result<VmSpec> {
    let text = std::env::var_os(name).unwrap_or_default();
    let context = || format!("{name} counts for the local JDK; mend it, or name a VM with --jdk");
    let options = launcher::split_options(&text.to_string_lossy()).into_iter().map(OsString::from);
    let options = words::with_files_read(options).with_context(context)?;
    let mut spec = VmSpec::default();
    spec.add_words(options.iter().filter_map(|option| option.to_str())).with_context(context)?;
    // The value is not repeated: it may hold passwords.
    if !spec.is_empty() {
        console.premise(format!("The local JDK is taken with the flags in {name}, as its java would be."));
    }
    Ok(spec)
}
