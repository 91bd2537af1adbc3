//! What the words before a number say that it is.

use crate::paste::likelihood;
use crate::paste::text::{Cursor, Gap};

const OTHER_THINGS: &[&str] = &[
    "at", "address", "addr", "base", "pointer", "ptr", "oop", "location", "class", "klass", "_klass", "tid", "nid",
    "id", "threadid", "owner", "pc", "sp", "fp", "lr", "efl", "eflags", "err", "trapno", "csgsfs", "si_addr", "mask",
];
/// "Address", "pointer", "type" and "class".
const OTHER_THINGS_IN_CHINESE: &[&str] = &["地址", "指针", "类型", "类"];
/// These come before a mark ("new object: ...") as well as before an address.
const THINGS_WITH_ADDRESSES: &[&str] = &["object", "obj", "monitor", "thread", "biased"];
const HASHES: &[&str] = &["hash", "hashcode", "identityHashCode"];
/// What the label of a thin lock's word is likely to contain.
const LOCK_WORDS: &[&str] = &["lock", "sync", "thin", "light", "held", "inside", "锁", "同步"];
/// How much of a line is searched for those.
const REACH: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    Mark,
    /// It speaks of locking.
    Lock,
    Unknown,
    /// An address, a class, a register or a hash.
    Other,
}

impl Label {
    /// The label of the hex number `value` at `at`.
    pub(super) fn of_hex(at: Cursor, value: u64, text: &str) -> Self {
        let word = word_before(at).filter(|_| !at.gap.has(Gap::AT));
        let is_called_mark = word.is_some_and(|word| {
            word.is_any(&["mark", "markword", "mark_word"])
                || word.previous().after(&["mark", "word"]).is_some()
                || (word.is("header") && at.len() == 16)
        });
        // As in a thread dump's `locked <0x...>` and a crash report's `0x... is an oop`.
        let is_set_as_address = at.gap.has(Gap::AT)
            || (at.gap.has(Gap::BRACKET) && at.label().is_some())
            || (at.next().is("is") && at.ahead(2).is_any(&["a", "an", "at", "pointing", "null"]))
            || at.next().is("points")
            || (word.is_some_and(|word| word.is_any(THINGS_WITH_ADDRESSES)) && !likelihood::is_no_address(value));
        if is_called_mark {
            Self::Mark
        } else if is_set_as_address || names_another_thing(at, value, text) {
            Self::Other
        } else if at.len() == 16 && LOCK_WORDS.iter().any(|word| line_before(at, text).to_lowercase().contains(word)) {
            Self::Lock
        } else {
            Self::Unknown
        }
    }
}

/// Whether the word before `at` says that `value` is an address, a class, a register or a hash.
pub(super) fn names_another_thing(at: Cursor, value: u64, text: &str) -> bool {
    if at.gap.has(Gap::PROSE) {
        let line = line_before(at, text).trim_end_matches(|c: char| !c.is_alphanumeric());
        return OTHER_THINGS_IN_CHINESE.iter().any(|word| line.ends_with(word));
    }
    word_before(at).is_some_and(|word| {
        word.is_any(OTHER_THINGS)
            || (word.is("word") && word.previous().is_any(&["class", "klass"]))
            || (word.len() <= 3 && is_register(&word.text))
            || (word.is_any(HASHES) && i32::try_from(value).is_ok())
    })
}

fn word_before(at: Cursor) -> Option<Cursor> {
    // A label that ends in a colon reaches over the line's end.
    at.label().or(at.gap.has(Gap::COLON).then(|| at.previous())).filter(|_| !at.gap.has(Gap::PROSE))
}

fn line_before<'a>(at: Cursor, text: &'a str) -> &'a str {
    let end = at.place.at as usize;
    text[text.ceil_char_boundary(end.saturating_sub(REACH))..end].rsplit('\n').next().unwrap_or_default()
}

fn is_register(name: &str) -> bool {
    match name.to_ascii_lowercase().as_bytes() {
        [b'r' | b'e', b'a'..=b'd', b'x'] | [b'r' | b'e', b's' | b'd' | b'b' | b'i', b'i' | b'p'] => true,
        [b'r' | b'x', digits @ ..] => !digits.is_empty() && digits.iter().all(u8::is_ascii_digit),
        _ => false,
    }
}
