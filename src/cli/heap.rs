//! `oopscope heap`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::options::{self, VmOptions};
use super::{Console, Outcome};
use crate::heap::{Census, Dump, DumpError, Duplicates, Histogram, Inventory, Order, Reach};
use crate::report::heap::{self as report, HeapReport};
use crate::report::text::printable;
use crate::shape::ClassPattern;
use crate::suggest;
use crate::vm::{Vm, VmError, VmSpec};

const EXAMPLES: &str = "\
Examples:
  oopscope heap app.hprof
  oopscope heap app.hprof.gz --class 'com.acme.*' --sort padding
  oopscope heap app.hprof --vm '25 -XX:+UseCompactObjectHeaders'
  oopscope heap app.hprof --duplicates
  oopscope heap app.hprof --footprint com.acme.Order";

const TABLE_ROWS: usize = 20;
/// A run that is over sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// Show what the objects in a heap dump take, and what they would on another VM
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// An HPROF file, plain or gzipped; - is standard input
    dump: PathBuf,

    /// Project the heap onto this VM; with no release, onto the dump's VM with these flags (repeatable)
    #[arg(long = "vm", value_name = "VM", allow_hyphen_values = true)]
    projections: Vec<VmSpec>,

    /// Find equal strings, arrays and boxes; this prints some of the heap's contents
    #[arg(long)]
    duplicates: bool,

    /// Count only what the instances of this class reach; * and ? are wildcards (repeatable)
    #[arg(long, value_name = "CLASS")]
    footprint: Vec<ClassPattern>,

    /// Show only these classes; * and ? are wildcards (repeatable)
    #[arg(long = "class", value_name = "PATTERN")]
    classes: Vec<ClassPattern>,

    /// What to order rows by
    #[arg(long, value_name = "KEY", default_value = "bytes")]
    sort: SortKey,

    /// Show only the first N rows, or all for 0 (by default 20 in a table, else all)
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// The output format
    #[arg(long, default_value = "table")]
    format: Format,

    #[command(flatten)]
    vm: VmOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum SortKey {
    #[value(alias = "size")]
    Bytes,
    #[value(alias = "count")]
    Instances,
    Header,
    Data,
    Padding,
    Change,
    #[value(alias = "class")]
    Name,
}

impl Args {
    fn order(&self) -> Result<Order> {
        let order = match self.sort {
            SortKey::Bytes => Order::Bytes,
            SortKey::Instances => Order::Instances,
            SortKey::Header => Order::Header,
            SortKey::Data => Order::Data,
            SortKey::Padding => Order::Padding,
            SortKey::Change if self.projections.is_empty() => bail!("'--sort change' needs a --vm to compare with"),
            SortKey::Change => Order::Change,
            SortKey::Name => Order::Name,
        };
        let only_duplicates = self.duplicates && self.footprint.is_empty() && self.projections.is_empty();
        if only_duplicates && matches!(order, Order::Header | Order::Data | Order::Padding) {
            bail!("duplicates are sorted by bytes, instances or name");
        }
        Ok(order)
    }

    fn top(&self) -> usize {
        match self.top {
            None if self.format == Format::Table => TABLE_ROWS,
            None | Some(0) => usize::MAX,
            Some(rows) => rows,
        }
    }

    fn passes(&self) -> u64 {
        1 + u64::from(self.duplicates) * Duplicates::PASSES + u64::from(!self.footprint.is_empty()) * Reach::PASSES
    }
}

