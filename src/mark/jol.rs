//! How JOL reads a word, for recognising its annotations.

use super::{MarkFormat, MarkWord};
use crate::vm::Bits;

impl MarkFormat {
    /// JOL takes 32 bits from where the hash was up to JDK 23, on every release.
    pub(crate) fn hash_as_jol_reads_it(&self, word: MarkWord) -> u32 {
        (word.0 >> if self.bits == Bits::B32 { 7 } else { 8 }) as u32
    }

    /// JOL shifts the thread down, where HotSpot masks it.
    pub(crate) fn thread_as_jol_reads_it(&self, word: MarkWord) -> u64 {
        self.thread_field().get(word.0)
    }
}
