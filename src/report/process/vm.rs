//! Which VM was read.

use std::io::{self, Write};

use crate::process::Settings;
use crate::report::palette::{self, paint};
use crate::report::text::{paragraph, printable};

/// The options that name this VM to the other commands.
pub(super) fn arguments(settings: &Settings) -> String {
    format!("--jdk {}", settings.vm)
}

/// The line that heads every report.
pub fn write_vm(out: &mut dyn Write, width: usize, settings: &Settings) -> io::Result<()> {
    let parts = [&settings.vm.describe_layout(), settings.vm.kind_of_locking(), settings.collector.name()];
    paragraph(out, width, "", &parts.join(", "))
}

pub fn write_flags(out: &mut dyn Write, width: usize, settings: &Settings) -> io::Result<()> {
    let label = |text: &str| paint(format_args!("{text:<12}"), palette::QUIET);
    writeln!(out, "\n{}HotSpot {}", label("VM"), printable(&settings.version))?;
    for (index, (name, value)) in settings.flags.iter().enumerate() {
        writeln!(out, "{}{}", label(if index == 0 { "Flags" } else { "" }), value.as_option(name))?;
    }
    writeln!(out)?;
    paragraph(out, width, "", "To name this VM to layout, decode, encode or live:")?;
    writeln!(out, "  {}", paint(arguments(settings), palette::TITLE))
}
