//! The command line: one file for each command, and what they share.

mod check;
mod classes;
mod compare;
mod console;
mod decode;
mod encode;
mod footprint;
mod heap;
mod inspect;
mod layout;
mod live;
mod local;
mod options;
mod shell;
mod sites;
mod words;

use std::io;
use std::process::ExitCode;

use clap::{ColorChoice, Parser, Subcommand};

use console::Console;

const EXAMPLES: &str = "\
Exit status: 0 done; 1 a check failed or part of the input was left out;
2 bad usage or bad input.

Examples:
  oopscope layout java.util.HashMap --jdk 17
  oopscope compare Order.java
  oopscope decode 05 08 00 19 da 7f 00 00
  oopscope live";

/// Shows what a Java object looks like in HotSpot's memory, with no JVM running.
#[derive(Parser)]
#[command(name = "oopscope", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 900)]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    Layout(layout::Args),
    Compare(compare::Args),
    Footprint(footprint::Args),
    Decode(decode::Args),
    Encode(encode::Args),
    Check(check::Args),
    Live(live::Args),
    Sites(sites::Args),
    Inspect(inspect::Args),
    Heap(heap::Args),
    Completions(shell::CompletionsArgs),
    Man(shell::ManArgs),
}

/// How a command ended, when it could run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    /// Exit 0.
    Done,
    /// Exit 1: a check failed, or part of the input was left out.
    Flawed,
}

pub use crate::allocator::Allocator;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    crate::allocator::grow_in_large_steps();
    let cli = words::for_clap(std::env::args_os()).map(Cli::parse_from);
    let console = Console::new(cli.as_ref().map_or(ColorChoice::Auto, |cli| cli.color));
    match cli.and_then(|cli| run(cli.command, &console)) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Flawed) => ExitCode::from(1),
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(console::is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            console.error(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(command: Command, console: &Console) -> anyhow::Result<Outcome> {
    match command {
        Command::Layout(args) => layout::run(&args, console),
        Command::Compare(args) => compare::run(&args, console),
        Command::Footprint(args) => footprint::run(&args, console),
        Command::Decode(args) => decode::run(&args, console),
        Command::Encode(args) => encode::run(&args, console),
        Command::Check(args) => check::run(&args, console),
        Command::Live(args) => live::run(&args, console),
        Command::Sites(args) => sites::run(&args, console),
        Command::Inspect(args) => inspect::run(&args, console),
        Command::Heap(args) => heap::run(&args, console),
        Command::Completions(args) => shell::completions(&args, console),
        Command::Man(args) => shell::man(&args, console),
    }
}
