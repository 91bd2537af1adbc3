//! `oopscope footprint`.

use std::ffi::OsString;

use anyhow::Result;
use itertools::Itertools;

use super::classes;
use super::options::{self, TextOptions, VmOptions};
use super::{Console, Outcome};
use crate::classes::{Catalog, LoadOptions, Loader};
use crate::footprint::{Assumption, Estimate, Expression};
use crate::report::footprint as report;
use crate::vm::{Vm, VmSpec};

/// Show what a collection will cost, before the code is written
#[derive(clap::Args)]
#[command(after_help = "\
Types:
  ArrayList<Long>(1000)                a collection after 1000 insertions
  HashMap<Long,Long>(1M, capacity=2M)  one made with an initial capacity
  String(20)   String(20, utf16)       20 Latin-1 or UTF-16 characters
  Order[1000]   long[8]                an array, with its elements
  long[1M] + Order[1M]                 two things together
  HashMap<Long,shared>(1M)             shared and null cost nothing

Examples:
  oopscope footprint \"TreeMap<UUID,long[8]>(500)\"
  oopscope footprint \"Order[1M]\" -cp app.jar --assume \"Order.ref=String(12)\"
  oopscope footprint \"Set<Long>(1M)\" \"long[1M]\" --vm -XX:-UseCompressedOops")]
pub(super) struct Args {
    /// A type with counts, in quotes; several are shown side by side
    #[arg(value_name = "TYPE", required = true)]
    types: Vec<String>,

    /// Jars, folders and source files that have your classes, as for java
    #[arg(long, value_name = "PATH", alias = "classpath")]
    class_path: Vec<OsString>,

    /// What a field holds: "Order.ref=String(12)", Order.note=null or Order.shop=shared; repeatable
    #[arg(long = "assume", value_name = "FIELD=TYPE")]
    assumptions: Vec<String>,

    /// Another VM to show, such as 8 or -XX:+UseCompactObjectHeaders; repeatable
    #[arg(long = "vm", value_name = "VM", allow_hyphen_values = true)]
    vms: Vec<VmSpec>,

    /// The output format
    #[arg(long, default_value = "table")]
    format: Format,

    #[command(flatten)]
    text: TextOptions,

    #[command(flatten)]
    base: VmOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
}

pub(super) fn run(args: &Args, console: &Console) -> Result<Outcome> {
    let expressions: Vec<Expression> = args.types.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
    let assumptions: Vec<Assumption> = args.assumptions.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
    let (base, jdk) = super::local::spec_or_local(&args.base, console)?;
    let vms = resolve_vms(&base, &args.base.spec()?, &args.vms, console)?;
    let class_path = classes::split_class_path(&args.class_path);
    let loader = Loader::open(Vec::new(), LoadOptions { class_path, jdk, encoding: Some(args.text.encoding) })?;

    let mut catalogs: Vec<Catalog> = Vec::new();
    let mut types = vec![Vec::new(); expressions.len()];
    for vm in &vms {
        let at = catalogs.iter().position(|catalog| catalog.serves(vm)).unwrap_or(catalogs.len());
        if at == catalogs.len() {
            catalogs.push(loader.catalog(vm.edition())?);
            catalogs[at].notes.iter().filter(|_| at == 0).for_each(|note| console.note(note));
        }
        for (expression, on_each_vm) in expressions.iter().zip(&mut types) {
            on_each_vm.push(Estimate::new(&catalogs[at], vm, expression, &assumptions)?);
        }
    }
    for unused in assumptions.iter().filter(|given| !types.iter().flatten().any(|estimate| estimate.rests_on(given))) {
        console.note(format_args!("--assume '{unused}' has no effect: no counted object takes that field from it"));
    }
    match args.format {
        Format::Table => console.show(|out| report::table(out, console.width, &types))?,
        Format::Json => console.emit(|out| report::json(out, &types))?,
        Format::Csv => console.emit(|out| report::csv(out, &types))?,
    }
    classes::leave(catalogs);
    Ok(Outcome::Done)
}

/// The VM that the options name, then each other that a `--vm` makes of it.
fn resolve_vms(base: &VmSpec, named: &VmSpec, others: &[VmSpec], console: &Console) -> Result<Vec<Vm>> {
    let first = options::resolve(base, console)?;
    Ok(std::iter::once(first).chain(options::resolve_each(others, base, named, console)?).unique().collect())
}
