//! A mark as one hex number, alone or after a label: `0x00007fda19000805`.
//!
//! Addresses look the same, and an aligned one even decodes, as a thin lock. So a number counts
//! only if it is called a mark, if the text holds nothing else, or if its low bits are no address's.

use crate::paste::findings::{Findings, Footing, Sighting, Source};
use crate::paste::likelihood;
use crate::paste::problem::Cause;
use crate::paste::shape::Shape;
use crate::paste::text::{Cursor, Gap, Place};

const OTHER_LABELS: &[&str] = &[
    "at", "address", "addr", "base", "pointer", "ptr", "oop", "location", "class", "klass", "_klass", "tid", "nid",
    "id", "threadid", "owner", "biased", "pc", "sp", "fp", "lr", "efl", "eflags", "err", "trapno", "csgsfs", "si_addr",
];
const HASH_LABELS: &[&str] = &["hash", "hashcode", "identityHashCode"];
/// What the label of a thin lock's word is likely to contain.
const LOCK_WORDS: &[&str] = &["lock", "sync", "thin", "light", "held", "inside", "锁", "同步"];
/// How much of a line is searched for those.
const REACH: usize = 80;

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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    Mark,
    Lock,
    Unknown,
    Other,
}

impl Words {
    pub(super) fn read<'t>(&mut self, at: Cursor<'t>, found: &mut Findings) -> Option<Cursor<'t>> {
        // Without `0x`, digits alone may be decimal.
        let is_hex =
            at.is_prefixed() || (at.len() == 16 && at.text.starts_with('0')) || (at.len() > 8 && !at.is_decimal());
        let value = at.hex().filter(|_| is_hex)?;
        let sighting = match at.len() {
            16 if at.is_prefixed() => Sighting::new(at.place, value, Shape::Word64),
            16 => in_either_order(at.place, value, found),
            _ => Sighting::new(at.place, value, Shape::Number),
        };
        let label = label(at, value, found.text);
        if found.has_firm() {
            if at.len() == 16 && label != Label::Other {
                found.add(Footing::Loose, sighting);
            }
        } else {
            let follows = at.previous().is_number() && at.previous().len() > 2 && at.gap.is_plain();
            let (beside, below) = (follows && at.row == at.previous().row, follows && at.row == at.previous().row + 1);
            self.seen.push(Word { sighting, digits: at.len(), is_prefixed: at.is_prefixed(), label, beside, below });
        }
        Some(at.next())
    }

    /// `tokens` is the number of tokens in the whole text.
    pub(super) fn finish(mut self, tokens: usize, found: &mut Findings) {
        if self.seen.len() == tokens && self.seen.iter().all(|word| word.label != Label::Other) {
            return self.finish_list(found);
        }
        let any_called_mark = self.seen.iter().any(|word| word.label == Label::Mark);
        self.seen.retain(|word| match word.label {
            Label::Mark => true,
            Label::Other => false,
            Label::Lock | Label::Unknown => word.digits == 16 && word.is_prefixed && !word.beside,
        });
        if !any_called_mark && !self.seen.iter().any(|word| likelihood::is_no_address(word.sighting.word)) {
            return;
        }
        for Word { sighting, label, .. } in self.seen {
            let is_no_address = likelihood::is_no_address(sighting.word);
            match label {
                Label::Mark => found.add(Footing::Loose, sighting),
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
            if (word.beside || word.below) && word.digits == 8 && self.seen[index - 1].digits == 16 {
                // The class row of JOL's VALUE column.
                found.leave_out(place.line);
            } else if word.beside && !likelihood::is_unmistakable(value) {
                found.refuse(Footing::Loose, place, Cause::MarkOrClass);
            } else if next.is_some_and(|next| next.beside) && !likelihood::is_no_address(value) {
                found.refuse(Footing::Loose, place, Cause::MarkOrAddress(value));
            } else {
                found.add(Footing::Loose, word.sighting);
            }
        }
    }
}

fn label(at: Cursor, value: u64, text: &str) -> Label {
    let is_called_mark = |label: Cursor| {
        label.is_any(&["mark", "markword", "mark_word"]) || (label.is("word") && label.previous().is("mark"))
    };
    if at.label().is_some_and(is_called_mark) && !at.gap.has(Gap::AT | Gap::PROSE) {
        return Label::Mark;
    }
    if is_labelled_otherwise(at, value) || at.gap.has(Gap::AT) || (at.gap.has(Gap::BRACKET) && at.label().is_some()) {
        return Label::Other;
    }
    let end = at.place.at as usize;
    let line = text[text.ceil_char_boundary(end.saturating_sub(REACH))..end].rsplit('\n').next().unwrap_or_default();
    if line.trim_end_matches([':', '：', ' ']).ends_with("地址") {
        Label::Other
    } else if at.len() == 16 && LOCK_WORDS.iter().any(|word| line.to_ascii_lowercase().contains(word)) {
        Label::Lock
    } else {
        Label::Unknown
    }
}

/// Whether the word before `at` says that `value` is an address, a class, a register or a hash.
pub(super) fn is_labelled_otherwise(at: Cursor, value: u64) -> bool {
    let is_register = |name: &str| match name.to_ascii_lowercase().as_bytes() {
        [b'r' | b'e', b'a'..=b'd', b'x'] | [b'r' | b'e', b's' | b'd' | b'b' | b'i', b'i' | b'p'] => true,
        [b'r' | b'x', digits @ ..] => (1..=2).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit),
        _ => false,
    };
    at.label().filter(|_| !at.gap.has(Gap::PROSE)).is_some_and(|label| {
        let label = if label.is_any(&["word", "pointer"]) && label.previous().is_any(&["class", "klass"]) {
            label.previous()
        } else {
            label
        };
        // "biased" also names a state; JOL's shifted thread after it follows a parenthesis.
        let is_state = label.is("biased") && !label.gap.has(Gap::OPEN);
        (label.is_any(OTHER_LABELS) && !is_state)
            || (label.len() <= 3 && is_register(&label.text))
            || (label.is_any(HASH_LABELS) && value <= i32::MAX as u64)
    })
}

/// Eight bytes of digits that are most significant first by custom, unless only memory order makes a mark of them.
pub(super) fn in_either_order(place: Place, value: u64, found: &Findings) -> Sighting {
    if !found.expects_compact && !likelihood::is_classic(value) && likelihood::is_classic(value.swap_bytes()) {
        Sighting { source: Source::Reversed, ..Sighting::new(place, value.swap_bytes(), Shape::Word64) }
    } else {
        Sighting::new(place, value, Shape::Word64)
    }
}
