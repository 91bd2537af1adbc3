//! Duplicates as a table. This is the only table that shows any of a heap's contents.

use std::io::{self, Write};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::heap::{Duplicates, Kind, Value};
use crate::report::figures::{class_name, share, width_of};
use crate::report::palette::{self, paint};
use crate::report::table::{Column, Table};
use crate::report::text::{counted, grouped, paragraph, printable};

const CUT: &str = "...";

pub(super) fn write(out: &mut dyn Write, duplicates: &Duplicates, heap: u64, width: usize) -> io::Result<()> {
    let columns =
        [Column::Word(""), Column::Number("values"), Column::Number("extra copies"), Column::Number("saving")];
    let mut kinds = Table::new(&columns);
    for subtotal in &duplicates.subtotals {
        let figures = [subtotal.groups, subtotal.redundant, subtotal.saving].map(grouped);
        kinds.row([kind_name(subtotal.kind).to_owned()].into_iter().chain(figures));
    }
    kinds.write(out, width)?;
    writeln!(out)?;
    if !duplicates.groups.is_empty() {
        groups(out, duplicates, width)?;
        writeln!(out)?;
    }
    let saving = duplicates.saving();
    let text = format!("sharing would save {}, {} of the heap", counted(saving, "byte"), share(saving, heap, 1));
    paragraph(out, width, &paint("Total: ", palette::TITLE), &text)?;
    let (shown, all) = (duplicates.groups.len() as u64, duplicates.subtotals.iter().map(|kind| kind.groups).sum());
    if shown < all {
        let text = format!("Showing {} of {}; --top 0 shows all.", grouped(shown), counted(all, "value"));
        writeln!(out, "{}", paint(text, palette::QUIET))?;
    }
    Ok(())
}

fn groups(out: &mut dyn Write, duplicates: &Duplicates, width: usize) -> io::Result<()> {
    let heads = ["copies", "saving", "class"].map(str::to_owned);
    let cells: Vec<_> = (duplicates.groups.iter())
        .map(|group| vec![grouped(group.copies), grouped(group.saving), class_name(&group.class, width / 3)])
        .collect();
    let room = width.saturating_sub(width_of(&heads, &cells) + 2).max(width / 3);
    let columns =
        [Column::Number(&heads[0]), Column::Number(&heads[1]), Column::Text(&heads[2]), Column::Text("value")];
    let mut table = Table::new(&columns);
    for (group, cells) in duplicates.groups.iter().zip(cells) {
        table.row(cells.into_iter().chain([fitted(&group.value, room)]));
    }
    table.write(out, width)
}

pub(super) const fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Strings => "strings",
        Kind::Arrays => "arrays",
        Kind::Boxes => "boxes",
    }
}

/// The value as the data formats give it: its start, its length, and whether there is more.
pub(super) fn parts(value: &Value) -> (String, Option<u32>, bool) {
    match value {
        Value::Text { start, length, is_cut } => (start.clone(), Some(*length), *is_cut),
        Value::Elements { start, length, is_cut } => (start.clone(), Some(*length), *is_cut),
        Value::Filled { element, length } => (format!("all {element}"), Some(*length), false),
        Value::Scalar(text) => (text.clone(), None, false),
    }
}

/// The value in at most `room` columns. One that is cut short says how long it is.
fn fitted(value: &Value, room: usize) -> String {
    let (start, length, is_cut, [open, close], unit) = match value {
        Value::Text { start, length, is_cut } => (start, length, is_cut, ['"', '"'], "char"),
        Value::Elements { start, length, is_cut } => (start, length, is_cut, ['[', ']'], "element"),
        Value::Filled { element, length } => {
            return format!("[{} x {}]", grouped((*length).into()), printable(element));
        }
        Value::Scalar(text) => return printable(text).into_owned(),
    };
    let start = printable(start);
    if !is_cut && start.width() + 2 <= room {
        return format!("{open}{start}{close}");
    }
    let tail = format!("{CUT}{close} ({})", counted((*length).into(), unit));
    let mut used = 1 + tail.len();
    let kept = start.chars().take_while(|c| {
        used += c.width().unwrap_or(0);
        used <= room
    });
    format!("{open}{}{tail}", kept.collect::<String>())
}
