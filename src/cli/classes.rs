//! What `layout` and `compare` share: naming classes, and reporting those that were left out.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::options::{TextOptions, VmOptions};
use super::{Console, Outcome};
use crate::classes::{Catalog, Jdk, LoadOptions, Loader, Request};
use crate::report::layout::svg;
use crate::shape::ClassPattern;
use crate::survey::Survey;
use crate::vm::{Release, Vm, VmSpec};

/// How many lines a ranking has unless `--top` says otherwise.
const DEFAULT_TOP: usize = 20;
/// More classes than this are listed, wherever they come from.
const MOST_IN_FULL: usize = 100;

#[derive(clap::Args)]
pub(super) struct ClassOptions {
    /// Java source, class files, folders, jars, class names or arrays; - is standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// Every class of this JDK module, such as java.base
    #[arg(long, value_name = "NAME")]
    module: Vec<String>,

    /// Jars and folders that supply superclasses, as for java
    #[arg(long, value_name = "PATH", alias = "classpath")]
    class_path: Vec<OsString>,

    /// Only the classes that match, such as Order or 'com.acme.*'
    #[arg(long = "class", value_name = "PATTERN")]
    patterns: Vec<ClassPattern>,

    /// List only the first N classes; 0 is all [default: 20 in a table]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Show every class in full, also for a jar, a folder or over 100 classes
    #[arg(long, short)]
    verbose: bool,

    #[command(flatten)]
    text: TextOptions,
}

impl ClassOptions {
    pub(super) fn open(&self, jdk: Option<Jdk>) -> Result<Loader> {
        let mut requests = self.inputs.iter().map(|word| Request::parse(word)).collect::<Result<Vec<_>, _>>()?;
        requests.extend(self.module.iter().cloned().map(Request::Module));
        if requests.is_empty() {
            if std::io::IsTerminal::is_terminal(&std::io::stdin()) {
                bail!("nothing to lay out; name a source file, a jar, a class or an array, such as java.util.HashMap");
            }
            requests.push(Request::Path(crate::input::STDIN.into()));
        }
        Ok(Loader::open(
            requests,
            LoadOptions { class_path: split_class_path(&self.class_path), jdk, encoding: Some(self.text.encoding) },
        )?)
    }

    pub(super) fn survey(&self, catalog: &Catalog, vm: &Vm) -> Survey {
        Survey::new(catalog, vm, &self.patterns)
    }

    /// Whether a table should have a line for each class, and not each class in full.
    pub(super) fn wants_list(&self, catalog: &Catalog, survey: &Survey, is_sorted: bool) -> bool {
        let is_many = (catalog.has_collection && self.patterns.is_empty()) || survey.objects.len() > MOST_IN_FULL;
        !self.verbose && (is_sorted || self.top.is_some() || is_many)
    }

    /// How many classes to show; a list in a table is short unless asked otherwise.
    pub(super) fn limit(&self, is_table_list: bool) -> usize {
        self.top.or(is_table_list.then_some(DEFAULT_TOP)).filter(|&top| top > 0).unwrap_or(usize::MAX)
    }

    /// Tells of all that was left out, and returns those messages. Fails if nothing is left.
    pub(super) fn report_gaps(
        &self,
        catalogs: &[Catalog],
        surveys: &[Survey],
        console: &Console,
    ) -> Result<Vec<String>> {
        distinct(catalogs.iter().flat_map(|catalog| catalog.notes.clone())).iter().for_each(|note| console.note(note));
        let mut errors = distinct(surveys.iter().flat_map(Survey::errors));
        let names = || surveys.iter().flat_map(Survey::names);
        let unmatched = self.patterns.iter().filter(|pattern| !names().any(|name| pattern.matches(name)));
        errors.extend(unmatched.map(|pattern| {
            format!("no class matches '{pattern}'; * stands for any characters, and interfaces are left out")
        }));

        let empty_inputs =
            distinct(catalogs.iter().flat_map(|catalog| catalog.empty_inputs.iter().map(ToString::to_string)));
        if surveys.iter().any(|survey| !survey.objects.is_empty()) {
            empty_inputs.iter().for_each(|input| console.note(input));
            errors.iter().for_each(|error| console.error(error));
            return Ok(errors);
        }
        errors.extend(empty_inputs);
        let last = errors.pop().unwrap_or_else(|| "the inputs hold no class".to_owned());
        errors.iter().for_each(|error| console.error(error));
        bail!(last)
    }
}

pub(super) fn split_class_path(options: &[OsString]) -> Vec<PathBuf> {
    options.iter().flat_map(std::env::split_paths).filter(|entry| !entry.as_os_str().is_empty()).collect()
}

pub(super) fn distinct(messages: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = foldhash::HashSet::default();
    messages.filter(|message| seen.insert(message.clone())).collect()
}

/// Leaves results for the process's exit to free: one by one, that takes a tenth of the run.
pub(super) fn leave<T>(results: T) {
    std::mem::forget(results);
}

pub(super) fn outcome(errors: &[String]) -> Outcome {
    if errors.is_empty() { Outcome::Done } else { Outcome::Flawed }
}

pub(super) fn require_drawable(classes: usize) -> Result<()> {
    if classes > svg::MAX_CLASSES {
        bail!(
            "{classes} classes are too many for one picture; choose up to {} with --class or --top",
            svg::MAX_CLASSES
        );
    }
    Ok(())
}

/// The VM that the options name, with the release of the local JDK where they name none, and the
/// JDK to take classes from.
pub(super) fn spec_or_local(options: &VmOptions, console: &Console) -> Result<(VmSpec, Option<Jdk>)> {
    let (mut spec, named) = options.spec_and_jdk()?;
    if named.is_some() {
        return Ok((spec, named));
    }
    let local = Jdk::local().unwrap_or_else(|problem| {
        console.note(format_args!("ignoring JAVA_HOME: {problem}"));
        None
    });
    if spec.release.is_none() {
        spec.release = Some(local.as_ref().map_or(Release::DEFAULT, |jdk| jdk.release));
        spec.bits = spec.bits.or(local.as_ref().and_then(|jdk| jdk.bits));
    }
    Ok((spec, local))
}
