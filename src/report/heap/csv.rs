//! A heap report as CSV: one table, each row of which names the VM and says if it is partial.

use std::io::{self, Write};

use super::HeapReport;
use super::duplicates::{kind_name, parts};
use crate::heap::{Amount, Group, Row};
use crate::report::data::{self, Hex, csv_text};

/// Writes the duplicates if there are any, else the footprint, else the histogram.
pub fn csv(out: impl Write, report: &HeapReport) -> io::Result<()> {
    let context = [report.inventory.vm.to_string(), (!report.inventory.shortfalls.is_empty()).to_string()];
    if let Some(duplicates) = report.duplicates {
        let heads = ["kind", "class", "copies", "saving", "value", "length", "cut", "vm", "partial"];
        return data::csv(out, &heads, duplicates.groups.iter().map(|group| [&repeat(group), &context[..]].concat()));
    }
    let projected: Vec<_> = report.projections.iter().map(|vm| format!("bytes on {vm}")).collect();
    let mut heads = vec!["class", "instances", "bytes", "header", "data", "padding"];
    heads.extend(projected.iter().map(String::as_str).chain(["loader", "vm", "partial"]));
    let histogram = report.reach.map_or(report.histogram, |reach| &reach.histogram);
    data::csv(out, &heads, histogram.rows.iter().map(|row| [&class(row, report), &context[..]].concat()))
}

fn class(row: &Row, report: &HeapReport) -> Vec<String> {
    let Amount { instances, bytes, projected } = &row.amount;
    let figures = [*instances, bytes.total(), bytes.header, bytes.data, bytes.padding].into_iter();
    let mut cells = vec![csv_text(&row.name)];
    cells.extend(figures.chain(projected.iter().map(|bytes| bytes.total())).map(|figure| figure.to_string()));
    cells.push(row.loader.map(|id| Hex::word(id, report.inventory.evidence.vm.bits).to_string()).unwrap_or_default());
    cells
}

fn repeat(group: &Group) -> Vec<String> {
    let (value, length, is_cut) = parts(&group.value);
    vec![
        kind_name(group.kind).to_owned(),
        csv_text(&group.class),
        group.copies.to_string(),
        group.saving.to_string(),
        csv_text(&value),
        length.map(|length| length.to_string()).unwrap_or_default(),
        is_cut.to_string(),
    ]
}
