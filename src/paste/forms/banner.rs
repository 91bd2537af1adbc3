//! Lines that describe the VM: JOL's banner, our own, `java -version`, and an IDE's command line.

use crate::paste::findings::{Banner, Findings};
use crate::paste::text::{Cursor, Gap};
use crate::vm::{Bits, Release, Vm};

pub(super) const OPENERS: &[&str] = &["running", "VM", "Lilliput", "java", "openjdk", "bin", "offsets"];

/// How far the raw text is searched from a keyword.
const REACH: usize = 400;
/// References and the eight primitives.
const ARRAY_TYPES: usize = 9;

pub(super) fn read<'t>(at: Cursor<'t>, found: &mut Findings) -> Option<Cursor<'t>> {
    // JOL's "Array base offsets: 16, 16, ..." would pass for bytes.
    if at.is("offsets") && at.previous().is("base") {
        let offsets = at.next().onward(ARRAY_TYPES).take_while(|it| it.is_decimal() && it.row == at.row);
        return Some(at.ahead(1 + offsets.count()));
    }
    if let Some(banner) = banner(at, found.text) {
        found.fresh_starts.push(at.place);
        if found.banners.last().is_none_or(|(_, last)| *last != banner) {
            found.banners.push((at.place, banner));
        }
    } else {
        let release = release(at, found.text).filter(|release| !release.is_newer_than_known())?;
        if found.releases.iter().all(|(known, _)| *known != release) {
            found.releases.push((release, at.place.line));
        }
    }
    Some(at.next())
}

fn banner(at: Cursor, text: &str) -> Option<Banner> {
    let bits = |at: Cursor, after: &[&str]| at.next().after(after).and_then(|_| at.text.parse::<Bits>().ok());
    if let Some(size) = at.after(&["running"]) {
        bits(size, &["bit", "HotSpot"]).map(Banner::Bits)
    } else if let Some(size) = at.after(&["VM", "mode"]) {
        bits(size, &["bits"]).map(Banner::Bits)
    } else if let Some(name) = at.after(&["VM", "modelled", "JDK"]) {
        let line = name.place.onward(text, REACH).lines().next()?;
        let in_name = |word: &&str| word.starts_with(['-']) || word.parse::<u8>().is_ok();
        line.split_whitespace().take_while(in_name).collect::<Vec<_>>().join(" ").parse::<Vm>().ok().map(Banner::Vm)
    } else {
        at.after(&["Lilliput", "VM", "detected"]).map(|_| Banner::Compact)
    }
}

/// Prose that mentions a release proves nothing, so only what a tool printed counts.
fn release(at: Cursor, text: &str) -> Option<Release> {
    let version = if at.is_any(&["java", "openjdk"]) && at.next().is("version") {
        let quoted = Some(at.ahead(2)).filter(|version| version.gap.has(Gap::OTHER))?;
        quoted.place.onward(text, REACH)
    } else if at.is("bin") && at.next().is("java") && !at.next().gap.has(Gap::SPACE) {
        let path = at.place.before(text, REACH).rsplit(char::is_whitespace).next()?;
        let folders = path.rsplit(['/', '\\']);
        folders.filter_map(|folder| folder.split_once("jdk")).map(|(_, rest)| rest.trim_start_matches('-')).next()?
    } else {
        return None;
    };
    Release::from_version(version.split(|c: char| !c.is_ascii_digit() && c != '.').next()?)
}
