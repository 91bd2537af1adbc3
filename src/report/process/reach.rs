//! What an object reaches: by class, and by address.

use std::io::{self, Write};

use super::wording::address;
use crate::objects::Follow;
use crate::process::{Amount, HeaderCounts, Reach};
use crate::report::figures::{class_name, share, showing, width_of};
use crate::report::palette::{self, paint};
use crate::report::table::{Column, Table};
use crate::report::text::{counted, grouped, paragraph, printable, short};

pub(super) const CHANGED: &str =
    "The program changed these objects during the walk. Each was reached at some moment, but not all at one.";
/// Longer class names do not widen their column.
const CLASS_ROOM: usize = 28;

/// `1,024 bytes in 40 objects of 3 classes`.
pub(super) fn extent(reach: &Reach) -> String {
    let Amount { instances, bytes } = reach.total;
    let classes = counted(reach.classes.len() as u64, "class");
    format!("{} in {} of {classes}", counted(bytes.size, "byte"), counted(instances, "object"))
}

/// `in 3 runs over 4,096 bytes, of which they fill 25.0%`.
pub(super) fn spread(reach: &Reach) -> String {
    let (runs, span) = (counted(reach.runs() as u64, "run"), counted(reach.span(), "byte"));
    format!("They lie in {runs} within {span}, and fill {} of that.", share(reach.total.bytes.size, reach.span(), 1))
}

pub fn write_reach_title(out: &mut dyn Write, width: usize, reach: &Reach) -> io::Result<()> {
    let kinds = if reach.follow == Follow::Weak { "strong, soft and weak" } else { "strong" };
    writeln!(out, "\n{}", paint(printable(&reach.start.to_string()), palette::TITLE))?;
    paragraph(out, width, "  ", &format!("reaches {} through {kinds} references", extent(reach)))?;
    if reach.has_changed { paragraph(out, width, "  ", &paint(CHANGED, palette::WARNING)) } else { Ok(()) }
}

pub fn write_footprint(out: &mut dyn Write, width: usize, reach: &Reach, top: usize) -> io::Result<()> {
    let figures = |Amount { instances, bytes }: Amount| {
        let parts = [(bytes.header, palette::HEADER), (bytes.data, palette::PRIMITIVE), (bytes.padding, palette::GAP)];
        let whole = [grouped(instances), grouped(bytes.size), share(bytes.size, reach.total.bytes.size, 1)];
        whole.into_iter().chain(parts.map(|(part, style)| paint(grouped(part), style))).collect::<Vec<_>>()
    };
    let heads = ["instances", "bytes", "share", "header", "data", "padding"];
    let total = figures(reach.total);
    let room = width.saturating_sub(width_of(&heads.map(str::to_owned), std::slice::from_ref(&total)) + 2);
    let mut table = Table::new(&[heads.map(Column::Number).as_slice(), &[Column::Text("class")]].concat());
    for class in reach.classes.iter().take(top) {
        table.row(figures(class.amount).into_iter().chain([class_name(class.name(), room)]));
    }
    table.row(total.into_iter().chain([paint("(total)", palette::TITLE)]));
    writeln!(out)?;
    table.write(out, width)?;
    showing(out, top, reach.classes.len(), "class")?;
    writeln!(out)?;
    write_headers(out, width, &reach.headers)
}

fn write_headers(out: &mut dyn Write, width: usize, counts: &HeaderCounts) -> io::Result<()> {
    let always = [(counts.hashed, "hashed"), (counts.locked, "locked"), (counts.inflated, "inflated")];
    let rare = [(counts.biased, "biased toward a thread"), (counts.unknown, "changing too fast to read")];
    let states = always.into_iter().chain(rare.into_iter().filter(|(count, _)| *count > 0));
    let states: Vec<String> = states.map(|(count, state)| format!("{} {state}", grouped(count))).collect();
    let ages = counts.ages.iter().enumerate().filter(|(_, count)| **count > 0);
    let ages: Vec<String> = ages.map(|(age, &count)| format!("{} of age {age}", grouped(count))).collect();
    paragraph(out, width, &paint("Headers  ", palette::QUIET), &states.join(", "))?;
    paragraph(out, width, &paint("Ages     ", palette::QUIET), &ages.join(", "))
}

/// There can be millions of rows, so each is written as it is made. A path is never cut, and
/// leaves out the name of the start.
pub fn write_externals(out: &mut dyn Write, width: usize, reach: &Reach, top: usize) -> io::Result<()> {
    let objects = &reach.objects[..top.min(reach.objects.len())];
    let classes: Vec<String> = reach.classes.iter().map(|class| short(class.name())).collect();
    let class_room = classes.iter().map(|class| class.chars().count()).max().unwrap_or(0).clamp(5, CLASS_ROOM);
    let size_room = grouped(objects.iter().map(|object| object.size.max(object.gap)).max().unwrap_or(0)).len().max(4);
    let row = |address: &dyn std::fmt::Display, size: &str, class: &str, path: &str| {
        format!("  {address:<18}  {size:>size_room$}  {class:<class_room$}  {path}")
    };
    writeln!(out, "\n{}", paint(row(&"address", "size", "class", "path"), palette::QUIET))?;
    let start = reach.start.to_string();
    for object in objects {
        if object.gap > 0 {
            writeln!(out, "{}", paint(row(&"", &grouped(object.gap), "(gap)", "").trim_end(), palette::GAP))?;
        }
        let name = reach.name_of(object).to_string();
        let path = match name.strip_prefix(&start) {
            Some("") => "(the start)",
            rest => rest.filter(|rest| rest.starts_with(['.', '['])).unwrap_or(&name),
        };
        let (size, class) = (grouped(object.size), &classes[object.class]);
        writeln!(out, "{}", row(&address(object.address), &size, class, &printable(path)))?;
    }
    showing(out, top, reach.objects.len(), "object")?;
    writeln!(out)?;
    paragraph(out, width, "", &format!("{} A gap has other objects, or is free.", spread(reach)))
}
