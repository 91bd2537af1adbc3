//! What stands around JOL's rows: the title, the column heads and the footer.

use crate::paste::findings::{Findings, Title};
use crate::paste::text::{Cursor, Gap};

pub(super) fn read<'t>(at: Cursor<'t>, found: &mut Findings) -> Option<Cursor<'t>> {
    let end = if let Some(end) = at.after(&["object", "internals"]) {
        let name = at.previous();
        let stands_as_read = found.text[name.place.at as usize..].starts_with(&*name.text);
        found.frame.title = (stands_as_read && !name.is_end()).then(|| Title(name.place.at + name.len() as u32));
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

/// The OFFSET and SIZE columns of the row whose description or value starts at `at`.
pub(super) fn offset_and_size(at: Cursor) -> Option<(u8, u8)> {
    let (size, offset) = (at.previous(), at.previous().previous());
    // Where lines were joined without a space, the first offset sticks to the column heads.
    let offset = if offset.is("VALUE0") { 0 } else { offset.decimal().filter(|_| offset.len() <= 2)? };
    let size = size.decimal().filter(|_| size.gap.is_plain() && !at.gap.has(Gap::COLON | Gap::EQUALS))?;
    (matches!(size, 4 | 8 | 12 | 16) && offset <= 20 && offset % 4 == 0).then_some((offset as u8, size as u8))
}

/// The position after `N/A`, if that stands at `at`.
pub(super) fn after_not_available(at: Cursor) -> Option<Cursor> {
    at.after(&["N", "A"]).filter(|_| at.next().gap.has(Gap::SLASH))
}
