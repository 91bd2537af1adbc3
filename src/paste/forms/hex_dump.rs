//! A file as `xxd`, `hexdump` and `od` print it.
//!
//! ```text
//! 00000000: 0548 01c8 a87f 0000 49c0 0020 0700 0000  .H......I.. ....    xxd: memory order
//! 0000000 4805 c801 7fa8 0000 c049 2000 0007 0000                        hexdump: little-endian values
//! 00000000  05 48 01 c8 a8 7f 00 00  49 c0 00 20 07 00 00 00  |.H...     hexdump -C
//! ```

use super::dump::{Dumps, Line, Subject};
use crate::paste::findings::Findings;
use crate::paste::text::{Cursor, Gap};

/// The most groups that are read from one line.
const MOST_GROUPS: usize = 32;
/// How far from its offset a line's text column is looked for.
const REACH: usize = 256;

#[derive(Default)]
pub(super) struct HexDump {
    dumps: Dumps,
}

impl HexDump {
    pub(super) fn read_command<'t>(&mut self, at: Cursor<'t>, found: &mut Findings) -> Option<Cursor<'t>> {
        if at.is_any(&["xxd", "hexdump", "od"]) {
            self.dumps.start(Subject::Unknown, found);
        }
        None
    }

    pub(super) fn read_line<'t>(&mut self, at: Cursor<'t>, found: &mut Findings) -> Option<Cursor<'t>> {
        let first = at.next();
        let is_xxd = first.gap.has(Gap::COLON);
        let digits = if is_xxd { 7..=16 } else { 6..=8 };
        if !at.is_bare_hex()
            || !digits.contains(&at.len())
            || !first.is_bare_hex()
            || !matches!(first.len(), 2 | 4 | 8 | 16)
        {
            return None;
        }
        // An offset starts its line or follows a space, unlike the fraction of a time stamp.
        if at.gap == Gap::DOT || !(is_xxd || first.gap.is_plain()) || first.gap.has(Gap::PROSE) {
            return None;
        }
        let is_group = |(index, group): &(usize, Cursor)| {
            // xxd sets its text column off by two spaces.
            let is_text = is_xxd && group.gap.has(Gap::WIDE) && !group.gap.has(Gap::LINE) && index * first.len() >= 16;
            let is_offset = group.next().gap.has(Gap::COLON) && group.len() > 4;
            let goes_on = group.gap.is_plain() && !is_text && !is_offset;
            group.is_bare_hex() && group.len() == first.len() && (*index == 0 || goes_on)
        };
        let groups: Vec<_> =
            first.onward(MOST_GROUPS).enumerate().take_while(is_group).map(|(_, group)| group).collect();
        let address = at.hex()?;
        let is_binary = first.len() == 8 && groups.iter().all(|group| group.is_binary());
        let is_short = groups.len() * first.len() < 8;
        if is_short || (is_binary && !is_xxd) || !address.is_multiple_of(if is_binary { 2 } else { 8 }) {
            return None;
        }

        let unit = first.len() / 2;
        let values = || groups.iter().map(|group| group.append_to(0, 4).to_le_bytes().into_iter().take(unit));
        let (little_endian, as_written): (Vec<u8>, Vec<u8>) =
            (values().flatten().collect(), values().flat_map(Iterator::rev).collect());
        let bytes = match (is_xxd, unit) {
            // `xxd -b`
            (true, 4) if is_binary && groups.len() != 4 => {
                groups.iter().map(|group| group.append_to(0, 1) as u8).collect()
            }
            (_, 1) | (true, 2) => as_written,
            // `xxd -g4` and `xxd -e` differ in nothing but their text column. Nor can xxd with its colon lost be told from hexdump.
            _ if is_xxd || at.len() == 8 => {
                match (shows(&as_written, at, found.text), shows(&little_endian, at, found.text)) {
                    (true, false) => as_written,
                    (false, true) => little_endian,
                    _ => Vec::new(),
                }
            }
            _ => little_endian,
        };
        self.dumps.push(Line { place: at.place, row: at.row, address, bytes, unit: 1 }, found);
        groups.last().map(|last| last.next())
    }

    pub(super) fn finish(mut self, found: &mut Findings) {
        self.dumps.finish(found);
    }
}

/// Whether the line at `at` has the text column that `bytes` give.
fn shows(bytes: &[u8], at: Cursor, text: &str) -> bool {
    let column: String =
        bytes.iter().map(|&byte| if (b' '..=b'~').contains(&byte) { char::from(byte) } else { '.' }).collect();
    let rest = &text[at.place.at as usize..];
    rest[..rest.floor_char_boundary(REACH)].lines().next().is_some_and(|line| line.contains(&column))
}
