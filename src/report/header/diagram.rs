//! One word, bit by bit, with each field labelled.

use std::io::{self, Write};

use owo_colors::Style;

use super::wording::{meaning, state_style};
use crate::mark::{Header, MarkFormat, MarkWord, Part, Segment};
use crate::report::data::Hex;
use crate::report::palette::{self, paint};
use crate::report::table::{Column, Table};
use crate::report::text::{paragraph, printable};
use crate::vm::Bits;

/// The letter under each of a part's bits, its name and its colour.
pub(super) const fn look(part: Part) -> (char, &'static str, Style) {
    match part {
        Part::ClassId => ('c', "class id", palette::HEADER),
        Part::Hash => ('h', "hash", Style::new().cyan()),
        Part::FlatArray => ('A', "flat array", Style::new().bright_magenta()),
        Part::NullFreeArray => ('N', "null-free array", Style::new().bright_magenta()),
        Part::ValueObject => ('V', "value object", Style::new().bright_magenta()),
        Part::Thread => ('t', "thread", Style::new().bright_blue()),
        Part::Epoch => ('e', "epoch", Style::new().magenta()),
        Part::Age => ('a', "age", Style::new().green()),
        Part::BiasFlag => ('b', "biased", Style::new().yellow()),
        Part::SelfForwarded => ('f', "self-forwarded", Style::new().yellow()),
        Part::LockRecord => ('p', "lock record", Style::new().bright_blue()),
        Part::Monitor => ('p', "monitor", Style::new().bright_blue()),
        Part::Collector => ('p', "forwarding", Style::new().bright_blue()),
        Part::Lock => ('l', "lock", Style::new().red()),
        Part::Unused => ('.', "unused", palette::QUIET),
    }
}

/// The bytes of `word` in memory order: `05 08 00 19 da 7f 00 00`.
pub(super) fn memory_bytes(word: MarkWord, bits: Bits) -> String {
    let bytes = word.0.to_le_bytes().into_iter().take(bits.bytes() as usize);
    bytes.map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

/// One character for each bit, most significant first, in groups of eight and in its part's colour.
pub(super) fn bit_row(segments: &[Segment], symbol: impl Fn(&Segment, u32) -> char) -> String {
    let runs = segments.iter().map(|segment| {
        let mut run = String::new();
        for bit in (segment.shift..segment.shift + segment.width).rev() {
            run.push(symbol(segment, bit));
            if bit % 8 == 0 && bit > 0 {
                run.push(' ');
            }
        }
        paint(run, look(segment.part).2)
    });
    runs.collect()
}

/// `63-10`, or `2` for a single bit.
pub(super) fn bit_range(segment: &Segment) -> String {
    match segment.width {
        1 => segment.shift.to_string(),
        width => format!("{}-{}", segment.shift + width - 1, segment.shift),
    }
}

/// Writes the word's bytes in both orders, its bits with their labels, its fields, and what it
/// means. Every line is indented by two columns, and none is wider than 73 or `width`.
pub fn write_diagram(
    out: &mut dyn Write,
    width: usize,
    word: MarkWord,
    header: &Header,
    format: &MarkFormat,
    thread_name: Option<&str>,
) -> io::Result<()> {
    let bits = format.bits();
    let segments = format.segments(header.state);
    let memory = memory_bytes(word, bits);
    writeln!(out, "  {} {memory}{}", paint("In memory:", palette::QUIET), paint(". Big-endian:", palette::QUIET))?;
    let big_endian: Vec<_> = memory.rsplit(' ').map(|byte| format!("{byte:>8}")).collect();
    writeln!(out, "  {}", big_endian.join(" "))?;
    writeln!(out, "  {}", bit_row(&segments, |_, bit| if word.0 >> bit & 1 == 1 { '1' } else { '0' }))?;
    writeln!(out, "  {}\n", bit_row(&segments, |segment, _| look(segment.part).0))?;

    let mut table = Table::new(&[Column::Word("field"), Column::Number("bits"), Column::Text("value")]);
    for segment in segments.iter().filter(|segment| segment.part != Part::Unused) {
        let (letter, name, style) = look(segment.part);
        let value = value(segment, word, header, bits, thread_name);
        table.row([paint(format_args!("{letter} {name}"), style), bit_range(segment), value]);
    }
    table.write(out, width)?;
    writeln!(out)?;
    paragraph(out, width, "  ", &meaning(header, thread_name))
}

fn value(segment: &Segment, word: MarkWord, header: &Header, bits: Bits, thread_name: Option<&str>) -> String {
    let address = |address: Option<u64>| address.map_or("none".to_owned(), |at| Hex::word(at, bits).to_string());
    let raw = segment.of(word);
    match (segment.part, header.hash, thread_name) {
        (Part::Hash, Some(hash), _) => format!("{} ({hash})", Hex::int(hash)),
        (Part::Hash, None, _) => "none".to_owned(),
        (Part::Thread, _, Some(name)) => format!("{} \"{}\"", address(header.thread), printable(name)),
        (Part::Thread, _, None) => address(header.thread),
        (Part::LockRecord | Part::Monitor | Part::Collector, ..) => address(header.pointer),
        (Part::ClassId, ..) => format!("{raw} ({raw:#x})"),
        (Part::Lock, ..) => format!("{raw:02b}, {}", paint(header.state, state_style(header.state))),
        _ => raw.to_string(),
    }
}
