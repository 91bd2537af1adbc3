//! A hash that the program printed itself, which shows where the word keeps it.
//!
//! ```text
//! hashcode:66133adc        identityHashCode=0x58a9760d        hashCode = 2016447921
//! ```

use crate::paste::findings::Findings;
use crate::paste::text::Cursor;

pub(super) const OPENERS: &[&str] = &["hashcode", "identityHashCode"];

/// A few settle the VM as well as a million do.
const MOST: usize = 4096;

pub(super) fn read(at: Cursor, found: &mut Findings) {
    if at.is_any(OPENERS) && found.hashes.len() < MOST {
        let value = at.next();
        for hash in [value.hex(), value.decimal()].into_iter().flatten().filter_map(|hash| u32::try_from(hash).ok()) {
            found.hashes.entry(hash).or_insert(value.place.line);
        }
    }
}
