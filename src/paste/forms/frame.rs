//! What stands around JOL's rows: the title, the column heads and the footer.

use crate::paste::findings::Findings;
use crate::paste::sighting::Title;
use crate::paste::text::{Cursor, Gap};

pub(super) const OPENERS: &[&str] = &["object", "instance", "offset", "off"];

const LONGEST_NAME: usize = 1024;

pub(super) fn read<'t>(at: Cursor<'t>, found: &mut Findings) -> Option<Cursor<'t>> {
    let end = if let Some(end) = at.after(&["object", "internals"]) {
        let (text, frame) = (found.text, &mut found.frame);
        let title = title(at.previous(), text);
        frame.title =
            title.map(|title| frame.last_title.filter(|last| last.name(text) == title.name(text)).unwrap_or(title));
        frame.last_title = frame.title;
        end
    } else if let Some(end) = at.after(&["instance", "size"]) {
        found.frame.title = None;
        end
    } else {
        at.after(&["offset", "size"]).or_else(|| at.after(&["off", "sz"]))?
    };
    found.frame.serial += 1;
    Some(end)
}

/// The class name that ends with the token `last`.
fn title(last: Cursor, text: &str) -> Option<Title> {
    let end = last.place.at as usize + last.len();
    if last.is_end() || text.get(last.place.at as usize..end) != Some(last.text) {
        return None;
    }
    let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.' | b'[' | b'/');
    let length = text.as_bytes()[..end].iter().rev().take(LONGEST_NAME).take_while(in_name).count();
    let name = text[end - length..end].trim_start_matches(['/', '.']);
    let is_closed = name.starts_with('[') && text[end..].starts_with(';');
    let is_object_array = name.starts_with("[L") || text[end..].starts_with("[]");
    Some(Title { start: (end - name.len()) as u32, end: end as u32 + u32::from(is_closed), is_object_array })
}

/// The OFFSET and SIZE columns of the row whose description or value starts at `at`.
pub(super) fn offset_and_size(at: Cursor) -> Option<(u8, u8)> {
    let (size, offset) = (at.previous(), at.previous().previous());
    // Where lines were joined without a space, the first offset sticks to the column heads.
    let offset = if offset.is("VALUE0") { 0 } else { offset.decimal().filter(|_| offset.len() <= 2)? };
    let size = size.decimal().filter(|_| size.gap.is_plain() && !at.gap.has(Gap::COLON | Gap::EQUALS))?;
    (matches!(size, 4 | 8 | 12 | 16) && offset <= 20 && offset % 4 == 0).then_some((offset as u8, size as u8))
}

/// Where a row's value starts, after any few words that someone has put before it.
pub(super) fn value_start(after_description: Cursor) -> Cursor {
    let is_start = |at: &Cursor| at.is_number() || at.gap.has(Gap::LINE) || after_not_available(*at).is_some();
    after_description.onward(4).find(is_start).unwrap_or(after_description)
}

/// The position after `N/A`, if that stands at `at`.
pub(super) fn after_not_available(at: Cursor) -> Option<Cursor> {
    at.after(&["N", "A"]).filter(|_| at.next().gap.has(Gap::SLASH))
}
