//! One word, bit by bit, with each field labelled.

use std::io::{self, Write};

use foldhash::HashMap;
use owo_colors::Style;

use super::paragraphs::Paragraphs;
use super::wording::{meaning, state_style};
use crate::mark::{Header, LockState, MarkFormat, MarkWord, Part, Segment};
use crate::report::data::Hex;
use crate::report::palette::{self, paint};
use crate::report::text::printable;
use crate::vm::Bits;

/// The letter under each of a part's bits, its name and its colour.
pub const fn look(part: Part) -> (char, &'static str, Style) {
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
pub fn memory_bytes(word: MarkWord, bits: Bits) -> String {
    let digit = |nibble: u8| char::from_digit(nibble.into(), 16).unwrap_or_default();
    let bytes = word.0.to_le_bytes().into_iter().take(bits.bytes() as usize);
    bytes.flat_map(|byte| [' ', digit(byte >> 4), digit(byte & 15)]).skip(1).collect()
}

/// One character for each bit, most significant first, in groups of eight and in its part's colour.
pub(super) fn bit_row(segments: &[Segment], symbol: impl Fn(&Segment, u32) -> char) -> String {
    let runs = segments.iter().map(|segment| {
        let mut run = String::with_capacity(2 * segment.width as usize);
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
pub fn bit_range(segment: &Segment) -> String {
    match segment.width {
        1 => segment.shift.to_string(),
        width => format!("{}-{}", segment.shift + width - 1, segment.shift),
    }
}

/// Writes the word's bytes in both orders, its bits with their labels, its fields, and what it
/// means. Every line is indented by two columns, and only a long thread name makes one wider than 73 and `width`.
pub fn write_diagram(
    out: &mut dyn Write,
    width: usize,
    word: MarkWord,
    header: &Header,
    format: &MarkFormat,
    thread_name: Option<&str>,
) -> io::Result<()> {
    Diagrams::new(width).write(out, word, header, format, thread_name)
}

/// What the diagrams of one format and state have in common.
struct Template {
    segments: Vec<Segment>,
    /// The row of letters, and the heads of the table of fields.
    middle: String,
    /// Each field with its row up to the value.
    rows: Vec<(Segment, String)>,
}

impl Template {
    fn new(format: &MarkFormat, state: LockState) -> Self {
        let segments = format.segments(state);
        let fields = || segments.iter().filter(|segment| segment.part != Part::Unused);
        let name = |segment: &Segment| format!("{} {}", look(segment.part).0, look(segment.part).1);
        let names = fields().map(|segment| name(segment).len()).max().unwrap_or_default();
        let ranges = fields().map(|segment| bit_range(segment).len()).fold("bits".len(), usize::max);
        let heads = paint(format_args!("{:names$}  {:>ranges$}  value", "field", "bits"), palette::QUIET);
        let row = |it: &Segment| {
            format!("  {}  {:>ranges$}  ", paint(format_args!("{:names$}", name(it)), look(it.part).2), bit_range(it))
        };
        Self {
            middle: format!("  {}\n\n  {heads}\n", bit_row(&segments, |segment, _| look(segment.part).0)),
            rows: fields().map(|segment| (*segment, row(segment))).collect(),
            segments,
        }
    }
}

/// Draws many words, and keeps what they share.
pub(super) struct Diagrams {
    pub text: Paragraphs,
    templates: HashMap<(MarkFormat, LockState), Template>,
}

impl Diagrams {
    pub fn new(width: usize) -> Self {
        Self { text: Paragraphs::new(width), templates: HashMap::default() }
    }

    /// Writes what [`write_diagram`] writes.
    pub fn write(
        &mut self,
        out: &mut dyn Write,
        word: MarkWord,
        header: &Header,
        format: &MarkFormat,
        thread_name: Option<&str>,
    ) -> io::Result<()> {
        let template =
            self.templates.entry((*format, header.state)).or_insert_with(|| Template::new(format, header.state));
        let memory = memory_bytes(word, format.bits());
        writeln!(out, "  {} {memory}{}", paint("In memory:", palette::QUIET), paint(". Big-endian:", palette::QUIET))?;
        // Each byte ends above its last bit.
        let big_endian: String = memory.rsplit(' ').flat_map(|byte| ["       ", byte]).collect();
        let bits = bit_row(&template.segments, |_, bit| if word.0 >> bit & 1 == 1 { '1' } else { '0' });
        write!(out, " {big_endian}\n  {bits}\n{}", template.middle)?;
        for (segment, row) in &template.rows {
            let value = value(segment, word, header, format.bits(), thread_name);
            match segment.part {
                Part::Lock => writeln!(out, "{row}{}", paint(value, state_style(header.state)))?,
                _ => writeln!(out, "{row}{value}")?,
            }
        }
        writeln!(out)?;
        self.text.write(out, "  ", &meaning(header, thread_name))
    }
}

/// What one field holds, in words.
pub fn value(segment: &Segment, word: MarkWord, header: &Header, bits: Bits, thread_name: Option<&str>) -> String {
    let address = |address: Option<u64>| address.map_or("none".to_owned(), |at| Hex::word(at, bits).to_string());
    let raw = segment.of(word);
    match (segment.part, header.hash, thread_name) {
        (Part::Hash, Some(hash), _) => format!("{} ({hash})", Hex::int(hash)),
        (Part::Hash, None, _) => "none".to_owned(),
        (Part::Thread, _, Some(name)) => format!("{} \"{}\"", address(header.thread), printable(name)),
        (Part::Thread, _, None) => address(header.thread),
        (Part::LockRecord | Part::Monitor | Part::Collector, ..) => address(header.pointer),
        (Part::ClassId, ..) => format!("{raw} ({raw:#x})"),
        (Part::Lock, ..) => format!("{raw:02b}, {}", header.state),
        _ => raw.to_string(),
    }
}