pub(super) fn run(args: &Args, console: &Console) -> Result<Outcome> {
    let (named, order, top) = (args.vm.spec()?, args.order()?, args.top());
    if args.format == Format::Csv && args.duplicates && !(args.footprint.is_empty() && args.projections.is_empty()) {
        bail!("CSV holds one table; ask for --duplicates by itself, or use '--format json'");
    }
    // A VM that stands alone can be refused before a long read.
    args.projections.iter().filter(|spec| spec.release.is_some()).try_for_each(|spec| spec.resolve().map(drop))?;
    let mut dump = open(args)?;
    let bar = show_progress(&mut dump, args.passes());

    let inventory = Inventory::new(Census::take(&mut dump)?, &named)?;
    let projections = bar.suspend(|| {
        report::notes(&inventory).iter().for_each(|note| console.note(printable(note)));
        args.projections.iter().map(|spec| projection(spec, &inventory, console)).collect::<Result<Vec<_>>>()
    })?;
    let wanted = |name: &str| ClassPattern::selects(&args.classes, name);
    let mut histogram = inventory.histogram(&projections);
    histogram.select(wanted, order, top);
    let mut reach = None;
    if !args.footprint.is_empty() {
        check_roots(&args.footprint, &inventory)?;
        let found =
            Reach::find(&mut dump, &inventory, |name| ClassPattern::selects(&args.footprint, name), &projections)?;
        reach.insert(found).histogram.select(wanted, order, top);
    }
    let duplicates =
        args.duplicates.then(|| Duplicates::find(&mut dump, &inventory, wanted, order, top)).transpose()?;
    bar.finish_and_clear();

    note_oversized(&histogram, &projections, console);
    if reach.as_ref().is_some_and(|reach| reach.roots == 0) {
        console.note("the class has no instances of its own; to count those of its subclasses, name them");
    } else if !args.classes.is_empty() && reach.as_ref().map_or(&histogram, |reach| &reach.histogram).rows.is_empty() {
        console.note("--class matches no class that has objects here; a pattern is a whole name, with * and ?");
    }
    let (reach, duplicates) = (reach.as_ref(), duplicates.as_ref());
    let found =
        HeapReport { inventory: &inventory, projections: &projections, histogram: &histogram, reach, duplicates };
    match args.format {
        Format::Table => console.show(|out| report::table(out, &found, console.width))?,
        Format::Json => console.emit(|out| report::json(out, &found))?,
        Format::Csv => console.emit(|out| report::csv(out, &found))?,
    }
    for shortfall in &inventory.shortfalls {
        console.error(format_args!("{}: {}; the result is partial", dump.name(), report::shortfall(shortfall)));
    }
    Ok(if inventory.shortfalls.is_empty() { Outcome::Done } else { Outcome::Flawed })
}

fn open(args: &Args) -> Result<Dump> {
    if args.dump.as_os_str() == crate::input::STDIN && io::stdin().is_terminal() {
        bail!("standard input is a terminal; give the dump's path, or pipe the dump in");
    }
    let dump = Dump::open(&args.dump)?;
    if args.passes() > 1 && dump.length().is_none() {
        bail!(DumpError::NotRewindable { name: dump.name().to_owned() });
    }
    Ok(dump)
}

/// The bar draws on standard error, and only if that is a terminal.
fn show_progress(dump: &mut Dump, passes: u64) -> ProgressBar {
    let length = dump.length().map(|length| length * passes);
    let template = if length.is_some() { "reading {wide_bar} {percent:>3}%, {eta} left" } else { "reading {bytes}" };
    let bar = ProgressBar::with_draw_target(length, ProgressDrawTarget::hidden())
        .with_style(ProgressStyle::with_template(template).expect("a valid template"))
        .with_finish(ProgressFinish::AndClear);
    if io::stderr().is_terminal() {
        let bar = bar.clone();
        dump.on_progress(move |bytes| {
            if bar.is_hidden() && bar.elapsed() > PATIENCE {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.inc(bytes);
        });
    }
    bar
}

fn projection(spec: &VmSpec, inventory: &Inventory, console: &Console) -> Result<Vm> {
    let whole = inventory.projection(spec);
    if let Err(error @ VmError::NotInRelease { .. }) = whole.resolve() {
        return Err(error).context("a --vm that names no release means the dump's; name one, as in --vm '25 -XX:...'");
    }
    let vm = options::resolve(&whole, console)?;
    if vm.release != inventory.vm.release {
        let (from, to) = (inventory.vm.release, vm.release);
        console.note(format_args!("'{vm}' applies JDK {to}'s layout rules to the classes and objects of JDK {from}"));
    }
    Ok(vm)
}

fn note_oversized(histogram: &Histogram, projections: &[Vm], console: &Console) {
    for (vm, bytes) in projections.iter().zip(&histogram.total.projected) {
        if let Some(limit) = vm.addressable_heap().filter(|&limit| bytes.total() > limit) {
            console.note(format_args!("'{vm}' cannot hold this heap: its references reach {} GiB", limit >> 30));
        }
    }
}

fn check_roots(patterns: &[ClassPattern], inventory: &Inventory) -> Result<()> {
    let names: Vec<_> = inventory.class_names().collect();
    let matches = |pattern| names.iter().any(|name| ClassPattern::matches(pattern, name));
    let Some(missing) = patterns.iter().find(|pattern| !matches(pattern)) else { return Ok(()) };
    let given = missing.to_string();
    match suggest::nearest_class(&given, &names) {
        Some(near) => bail!("the dump has no class '{given}'; did you mean '{}'?", printable(near)),
        None => bail!("the dump has no class '{given}'; '--top 0' without --footprint lists its classes"),
    }
}
