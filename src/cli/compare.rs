//! `oopscope compare`.

use super::{Console, Outcome};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: &Args, _: &Console) -> anyhow::Result<Outcome> {
    anyhow::bail!("this command is not built yet")
}
