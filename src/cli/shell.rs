//! `oopscope completions` and `oopscope man`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::{Cli, Console, Outcome};

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(oopscope completions bash)
  oopscope completions fish > ~/.config/fish/completions/oopscope.fish")]
pub(super) struct CompletionsArgs {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  oopscope man | man -l -
  oopscope man --dir ~/.local/share/man/man1")]
pub(super) struct ManArgs {
    /// Write oopscope.1, oopscope-layout.1 and the rest into this folder
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

pub(super) fn completions(args: &CompletionsArgs, console: &Console) -> Result<Outcome> {
    // The generator panics on a write error, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "oopscope", &mut script);
    console.emit(|out| out.write_all(&script))?;
    Ok(Outcome::Done)
}

pub(super) fn man(args: &ManArgs, console: &Console) -> Result<Outcome> {
    match &args.dir {
        Some(dir) => std::fs::create_dir_all(dir)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), dir))
            .with_context(|| format!("cannot write man pages into {}", dir.display()))?,
        None => console.emit(|out| clap_mangen::Man::new(Cli::command()).render(out))?,
    }
    Ok(Outcome::Done)
}
