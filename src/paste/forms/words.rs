//! A mark as one hex number, alone or after a label: `0x00007fda19000805`.
//!
//! Addresses look the same, and an aligned one even decodes, as a thin lock. So a number counts
//! only if it is called a mark, if the text holds nothing else, or if its low bits are no address's.

use super::label::Label;
use crate::paste::extent::Extent;
use crate::paste::findings::{Findings, Footing, Sighting, Source};
use crate::paste::likelihood;
use crate::paste::problem::Cause;
use crate::paste::text::{Cursor, Gap, Place};

const MOST_GROUPS: usize = 16;

#[derive(Default)]
pub(super) struct Words {
    seen: Vec<Word>,
}

struct Word {
    sighting: Sighting,
    digits: usize,
    is_prefixed: bool,
    label: Label,
    /// Whether another number stands straight before it: on its line, or on the line above.
    beside: bool,
    below: bool,
}

impl Word {
    fn add(&self, found: &mut Findings) {
        // Zeros in front mean padding to a word's width, so any other width has lost digits.
        let is_padded = self.digits > 8 && self.sighting.word >> (4 * (self.digits - 2)) == 0;
        let sighting =
            if is_padded && self.digits < 16 { Err(Cause::HexDigits(self.digits)) } else { Ok(self.sighting) };
        found.add_or_refuse(Footing::Loose, self.sighting.place, sighting);
    }
}

impl Words {
    pub(super) fn read<'t>(&mut self, at: Cursor<'t>, found: &mut Findings) -> Option<Cursor<'t>> {
        // Without `0x`, digits alone may be decimal.
        let is_hex =
            at.is_prefixed() || (at.len() == 16 && at.text.starts_with('0')) || (at.len() > 8 && !at.is_decimal());
        if !is_hex || (found.has_firm() && (at.len() < 16 || found.left_out.is_some())) {
            return None;
        }
        if let Some(end) = self.read_groups(at, found) {
            return Some(end);
        }
        let after = found.text.get(at.place.at as usize + at.len() + if at.is_prefixed() { 2 } else { 0 }..);
        let is_elided = after.is_some_and(|after| after.starts_with("..") || after.starts_with('…'));
        let value = at.hex().filter(|_| at.len() == 16 || !is_elided)?;
        let sighting = match at.len() {
            16 if at.is_prefixed() => Sighting::new(at.place, value, Extent::Word64),
            16 => in_either_order(at.place, value, found),
            _ => Sighting::new(at.place, value, Extent::Number),
        };
        let label = Label::of_hex(at, value, found.text);
        if found.has_firm() {
            if label != Label::Other {
                found.add(Footing::Loose, sighting);
            }
        } else {
            let follows = at.previous().is_number() && at.previous().len() > 2 && at.gap.is_plain();
            let (beside, below) = (follows && at.row == at.previous().row, follows && at.row == at.previous().row + 1);
            self.seen.push(Word { sighting, digits: at.len(), is_prefixed: at.is_prefixed(), label, beside, below });
        }
        Some(at.next())
    }

    /// One word in groups of digits, as in `0x0000 0075 828a 0f01`, or two halves side by side.
    fn read_groups<'t>(&mut self, at: Cursor<'t>, found: &mut Findings) -> Option<Cursor<'t>> {
        if !at.is_prefixed() || at.len() > 8 || found.has_firm() || (found.expects_32_bits && at.len() == 8) {
            return None;
        }
        // A number before a colon is the address of a dump's line.
        let is_group = |next: &Cursor| {
            !next.next().gap.has(Gap::COLON)
                && next.is_number()
                && next.len() == at.len()
                && next.gap.is_plain_in_line()
        };
        let groups: Vec<Cursor> = at.next().onward(MOST_GROUPS).take_while(is_group).collect();
        let (last, digits) = (*groups.last()?, at.len() * (1 + groups.len()));
        let value = groups.iter().fold(at.append_to(0, 4), |value, group| group.append_to(value, 4));
        let label = Label::of_hex(at, value, found.text);
        if digits == 16 && groups.iter().all(|group| !group.is_prefixed()) {
            let sighting = Sighting::new(at.place, value, Extent::Word64);
            self.seen.push(Word { sighting, digits, is_prefixed: true, label, beside: false, below: false });
        } else if label == Label::Mark || at.label().is_none() {
            found.refuse(
                Footing::Loose,
                at.place,
                if at.len() == 8 { Cause::Halves } else { Cause::HexDigits(digits) },
            );
        }
        Some(last.next())
    }

    pub(super) fn finish(mut self, is_all_numbers: bool, found: &mut Findings) {
        if is_all_numbers && self.seen.iter().all(|word| word.label != Label::Other) {
            return self.finish_list(found);
        }
        let any_called_mark = self.seen.iter().any(|word| word.label == Label::Mark);
        self.seen.retain(|word| match word.label {
            Label::Mark => true,
            Label::Other => false,
            Label::Lock | Label::Unknown => word.digits == 16 && word.is_prefixed && !word.beside,
        });
        // Among many addresses, a few numbers look like marks by chance.
        let marks = self.seen.iter().filter(|word| likelihood::is_no_address(word.sighting.word)).count();
        let locks = self.seen.iter().filter(|word| word.label == Label::Lock).count();
        if !any_called_mark && (marks == 0 || 2 * (marks + locks) < self.seen.len()) {
            return;
        }
        for word in self.seen {
            let Word { sighting, label, .. } = word;
            let is_no_address = likelihood::is_no_address(sighting.word);
            match label {
                Label::Mark => word.add(found),
                _ if any_called_mark && is_no_address => found.leave_out(sighting.place.line),
                _ if any_called_mark => {}
                _ if is_no_address || label == Label::Lock => found.add(Footing::Loose, sighting),
                _ => found.refuse(Footing::Loose, sighting.place, Cause::MarkOrAddress(sighting.word)),
            }
        }
    }

    /// The text is nothing but hex numbers.
    fn finish_list(self, found: &mut Findings) {
        for (index, word) in self.seen.iter().enumerate() {
            let Sighting { place, word: value, .. } = word.sighting;
            let next = self.seen.get(index + 1);
            if (word.beside || word.below)
                && word.digits == 8
                && self.seen[..index].last().is_some_and(|it| it.digits == 16)
            {
                // The class row of JOL's VALUE column.
                found.leave_out(place.line);
            } else if word.digits == 8
                && !found.expects_32_bits
                && next.is_some_and(|next| next.digits == 8 && next.below)
            {
                return found.refuse(Footing::Loose, place, Cause::Halves);
            } else if word.beside && !likelihood::is_unmistakable(value) {
                found.refuse(Footing::Loose, place, Cause::MarkOrClass);
            } else if next.is_some_and(|next| next.beside) && !likelihood::is_no_address(value) {
                found.refuse(Footing::Loose, place, Cause::MarkOrAddress(value));
            } else {
                word.add(found);
            }
        }
    }
}

/// Eight bytes of digits are most significant first, unless only memory order makes a mark of them.
pub(super) fn in_either_order(place: Place, value: u64, found: &Findings) -> Sighting {
    if !found.expects_compact && !likelihood::is_classic(value) && likelihood::is_classic(value.swap_bytes()) {
        Sighting { source: Source::Reversed, ..Sighting::new(place, value.swap_bytes(), Extent::Word64) }
    } else {
        Sighting::new(place, value, Extent::Word64)
    }
}
