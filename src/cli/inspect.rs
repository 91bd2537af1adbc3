//! `oopscope inspect`.

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use clap::ArgGroup;

use super::{Console, Outcome};
use crate::process::{Jvm, ProcessError, Target, Watch};
use crate::report::process::{self as report, WatchTable};
use crate::report::text::counted;
use crate::shape::ClassPattern;
use crate::vm::Release;

const EXAMPLES: &str = "\
Examples:
  oopscope inspect --pid 4242
  oopscope inspect --pid 4242 'com.acme.Cache#LOCK' com.acme.Cache.class
  oopscope inspect --pid 4242 'com.acme.App#INSTANCE.cache.lock' --watch
  oopscope inspect --core core.4242 --monitors --top 10";

const DEFAULT_ELEMENTS: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

/// Read objects and locks in a running JVM or a core file, without stopping it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group(ArgGroup::new("source").required(true)))]
pub(super) struct Args {
    /// A static field or a path from one, a class, or an address; with none, the VM's flags are shown
    #[arg(value_name = "OBJECT")]
    objects: Vec<Target>,

    /// The JVM's process id
    #[arg(long, short, value_name = "N", group = "source")]
    pid: Option<u32>,

    /// A core file, from the kernel or from gcore
    #[arg(long, value_name = "FILE", group = "source")]
    core: Option<PathBuf>,

    /// The JDK that wrote the core, if its libjvm.so is not where it was then
    #[arg(long, value_name = "DIR", conflicts_with = "pid")]
    java_home: Option<PathBuf>,

    /// List every inflated monitor, the most contended first
    #[arg(long, conflicts_with_all = ["objects", "watch"])]
    monitors: bool,

    /// List only the monitors of objects whose class matches, such as 'com.acme.*'
    #[arg(long, value_name = "PATTERN", requires = "monitors", conflicts_with = "objects")]
    class: Vec<ClassPattern>,

    /// Show at most N monitors [default: 0, which is all], or N elements of an array [default: 16]
    #[arg(long, value_name = "N", conflicts_with = "watch")]
    top: Option<u32>,

    /// Poll the objects and print each transition; short states can be missed
    #[arg(long, requires = "objects", conflicts_with = "core")]
    watch: bool,

    /// The milliseconds between two polls
    #[arg(long, value_name = "MS", default_value = "2", requires = "watch")]
    interval: u32,

    /// Stop watching after this many seconds [default: when the JVM ends]
    #[arg(long, value_name = "SECONDS", requires = "watch", value_parser = seconds)]
    duration: Option<Duration>,

    /// Show each mark word bit by bit, every name in a queue, and the fields of Class
    #[arg(long, short)]
    verbose: bool,

    /// The output format
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("give a number of seconds, such as 10 or 0.5")
}

pub(super) fn run(args: &Args, console: &Console) -> Result<Outcome> {
    let jvm = match (args.pid, &args.core) {
        (Some(pid), _) => Jvm::of_process(pid)?,
        (None, Some(core)) => Jvm::of_core(core, args.java_home.as_deref())?,
        (None, None) => bail!("name a JVM with --pid or --core"),
    };
    let release = jvm.settings.vm.release;
    if release.is_newer_than_known() {
        let newest = Release::NEWEST;
        console
            .note(format_args!("JDK {release} is newer than any that oopscope knows; assuming JDK {newest}'s rules"));
    }
    if args.monitors {
        monitors(&jvm, args, console)
    } else if args.watch {
        watch(&jvm, args, console)
    } else {
        objects(&jvm, args, console)
    }
}

