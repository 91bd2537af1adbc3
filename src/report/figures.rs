//! Shares, differences and names, as tables write them.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::report::palette::{self, paint};
use crate::report::text::{counted, grouped, printable};

/// `part` as a percentage of `whole`.
pub fn share(part: u64, whole: u64, decimals: usize) -> String {
    format!("{:.decimals$}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// `152.96 MiB`; `None` for less than 1 KiB.
pub fn in_binary_units(bytes: u64) -> Option<String> {
    let power = bytes.checked_ilog(1024).filter(|&power| power > 0)?;
    let unit = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power as usize - 1];
    Some(format!("{:.2} {unit}", bytes as f64 / 1024_u64.pow(power) as f64))
}

/// `-1,024`, `+16` or `0`.
pub fn change(from: u64, to: u64) -> String {
    signed(from, to, grouped(from.abs_diff(to)))
}

/// `-12.5%`, `+3.0%` or `0`.
pub fn relative_change(from: u64, to: u64) -> String {
    signed(from, to, share(from.abs_diff(to), from, 1))
}

fn signed(from: u64, to: u64, amount: String) -> String {
    match to.cmp(&from) {
        std::cmp::Ordering::Less => paint(format!("-{amount}"), palette::GOOD),
        std::cmp::Ordering::Equal => paint("0", palette::QUIET),
        std::cmp::Ordering::Greater => paint(format!("+{amount}"), palette::WARNING),
    }
}

/// A class name, with as many of its packages cut to a letter as it takes to fit `room`.
pub fn class_name(name: &str, room: usize) -> String {
    let name = printable(name);
    let mut excess = name.width().saturating_sub(room);
    let Some((packages, simple)) = name.rsplit_once('.') else { return name.into_owned() };
    let mut short = String::new();
    for package in packages.split('.') {
        let kept = if excess > 0 { &package[..package.ceil_char_boundary(1)] } else { package };
        excess = excess.saturating_sub(package.width().saturating_sub(kept.width()));
        short.extend([kept, "."]);
    }
    short + simple
}

/// Says so if a list has only the first `shown` of `all`.
pub fn showing(out: &mut dyn Write, shown: usize, all: usize, noun: &str) -> io::Result<()> {
    if shown >= all {
        return Ok(());
    }
    let text = format!("Showing {} of {}; --top 0 shows all.", grouped(shown as u64), counted(all as u64, noun));
    writeln!(out, "{}", paint(text, palette::QUIET))
}

/// The columns that a table's numbers take, with the space before each.
pub fn width_of(heads: &[String], rows: &[Vec<String>]) -> usize {
    let widest = |at: usize| {
        let cells = rows.iter().map(|row| &row[at]).chain([&heads[at]]);
        cells.map(|cell| textwrap::core::display_width(cell)).max().unwrap_or(0)
    };
    (0..heads.len()).map(|at| widest(at) + 2).sum()
}

#[cfg(test)]
mod tests {
    use super::class_name;

    #[test]
    fn shortens_packages_only_as_far_as_needed() {
        let name = "java.util.concurrent.Phaser";
        assert_eq!(class_name(name, 27), name);
        assert_eq!(class_name(name, 24), "j.util.concurrent.Phaser");
        assert_eq!(class_name(name, 5), "j.u.c.Phaser");
        assert_eq!(class_name("é..\u{1b}.A", 1), "é..\\.A");
    }
}
