//! `oopscope compare`.

use anyhow::Result;

use super::classes::{self, ClassOptions, Job};
use super::options::{self, VmOptions};
use super::{Console, Outcome};
use crate::classes::Catalog;
use crate::report::layout::{comparison, json, svg};
use crate::survey::cache_line::CacheLine;
use crate::survey::comparison::Comparison;
use crate::vm::{Vm, VmSpec};

/// Show classes on several VMs side by side
#[derive(clap::Args)]
#[command(after_help = "\
With no --vm: the local release with and without compressed oops, JDK 8,
compact headers, and 32-bit; for a JOL table, its own VM comes first. What the
options under \"Naming a VM\" say holds for each --vm that does not say otherwise.

Examples:
  oopscope compare Order.java
  oopscope compare java.lang.String --vm 8 --vm 17 --format svg > string.svg
  oopscope compare app.jar --vm 25 --vm \"25 -XX:+UseCompactObjectHeaders\"")]
pub(super) struct Args {
    #[command(flatten)]
    classes: ClassOptions,

    /// A VM to show, such as 8 or "25 -XX:+UseCompactObjectHeaders"; repeatable
    #[arg(long = "vm", value_name = "VM", allow_hyphen_values = true)]
    vms: Vec<VmSpec>,

    /// Show which volatile fields can share a cache line of N bytes
    #[arg(long, value_name = "N")]
    cache_line: Option<CacheLine>,

    /// The output format
    #[arg(long, default_value = "table")]
    format: Format,

    #[command(flatten)]
    base: VmOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
    Svg,
}

pub(super) fn run(args: &Args, console: &Console) -> Result<Outcome> {
    let job = args.classes.open(&args.base, console)?;
    let vms = columns(&args.vms, &args.base.spec()?, &job, console)?;
    let (mut catalogs, mut surveys): (Vec<Catalog>, _) = (Vec::new(), Vec::new());
    for vm in &vms {
        let at = catalogs.iter().position(|catalog| catalog.serves(vm)).unwrap_or(catalogs.len());
        if at == catalogs.len() {
            catalogs.push(job.loader.catalog(vm.edition())?);
        }
        surveys.push(args.classes.survey(&catalogs[at], vm));
    }
    let errors = args.classes.report_gaps(&catalogs, &surveys, console)?;

    let mut compared = Comparison::new(&surveys);
    let is_summary = args.format == Format::Table
        && args.cache_line.is_none()
        && args.classes.wants_list(&catalogs[0], &surveys[0], false);
    let limit = args.classes.limit(is_summary);
    if !is_summary {
        compared.keep_widest(limit);
    }
    match args.format {
        Format::Table if is_summary => console.show(|out| comparison::summary(out, console.width, &compared, limit))?,
        Format::Table => console.show(|out| comparison::details(out, console.width, &compared, args.cache_line))?,
        Format::Json => console.emit(|out| json::comparison(out, &compared, &errors))?,
        Format::Csv => console.emit(|out| comparison::csv(out, &compared))?,
        Format::Svg => {
            classes::require_drawable(compared.rows.len())?;
            console.emit(|out| svg::comparison(out, &compared))?;
        }
    }
    classes::leave(compared);
    classes::leave((catalogs, surveys));
    Ok(classes::outcome(&errors))
}

fn columns(named: &[VmSpec], options: &VmSpec, job: &Job, console: &Console) -> Result<Vec<Vm>> {
    let base = job.as_shown.as_ref().unwrap_or(&job.spec);
    if named.is_empty() {
        options::resolve(base, console)?;
        let mut vms = base.common_modes();
        // Whoever pastes another's table wants to see it on their own JDK too.
        let local = job.as_shown.as_ref().and_then(|_| job.spec.resolve().ok());
        vms.extend(local.filter(|local| !vms.contains(local)));
        return Ok(vms);
    }
    options::resolve_each(named, base, options, console)
}
