//! An object's `_mark` field, as a debugger prints it.
//!
//! ```text
//! instance of Oop for demo/Item @ 0x00000000fc05e050 (size = 16)      jhsdb's inspect
//! _mark: 93878436353
//! {_mark = {_value = 9}, _metadata = {_klass = 0x80084a10, ...}}      gdb, JDK 14 and later
//! {_mark = 0x7fa8c8014805, _metadata = {...}}                         gdb, before that
//! ```

use super::label::is_a_size;
use crate::paste::extent::Extent;
use crate::paste::findings::{Findings, Footing};
use crate::paste::sighting::{Sighting, Source};
use crate::paste::text::{Cursor, Gap};

pub(super) const OPENERS: &[&str] = &["_mark", "markOop"];

/// How many tokens back gdb's command is looked for.
const COMMAND_REACH: usize = 12;

#[derive(Default)]
pub(super) struct OopFields {
    /// The address after jhsdb's last `@`, whether it was padded to 32 bits, and its line.
    object: Option<(u64, bool, u32)>,
}

impl OopFields {
    pub(super) fn read_address(&mut self, at: Cursor) {
        if at.gap.has(Gap::AT) && at.is_prefixed() && matches!(at.len(), 8 | 16) {
            self.object = at.hex().map(|address| (address, at.len() == 8, at.row));
        }
    }

    pub(super) fn read_mark<'t>(&mut self, at: Cursor<'t>, found: &mut Findings) -> Option<Cursor<'t>> {
        let value = match at.text {
            "_mark" => field_value(at.next(), found.text)?,
            // `$1 = (markOop) 0x5`
            "markOop" if at.next().gap.has(Gap::CLOSE) && at.next().is_prefixed() => at.next(),
            _ => return None,
        };
        let radix = if value.is_prefixed() { 16 } else { printed_radix(at) };
        let word = u64::from_str_radix(value.text, radix).ok()?;
        // jhsdb prints a Java `long`.
        let word = if value.gap.has(Gap::MINUS) { word.wrapping_neg() } else { word };
        let object = self.object.take().filter(|&(.., row)| at.row <= row + 2);
        let extent = match object {
            Some((_, true, _)) if u32::try_from(word).is_ok() => Extent::Word32,
            Some(_) => Extent::Word64,
            None if value.is_prefixed() && value.len() == 16 => Extent::Word64,
            None => Extent::Number,
        };
        let source = Source::Dump { address: object.map(|(address, ..)| address), has_more: false };
        found.add(Footing::Firm, Sighting { source, ..Sighting::new(at.place, word, extent) });
        Some(value.next())
    }
}

/// The radix of gdb's digits: what a `p/t` or `p/o` shortly before `at` asked for, or else 10.
fn printed_radix(at: Cursor) -> u32 {
    let mut earlier = std::iter::successors(Some(at.previous()), |at| Some(at.previous())).take(COMMAND_REACH);
    match earlier.find(|at| at.is_any(&["p", "print"])).map(Cursor::next).filter(|it| it.gap.has(Gap::SLASH)) {
        Some(format) if format.is("t") => 2,
        Some(format) if format.is("o") => 8,
        _ => 10,
    }
}

/// The number that the field is given, where `at` follows its name.
fn field_value<'t>(at: Cursor<'t>, text: &str) -> Option<Cursor<'t>> {
    // After `p obj->_mark`, gdb's `$1` comes first.
    let inner = if at.gap.has(Gap::DOLLAR) { at.next() } else { at };
    let value = match inner.after(&["_value"]) {
        Some(value) => value,
        // jhsdb's `{0} :392050833673` gives the field's offset first.
        None if at.is("0") && at.gap.has(Gap::BRACKET) => at.next(),
        // `sizeof(obj->_mark)` is no mark.
        None if at.gap.has(Gap::CLOSE) => at,
        None => inner,
    };
    let is_assigned = value.gap.has(Gap::COLON | Gap::EQUALS) && !value.gap.has(Gap::DOLLAR | Gap::PROSE);
    (is_assigned && value.is_number() && !is_a_size(value, text)).then_some(value)
}
