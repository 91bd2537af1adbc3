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
    let locking = settings.vm.describe_locking();
    // Both descriptions start with the release and the word size.
    let locking = locking.split(", ").nth(2).unwrap_or_default();
    let text = format!("{}, {locking}, {}", settings.vm.describe_layout(), settings.collector.name());
    paragraph(out, width, "", &text)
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
