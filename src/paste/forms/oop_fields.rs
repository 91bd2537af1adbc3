//! An object's `_mark` field, as a debugger prints it.
//!
//! ```text
//! instance of Oop for demo/Item @ 0x00000000fc05e050 (size = 16)      jhsdb's inspect
//! _mark: 93878436353
//! {_mark = {_value = 9}, _metadata = {_klass = 0x80084a10, ...}}      gdb, JDK 14 and later
//! {_mark = 0x7fa8c8014805, _metadata = {...}}                         gdb, before that
//! ```

use crate::paste::findings::{Findings, Footing, Sighting, Source};
use crate::paste::shape::Shape;
use crate::paste::text::{Cursor, Gap};

#[derive(Default)]
pub(super) struct OopFields {
    /// The address after jhsdb's last `@`, whether it was padded to 32 bits, and its line.
    object: Option<(u64, bool, u32)>,
}

impl OopFields {
    pub(super) fn read_address<'t>(&mut self, at: Cursor<'t>) -> Option<Cursor<'t>> {
        if at.gap.has(Gap::AT) && at.is_prefixed() && matches!(at.len(), 8 | 16) {
            self.object = at.hex().map(|address| (address, at.len() == 8, at.row));
        }
        None
    }

    pub(super) fn read_mark<'t>(&mut self, at: Cursor<'t>, found: &mut Findings) -> Option<Cursor<'t>> {
        let value = match &*at.text {
            "_mark" => field_value(at.next())?,
            // `$1 = (markOop) 0x5`
            "markOop" if at.gap.has(Gap::OPEN) && at.next().is_prefixed() => at.next(),
            _ => return None,
        };
        let word = if value.is_prefixed() { value.hex()? } else { value.decimal()? };
        // jhsdb prints a Java `long`.
        let word = if value.gap.has(Gap::MINUS) { word.wrapping_neg() } else { word };
        let object = self.object.take().filter(|&(.., row)| at.row <= row + 2);
        let shape = match object {
            Some((_, true, _)) if u32::try_from(word).is_ok() => Shape::Word32,
            Some(_) => Shape::Word64,
            None if value.is_prefixed() && value.len() == 16 => Shape::Word64,
            None => Shape::Number,
        };
        let source = Source::Dump { address: object.map(|(address, ..)| address), has_more: false };
        found.add(Footing::Firm, Sighting { source, ..Sighting::new(at.place, word, shape) });
        Some(value.next())
    }
}

/// The number that the field is given, where `at` follows its name.
fn field_value(at: Cursor) -> Option<Cursor> {
    // After `p obj->_mark`, gdb's `$1` comes first.
    let inner = if at.gap.has(Gap::DOLLAR) { at.next() } else { at };
    let value = match inner.after(&["_value"]) {
        Some(value) => value,
        // jhsdb's `{0} :392050833673` gives the field's offset first.
        None if at.is("0") && at.gap.has(Gap::BRACKET) => at.next(),
        None => at,
    };
    let is_assigned = value.gap.has(Gap::COLON | Gap::EQUALS) && !value.gap.has(Gap::DOLLAR | Gap::PROSE);
    let after = value.next();
    let is_a_size = !after.gap.has(Gap::LINE) && after.is_any(&["byte", "bytes", "bit", "bits"]);
    let is_counting = after.gap.has(Gap::PROSE) && value.is_any(&["4", "8", "32", "64"]);
    (is_assigned && value.is_number() && !is_a_size && !is_counting).then_some(value)
}
