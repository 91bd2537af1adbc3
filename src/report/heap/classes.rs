//! The histogram as a table, with its projections.

use std::collections::HashMap;
use std::io::{self, Write};

use crate::heap::{Amount, Bytes, Histogram, Row};
use crate::report::figures::{change, class_name, relative_change, share, showing, width_of};
use crate::report::palette::{self, paint};
use crate::report::table::{Column, Table};
use crate::report::text::{counted, grouped, paragraph};
use crate::vm::Vm;

/// Figures give way to shorter ones before class names get fewer columns than this.
const NAME_ROOM: usize = 36;

/// Whether figures beside the bytes are bytes too, or percentages, which are narrower.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Exact,
    Brief,
}

pub(in crate::report) fn write(
    out: &mut dyn Write,
    histogram: &Histogram,
    vm: &Vm,
    projections: &[Vm],
    width: usize,
) -> io::Result<()> {
    if !projections.is_empty() {
        totals_by_vm(out, &histogram.total, vm, projections, width)?;
        writeln!(out)?;
    }
    if !histogram.rows.is_empty() {
        rows(out, histogram, width)?;
        writeln!(out)?;
    }
    if histogram.matched_classes < histogram.classes {
        summary(out, width, "Matched: ", &histogram.matched, histogram.matched_classes)?;
    }
    summary(out, width, "Total: ", &histogram.total, histogram.classes)?;
    showing(out, histogram.rows.len(), histogram.matched_classes, "class")
}

/// This also says which VM each label stands for.
pub(in crate::report) fn totals_by_vm(
    out: &mut dyn Write,
    total: &Amount,
    vm: &Vm,
    projections: &[Vm],
    width: usize,
) -> io::Result<()> {
    let columns = [Column::Word(""), Column::Number("bytes"), Column::Number("change"), Column::Number("")];
    let mut table = Table::new(&[columns.as_slice(), &[Column::Text("VM")]].concat());
    let own = total.bytes.total();
    table.row(["dump".to_owned(), grouped(own), String::new(), String::new(), vm.to_string()]);
    for (at, (vm, bytes)) in projections.iter().zip(&total.projected).enumerate() {
        let bytes = bytes.total();
        table.row([label(at), grouped(bytes), change(own, bytes), relative_change(own, bytes), vm.to_string()]);
    }
    table.write(out, width)
}

pub(in crate::report) fn label(projection: usize) -> String {
    format!("vm {}", projection + 1)
}

fn rows(out: &mut dyn Write, histogram: &Histogram, width: usize) -> io::Result<()> {
    let figures_in = |detail| {
        let whole = histogram.total.bytes.total();
        let cells: Vec<_> = histogram.rows.iter().map(|row| figures(&row.amount, whole, detail)).collect();
        let heads = heads(histogram.total.projected.len(), detail);
        (width.saturating_sub(width_of(&heads, &cells) + 2), heads, cells)
    };
    let exact = figures_in(Detail::Exact);
    let (room, heads, cells) = if exact.0 >= NAME_ROOM { exact } else { figures_in(Detail::Brief) };

    let columns: Vec<_> = heads.iter().map(|head| Column::Number(head)).chain([Column::Text("class")]).collect();
    let mut table = Table::new(&columns);
    for (name, cells) in names(&histogram.rows, room).zip(cells) {
        table.row(cells.into_iter().chain([name]));
    }
    table.write(out, width)
}

/// The name of each row in about `room` columns, with its loader where another row has that name too.
pub(in crate::report) fn names(rows: &[Row], room: usize) -> impl Iterator<Item = String> {
    let mut namesakes = HashMap::<&str, u32>::new();
    rows.iter().for_each(|row| *namesakes.entry(&row.name).or_default() += 1);
    rows.iter().map(move |row| {
        let loader = row.loader.filter(|_| namesakes[row.name.as_str()] > 1).map(|id| format!(" (loader {id:#x})"));
        class_name(&row.name, room) + &loader.unwrap_or_default()
    })
}

fn heads(projections: usize, detail: Detail) -> Vec<String> {
    let own: &[&str] = match (projections, detail) {
        (0, Detail::Exact) => &["instances", "bytes", "share", "header", "data", "padding"],
        (0, Detail::Brief) => &["instances", "bytes", "header", "data", "padding"],
        _ => &["instances", "bytes"],
    };
    let projected = (0..projections).flat_map(|at| [Some(label(at)), (detail == Detail::Exact).then(String::new)]);
    own.iter().map(|&head| head.to_owned()).chain(projected.flatten()).collect()
}

fn figures(Amount { instances, bytes, projected }: &Amount, whole: u64, detail: Detail) -> Vec<String> {
    let own = bytes.total();
    let mut cells = vec![grouped(*instances), grouped(own)];
    if projected.is_empty() {
        cells.extend((detail == Detail::Exact).then(|| share(own, whole, 1)));
        let parts = [(bytes.header, palette::HEADER), (bytes.data, palette::PRIMITIVE), (bytes.padding, palette::GAP)];
        cells.extend(parts.map(|(part, style)| match detail {
            Detail::Exact => paint(grouped(part), style),
            Detail::Brief => paint(share(part, own, 0), style),
        }));
    }
    for other in projected.iter().map(|bytes| bytes.total()) {
        cells.extend((detail == Detail::Exact).then(|| grouped(other)));
        cells.push(relative_change(own, other));
    }
    cells
}

fn summary(out: &mut dyn Write, width: usize, lead: &str, amount: &Amount, classes: usize) -> io::Result<()> {
    let Bytes { header, data, padding } = amount.bytes;
    let whole = amount.bytes.total();
    let part = |name, bytes| format!("{name} {} ({})", grouped(bytes), share(bytes, whole, 0));
    let text = format!(
        "{} in {} of {}\n{}, {}, {}",
        counted(whole, "byte"),
        counted(amount.instances, "object"),
        counted(classes as u64, "class"),
        part("header", header),
        part("data", data),
        part("padding", padding),
    );
    paragraph(out, width, &paint(lead, palette::TITLE), &text)
}
