//! `oopscope live`.

mod play;
mod source;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::builder::RangedU64ValueParser;

use super::options::{self, TextOptions, VmOptions};
use super::{Console, Outcome};
use crate::live::{MAX_THREADS, builtin, stress};
use crate::report::live as report;
use crate::vm::{Vm, VmSpec};

/// The one VM that shows every state from its first moment.
const DEFAULT_VM: &str = "8 -XX:BiasedLockingStartupDelay=0";
const MAX_OPERATIONS: u64 = 10_000_000_000;

const EXAMPLES: &str = "\
A scenario has one step a line, and # or // starts a comment:
  new a A         new xs[30] A    an object, or 30, of class A
  t1 lock a       t1 unlock a     t1 sync xs[0..30]   (lock, then unlock)
  t1 hash a       t1 wait a       t1 notify a         t1 notifyall a
  show a          gc              deflate             sleep 5000
  t1 lock A.class                 t1 wait a 500       (at most 500 ms)
  t1 exit         t2 start        (an idle thread, which takes t1's address)
  vm 17 -XX:+UseBiasedLocking     (before the first step)
With no VM named, it runs on 8 -XX:BiasedLockingStartupDelay=0.

Examples:
  oopscope live
  oopscope live bulk-rebias
  oopscope live contention --jdk 25 --verbose
  oopscope live my.scenario --format jol
  oopscope live --stress --jdk 21";

/// Run real threads on HotSpot's locks, rebuilt in Rust, and watch the mark word change
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A built-in scenario, a file, or - to type one [default: a short tour]
    scenario: Option<PathBuf>,

    /// List the built-in scenarios
    #[arg(long, conflicts_with_all = ["scenario", "stress", "jit"])]
    list: bool,

    /// First remove the locks that the compiler would eliminate or coarsen
    #[arg(long)]
    jit: bool,

    /// Add lock records, monitor queues and class counters
    #[arg(short, long)]
    verbose: bool,

    /// Show every step of a run of like steps
    #[arg(long)]
    no_fold: bool,

    /// The output format
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,

    #[command(flatten)]
    text: TextOptions,

    /// Let threads run free on shared counters, and verify the totals
    #[arg(long, conflicts_with_all = ["scenario", "jit"], help_heading = "Stress")]
    stress: bool,

    /// The number of threads
    #[arg(long, value_name = "N", default_value_t = 8, requires = "stress", conflicts_with = "scenario",
        help_heading = "Stress", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_THREADS as u64))]
    threads: usize,

    /// The number of operations, of all threads together
    #[arg(long, value_name = "N", default_value_t = 1_000_000, requires = "stress", conflicts_with = "scenario",
        help_heading = "Stress", value_parser = clap::value_parser!(u64).range(1..=MAX_OPERATIONS))]
    operations: u64,

    /// Count no events, so that the fast paths run as they do in the library
    #[arg(long, requires = "stress", conflicts_with = "scenario", help_heading = "Stress")]
    no_events: bool,

    #[command(flatten)]
    vm: VmOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Jol,
}

pub(super) fn run(args: &Args, console: &Console) -> Result<Outcome> {
    if args.format == Format::Jol && (args.list || args.stress) {
        bail!("--format jol prints the steps of a scenario; use table or json with --list and --stress");
    }
    if args.stress {
        return run_stress(args, console);
    }
    match args.format {
        Format::Json if args.list => console.emit(|out| report::write_list_json(out, builtin::ALL))?,
        _ if args.list => console.show(|out| report::write_list(out, builtin::ALL, console.width))?,
        _ => {
            play::Play::new(args, console, source::Source::open(args.scenario.as_deref(), args.text.encoding)?).run()?
        }
    }
    Ok(Outcome::Done)
}

fn run_stress(args: &Args, console: &Console) -> Result<Outcome> {
    let (vm, _) = choose_vm(args, None, "", console)?;
    let plan = stress::Plan { threads: args.threads, operations: args.operations, count_events: !args.no_events };
    let findings = stress::run(&vm, plan)?;
    match args.format {
        Format::Json => console.emit(|out| report::write_stress_json(out, &vm, &findings))?,
        _ => console.show(|out| report::write_stress(out, &vm, &findings, console.width))?,
    }
    Ok(if findings.is_sound() { Outcome::Done } else { Outcome::Flawed })
}

/// The VM to run on, and whether it is the one that the scenario would have had.
///
/// The command line stands over the `vm` line, and that over the default.
fn choose_vm(args: &Args, line: Option<&(VmSpec, usize)>, source: &str, console: &Console) -> Result<(Vm, bool)> {
    let own = line.map(|(spec, _)| spec.clone()).unwrap_or_default().alone_or_over(&DEFAULT_VM.parse()?);
    let named = args.vm.spec()?;
    let vm = options::resolve(&named.alone_or_over(&own), console);
    let vm = match line.filter(|_| named.release.is_none()) {
        Some((_, number)) => vm.with_context(|| format!("{source}, line {number}"))?,
        None => vm?,
    };
    let is_own = own.resolve().is_ok_and(|own| own == vm);
    if let Some((_, number)) = line.filter(|_| named.release.is_some() && !is_own) {
        console.note(format_args!("the VM on the command line replaces that of {source}, line {number}"));
    }
    Ok((vm, is_own))
}