fn objects(jvm: &Jvm, args: &Args, console: &Console) -> Result<Outcome> {
    let (mut found, mut failures) = (Vec::new(), Vec::new());
    for (target, result) in args.objects.iter().zip(jvm.inspect(&args.objects, args.top.unwrap_or(DEFAULT_ELEMENTS))?) {
        match result {
            Ok(object) => found.push((target.to_string(), object)),
            Err(ProcessError::NoObject(cause)) => failures.push(cause),
            Err(error) => failures.push(format!("{target} could not be read: {error}")),
        }
    }
    if found.is_empty()
        && let Some(last) = failures.pop()
    {
        failures.iter().for_each(|failure| console.error(failure));
        bail!(last);
    }
    let (settings, width) = (&jvm.settings, console.width);
    match args.format {
        Format::Json => {
            let objects = found.iter().map(|(name, object)| (Some(name.as_str()), object));
            console.emit(|out| report::write_json(out, settings, objects))?;
        }
        Format::Table => console.show(|out| {
            report::write_vm(out, width, settings)?;
            if found.is_empty() {
                report::write_flags(out, width, settings)?;
            }
            found
                .iter()
                .try_for_each(|(name, it)| report::write_object(out, width, &settings.vm, name, it, args.verbose))
        })?,
    }
    failures.iter().for_each(|failure| console.error(failure));
    Ok(if failures.is_empty() { Outcome::Done } else { Outcome::Flawed })
}

fn monitors(jvm: &Jvm, args: &Args, console: &Console) -> Result<Outcome> {
    let mut found = jvm.monitors()?;
    found.objects.retain(|object| {
        let mut names = std::iter::once(&object.class).chain(&object.mirror_of);
        names.any(|name| ClassPattern::selects(&args.class, name))
    });
    let top = args.top.filter(|&top| top > 0).map_or(usize::MAX, |top| top as usize);
    match args.format {
        Format::Json => {
            let objects = found.objects.iter().take(top).map(|object| (None, object));
            console.emit(|out| report::write_json(out, &jvm.settings, objects))?;
        }
        Format::Table => console.show(|out| {
            report::write_vm(out, console.width, &jvm.settings)?;
            report::write_monitors(out, console.width, &found.objects, top, args.verbose)
        })?,
    }
    if found.unreadable == 0 {
        return Ok(Outcome::Done);
    }
    console.error(format_args!("{} could not be read", counted(found.unreadable, "more monitor")));
    Ok(Outcome::Flawed)
}

fn watch(jvm: &Jvm, args: &Args, console: &Console) -> Result<Outcome> {
    let mut watch = Watch::new(jvm, &args.objects)?;
    for (given, path) in args.objects.iter().zip(watch.paths()).filter(|(given, _)| given.is_address()) {
        console.note(match path.is_address() {
            true => format!("no path from a static field to {given} was found, so it cannot be followed if it moves"),
            false => format!("following {given} as {path}"),
        });
    }
    console.note(format_args!("sampling every {} ms, so a state that lasts less can be missed", args.interval));

    let names: Vec<String> = args.objects.iter().map(Target::to_string).collect();
    let mut out = console.styled_stdout();
    let table = match args.format {
        Format::Json => None,
        Format::Table => {
            report::write_vm(&mut out, console.width, &jvm.settings)?;
            Some(WatchTable::start(&mut out, console.width, &names)?)
        }
    };
    let start = Instant::now();
    loop {
        let changes = match watch.poll() {
            Err(ProcessError::Ended) => {
                console.note("the JVM has ended");
                return Ok(Outcome::Done);
            }
            changes => changes?,
        };
        for change in &changes {
            match &table {
                Some(table) => table.write(&mut out, start.elapsed(), change)?,
                None => report::write_change_json(
                    &mut out,
                    &jvm.settings.vm,
                    &names[change.target],
                    start.elapsed(),
                    change,
                )?,
            }
        }
        out.flush()?;
        let left = args.duration.map_or(Duration::MAX, |duration| duration.saturating_sub(start.elapsed()));
        if watch.is_over() || left.is_zero() {
            return Ok(if watch.is_over() { Outcome::Flawed } else { Outcome::Done });
        }
        std::thread::sleep(left.min(Duration::from_millis(args.interval.into())));
    }
}
