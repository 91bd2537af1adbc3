//! `oopscope layout`.

use anyhow::Result;

use super::classes::{self, ClassOptions, Job};
use super::options::{self, VmOptions};
use super::{Console, Outcome};
use crate::report::layout::{detail, jol, json, ranking, svg};
use crate::survey::cache_line::CacheLine;
use crate::survey::ranking::{Ranking, SortKey};

/// Show the header, fields and padding of classes and arrays
#[derive(clap::Args)]
#[command(after_help = "\
With no VM named, a JOL table is laid out on the VM that it shows, and all
else on the JDK of JAVA_HOME or PATH, or failing that JDK 25.

Examples:
  oopscope layout java.util.HashMap --jdk 17
  oopscope layout Order.java --class-path \"lib/*\" -XX:-UseCompressedOops
  oopscope layout \"class A { int x; }\"
  oopscope layout jol-output.txt -XX:-UseCompressedOops
  oopscope layout \"int[5]\" --jdk 25 -XX:+UseCompactObjectHeaders
  oopscope layout app.jar --sort shed --top 10")]
pub(super) struct Args {
    #[command(flatten)]
    classes: ClassOptions,

    /// List the classes in this order
    #[arg(long, value_name = "KEY")]
    sort: Option<SortKey>,

    /// Draw cache lines of N bytes, and point out volatile fields that can share one
    #[arg(long, value_name = "N")]
    cache_line: Option<CacheLine>,

    /// The output format
    #[arg(long, default_value = "table")]
    format: Format,

    #[command(flatten)]
    vm: VmOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Jol,
    Csv,
    Svg,
}

pub(super) fn run(args: &Args, console: &Console) -> Result<Outcome> {
    let Job { loader, spec, as_shown } = args.classes.open(&args.vm, console)?;
    let vm = options::resolve(&as_shown.unwrap_or(spec), console)?;
    let catalogs = [loader.catalog(vm.edition())?];
    let surveys = [args.classes.survey(&catalogs[0], &vm)];
    let errors = args.classes.report_gaps(&catalogs, &surveys, console)?;

    let is_list = args.format == Format::Table
        && args.cache_line.is_none()
        && args.classes.wants_list(&catalogs[0], &surveys[0], args.sort.is_some());
    let limit = args.classes.limit(is_list);
    let ranked = (is_list || args.sort.is_some() || limit < usize::MAX)
        .then(|| Ranking::new(&surveys[0].objects, args.sort.unwrap_or_default(), limit));
    let objects = ranked.as_ref().map_or_else(|| surveys[0].objects.iter().collect(), |ranked| ranked.shown.clone());
    match args.format {
        Format::Table if is_list && let Some(ranked) = &ranked => {
            console.show(|out| ranking::table(out, console.width, &vm, ranked))?
        }
        Format::Table => console.show(|out| detail::write(out, console.width, &vm, &objects, args.cache_line))?,
        Format::Json => console.emit(|out| json::layouts(out, &vm, &objects, args.cache_line, &errors))?,
        Format::Jol => console.emit(|out| jol::write(out, &vm, &objects))?,
        Format::Csv => console.emit(|out| ranking::csv(out, &vm, &objects))?,
        Format::Svg => {
            classes::require_drawable(objects.len())?;
            console.emit(|out| svg::layouts(out, &vm, &objects))?;
        }
    }
    classes::leave((catalogs, surveys));
    Ok(classes::outcome(&errors))
}
