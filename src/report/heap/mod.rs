//! Reports on a heap dump.

mod classes;
mod csv;
mod duplicates;
mod evidence;
mod json;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

pub use csv::csv;
pub use evidence::{notes, shortfall};
pub use json::json;

use super::palette::{self, paint};
use super::text::{counted, paragraph, printable};
use crate::heap::{Duplicates, Histogram, Inventory, Reach};
use crate::vm::Vm;

/// How many of the classes that a footprint starts from are named in its title.
const ROOTS_NAMED: usize = 3;

/// Everything that one run found.
pub struct HeapReport<'a> {
    pub inventory: &'a Inventory,
    pub projections: &'a [Vm],
    pub histogram: &'a Histogram,
    pub reach: Option<&'a Reach>,
    pub duplicates: Option<&'a Duplicates>,
}

pub fn table(out: &mut dyn Write, report: &HeapReport, width: usize) -> io::Result<()> {
    evidence::write(out, report.inventory, width)?;
    // The other reports stand in for the whole histogram, but duplicates have no projection.
    if report.reach.is_none() && (report.duplicates.is_none() || !report.projections.is_empty()) {
        writeln!(out)?;
        classes::write(out, report.histogram, report, width)?;
        if report.inventory.hides_fillers() && report.histogram.rows.iter().any(|row| row.name == "int[]") {
            paragraph(out, width, "", &paint("int[] includes any filler arrays of the collector.", palette::QUIET))?;
        }
    }
    if let Some(reach) = report.reach {
        title(out, width, &reach_title(reach))?;
        classes::write(out, &reach.histogram, report, width)?;
    }
    if let Some(duplicates) = report.duplicates {
        title(out, width, "Duplicates")?;
        duplicates::write(out, duplicates, report.histogram.total.bytes.total(), width)?;
    }
    if !report.inventory.shortfalls.is_empty() {
        writeln!(out, "\n{} these figures are not the whole heap.", paint("PARTIAL:", palette::BAD))?;
    }
    Ok(())
}

fn title(out: &mut dyn Write, width: usize, text: &str) -> io::Result<()> {
    writeln!(out)?;
    paragraph(out, width, "", &paint(printable(text), palette::TITLE))
}

fn reach_title(reach: &Reach) -> String {
    let classes = match reach.root_classes.len() {
        0 => return "No instances to start from".to_owned(),
        1..=ROOTS_NAMED => reach.root_classes.join(", "),
        count => counted(count as u64, "class"),
    };
    format!("Reached from {} of {classes}", counted(reach.roots, "instance"))
}
