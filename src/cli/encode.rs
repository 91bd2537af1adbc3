//! `oopscope encode`.

use anyhow::{Context, Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::options::{self, VmOptions};
use super::{Console, Outcome};
use crate::mark::{EncodeError, Header, LockState, MarkFormat};
use crate::report::header::Encoded;
use crate::vm::{Vm, VmSpec};

/// Build a mark word from its fields: the word, its bytes and JOL's rows
#[derive(clap::Args)]
#[command(after_help = "\
Numbers are decimal, or hex after 0x.

Examples:
  oopscope encode --jdk 8 --state biased --thread 0x7fda19000800 --epoch 1
  oopscope encode --jdk 25 --hash 0x4b4523f8 --age 3 --format jol
  oopscope encode --jdk 25 -XX:+UseCompactObjectHeaders --class-id 1549")]
pub(super) struct Args {
    /// The lock state
    #[arg(long, default_value = "unlocked", value_parser = state())]
    state: LockState,

    /// The young collections survived, up to 15 [default: 0]
    #[arg(long, value_name = "N", value_parser = number::<u8>)]
    age: Option<u8>,

    /// The identity hash
    #[arg(long, value_name = "N", value_parser = number::<u32>)]
    hash: Option<u32>,

    /// The bias epoch, up to 3 [default: 0]
    #[arg(long, value_name = "N", value_parser = number::<u8>)]
    epoch: Option<u8>,

    /// The biased thread: its tid in a thread dump
    #[arg(long, value_name = "ADDRESS", value_parser = number::<u64>)]
    thread: Option<u64>,

    /// The lock record, the monitor, or the object's new copy
    #[arg(long, value_name = "ADDRESS", value_parser = number::<u64>)]
    pointer: Option<u64>,

    /// The class of a compact header
    #[arg(long, value_name = "N", value_parser = number::<u32>)]
    class_id: Option<u32>,

    /// An instance of a value class; needs --enable-preview
    #[arg(long)]
    value_object: bool,

    /// An array that holds its values in place; needs --enable-preview
    #[arg(long)]
    flat_array: bool,

    /// An array that cannot hold null; needs --enable-preview
    #[arg(long)]
    null_free_array: bool,

    /// The output format
    #[arg(long, default_value = "table")]
    format: Format,

    #[command(flatten)]
    vm: VmOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Jol,
}

fn state() -> impl TypedValueParser<Value = LockState> {
    PossibleValuesParser::new(LockState::ALL.map(LockState::name))
        .try_map(|name| LockState::ALL.into_iter().find(|state| state.name() == name).ok_or("no such state"))
}

/// A decimal number, or a hex one after `0x`.
pub(super) fn number<T: TryFrom<u64>>(text: &str) -> Result<T, &'static str> {
    crate::input::number(text)
        .ok_or("give a decimal number, or a hex one after 0x")?
        .try_into()
        .map_err(|_| "it does not fit the field")
}

pub(super) fn run(args: &Args, console: &Console) -> Result<Outcome> {
    let spec = args.vm.spec()?;
    let vm = options::resolve(&spec, console)?;
    let Args { state, age, hash, epoch, thread, pointer, class_id, value_object, flat_array, null_free_array, .. } =
        *args;
    let given =
        Header { state, age, hash, epoch, thread, pointer, class_id, value_object, flat_array, null_free_array };
    let format = MarkFormat::of(&vm);
    let word = format.encode(&given).map_err(|error| refusal(error, &given, &spec, &vm))?;
    let header = format.decode(word).context("the word does not decode again")?;
    if header.class_id == Some(0) {
        console.note("no real class has id 0; give --class-id");
    }
    let encoded = Encoded { vm, word, header };
    match args.format {
        Format::Table => console.show(|out| encoded.write_table(out, console.width))?,
        Format::Json => console.emit(|out| encoded.write_json(out))?,
        Format::Jol => console.emit(|out| encoded.write_jol(out))?,
    }
    Ok(Outcome::Done)
}

/// The error with its VM, and with the next step where there is one.
fn refusal(error: EncodeError, header: &Header, spec: &VmSpec, vm: &Vm) -> anyhow::Error {
    let others = spec.completions().unwrap_or_default().into_iter();
    let able = others.filter(|other| other.vm.bits == vm.bits && MarkFormat::of(&other.vm).encode(header).is_ok());
    let advice = match (error, able.min_by_key(|other| other.added_flags.len())) {
        (EncodeError::Missing { field, .. }, _) => format!("; give --{field}"),
        (_, Some(other)) => format!("; with {} it can", other.added_flags.join(" ")),
        (EncodeError::NoValueClasses, None) => "; they need --jdk 28 --enable-preview".to_owned(),
        (EncodeError::NotHeld { field, .. }, None) => {
            format!("; leave --{} out, or give another --state", field.replace(' ', "-"))
        }
        _ => String::new(),
    };
    anyhow!("JDK {vm} cannot hold this header: {error}{advice}")
}
