//! `oopscope check`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::classes::{self, distinct};
use super::options::{self, TextOptions, VmOptions};
use super::{Console, Outcome};
use crate::check::{self, CheckFile, Setting, Status};
use crate::report::check as report;

/// How many notes are shown; the others are counted.
const MOST_NOTES: usize = 10;

/// Hold layouts and header encodings against a file of rules, for CI
#[derive(clap::Args)]
#[command(after_help = "\
Exit status: 0 every rule holds; 1 a rule fails; 2 the check could not run.
A VM that is named here is checked beside the file's own \"vms\".

Examples:
  oopscope check --init target/classes --jdk 17
  oopscope check
  oopscope check --update
  oopscope check oopscope.json --java-home \"$JAVA_HOME\" --format github")]
pub(super) struct Args {
    /// The check file
    #[arg(default_value = "oopscope.json")]
    file: PathBuf,

    /// Record today's layouts as the baseline, then check
    #[arg(long)]
    update: bool,

    /// Write a first check file for this jar, folder or file; repeatable
    #[arg(long, value_name = "INPUT", conflicts_with = "update")]
    init: Vec<PathBuf>,

    /// With --init: jars and folders that supply superclasses, as for java
    #[arg(long, value_name = "PATH", requires = "init")]
    class_path: Vec<OsString>,

    /// The output format
    #[arg(long, default_value = "table")]
    format: Format,

    #[command(flatten)]
    text: TextOptions,

    #[command(flatten)]
    vm: VmOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Junit,
    Markdown,
    Github,
}

pub(super) fn run(args: &Args, console: &Console) -> Result<Outcome> {
    let (spec, jdk) = args.vm.spec_and_jdk()?;
    let mut setting = Setting { vm: None, jdk, encoding: args.text.encoding, update: args.update };
    if !args.init.is_empty() {
        // The local release is written into the file, so later runs do not depend on the machine.
        let vm = options::resolve(&classes::spec_or_local(&args.vm, console)?.0, console)?;
        for path in check::init(&args.file, &args.init, &classes::split_class_path(&args.class_path), &vm, &setting)? {
            console.note(format_args!("wrote {} for JDK {vm}", path.display()));
        }
    } else if !spec.is_empty() {
        setting.vm = Some(options::resolve(&spec, console)?);
    }

    let found = check::run(&CheckFile::read(&args.file, args.text.encoding)?, &setting)?;
    let notes = distinct(found.notes.iter().cloned());
    notes.iter().take(MOST_NOTES).for_each(|note| console.note(note));
    if notes.len() > MOST_NOTES {
        console.note(format_args!("and {} more; `oopscope layout` shows each at its class", notes.len() - MOST_NOTES));
    }
    match args.format {
        Format::Table => console.show(|out| report::table(out, console.log_width, &found))?,
        Format::Json => console.emit(|out| report::json(out, &found))?,
        Format::Junit => console.emit(|out| report::junit(out, &found))?,
        Format::Markdown => console.emit(|out| report::markdown(out, &found))?,
        Format::Github => console.emit(|out| report::github(out, &found))?,
    }
    match found.findings.iter().find_map(|finding| Some((finding.line, finding.verdict.errors.first()?))) {
        Some((line, error)) => bail!("{}:{line}: {error}", found.file),
        None if found.status() == Status::Passed => Ok(Outcome::Done),
        None => Ok(Outcome::Flawed),
    }
}
