//! What `decode` shows people: the VM with its evidence, then one header in full or a timeline.

use std::io::{self, Write};

use super::diagram::write_diagram;
use super::timeline::write_timeline;
use super::wording::painted_state;
use crate::paste::{Decoded, Entry};
use crate::report::data::Hex;
use crate::report::palette::{self, paint};
use crate::report::text::{paragraph, printable};

/// `verbose` shows the bits of each header, where there are several.
pub fn write_decoded(out: &mut dyn Write, width: usize, decoded: &Decoded, verbose: bool) -> io::Result<()> {
    paragraph(out, width, &paint("VM: ", palette::TITLE), &decoded.verdict.description)?;
    for evidence in &decoded.verdict.evidence {
        let place = evidence.line.map_or(String::new(), |line| format!("line {line}: "));
        let lead = paint(if evidence.is_certain { "  proof   " } else { "  likely  " }, palette::QUIET);
        paragraph(out, width, &lead, &format!("{place}{}", evidence.fact))?;
    }
    let is_single = decoded.entries().len() == 1;
    if is_single || verbose {
        decoded.entries().try_for_each(|entry| write_entry(out, width, decoded, &entry, is_single))?;
    }
    if is_single { Ok(()) } else { write_timeline(out, width, decoded, verbose) }
}

fn write_entry(out: &mut dyn Write, width: usize, decoded: &Decoded, entry: &Entry, is_single: bool) -> io::Result<()> {
    let line = entry.line.filter(|&line| line > 1 || !is_single).map(|line| format!("line {line}"));
    let address = entry.address.map(|address| format!("at {address:#x}"));
    let class = entry.class_name.map(|name| printable(name).into_owned());
    let origin = [line, address, class].into_iter().flatten().collect::<Vec<_>>().join(", ");
    let origin = if origin.is_empty() { origin } else { paint(format_args!("  ({origin})"), palette::QUIET) };
    for reading in &entry.readings {
        let mark = paint(Hex::word(reading.word.0, reading.format.bits()), palette::TITLE);
        let vm = if entry.only().is_some() { String::new() } else { format!(" on {}", decoded.vm_of(reading)) };
        writeln!(out)?;
        paragraph(out, width, "", &format!("{mark}  {}{vm}{origin}", painted_state(reading.header.state)))?;
        if let Some(class) = reading.class_word {
            writeln!(out, "  {} {}", paint("Class word:", palette::QUIET), Hex::word(class.value, class.bits))?;
        }
        write_diagram(out, width, reading.word, &reading.header, &reading.format, reading.thread_name)?;
        if let Some(drawn) = decoded.vm_of_format(reading) {
            paragraph(
                out,
                width,
                "  ",
                &format!("The hash bits are marked as on {drawn}; the other releases keep them elsewhere."),
            )?;
        }
    }
    let choice = entry
        .only()
        .is_none()
        .then(|| format!("The input does not show which reading is right; {} settles it.", decoded.settled_by(entry)));
    for note in choice.into_iter().chain(entry.remarks.iter().map(ToString::to_string)) {
        writeln!(out)?;
        paragraph(out, width, &paint("  Note: ", palette::WARNING), &note)?;
    }
    Ok(())
}
