//! What the form of a header says of its VM, before any bit is read.

use super::likelihood;
use crate::vm::{Bits, Vm};

/// The three ways to lay a header out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A 32-bit mark and a class pointer.
    Narrow,
    /// A 64-bit mark and a class word.
    Classic,
    /// A 64-bit mark that holds the class.
    Compact,
}

impl Kind {
    pub const ALL: &[Self] = &[Self::Narrow, Self::Classic, Self::Compact];
    const WIDE: &[Self] = &[Self::Classic, Self::Compact];

    pub fn of(vm: &Vm) -> Self {
        match vm.bits {
            Bits::B32 => Self::Narrow,
            Bits::B64 if vm.compact_headers => Self::Compact,
            Bits::B64 => Self::Classic,
        }
    }
}

/// How much of a header the input shows, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    /// Four bytes: a 32-bit mark, or half of a 64-bit one.
    Half,
    /// A value that is stated to be a whole 32-bit mark.
    Word32,
    /// A whole 64-bit mark.
    Word64,
    /// The same, with JOL's class row after it.
    Word64AndClass,
    /// The same, which JOL calls `(Lilliput)`.
    Lilliput,
    /// A value that is not padded to a word's width.
    Number,
    /// JOL's byte rows, with nothing to show that the header is longer than 8 bytes.
    ShortHeader,
    /// JOL's byte rows for a header of 12 bytes or more.
    LongHeader,
    /// Rows that are a long header, unless they are an array's or have been cut short.
    LikelyLongHeader,
    /// Eight bytes or more of memory.
    Memory,
    /// The same, but they look like a mark written big-endian.
    BackwardBytes,
}

impl Extent {
    /// The kinds of header that this can be.
    pub fn allowed(self, word: u64) -> &'static [Kind] {
        match self {
            Self::Half | Self::Word32 => &[Kind::Narrow],
            Self::Lilliput => &[Kind::Compact],
            // JOL before 0.17 prints a class row under compact headers too.
            Self::Word64AndClass if !likelihood::has_class_id(word) => &[Kind::Classic],
            Self::Word64 | Self::Word64AndClass => Kind::WIDE,
            Self::LongHeader => &[Kind::Classic],
            _ => Kind::ALL,
        }
    }

    /// The kinds that it is taken for while nothing else settles the kind.
    pub fn assumed(self, word: u64) -> &'static [Kind] {
        match self {
            Self::Half => &[],
            Self::LikelyLongHeader | Self::BackwardBytes => &[Kind::Classic],
            // Almost any bytes are some 32-bit header, so that is offered only beside another reading.
            Self::Memory if !likelihood::has_high_class_id(word) => Kind::WIDE,
            Self::Number if !likelihood::is_hashed(word) => Kind::WIDE,
            _ => self.allowed(word),
        }
    }

    /// Whether the sighting is memory, so that on a 32-bit VM its upper half is the class pointer.
    pub fn is_memory(self) -> bool {
        !matches!(self, Self::Half | Self::Word32 | Self::Word64 | Self::Word64AndClass | Self::Lilliput | Self::Number)
    }

    /// The extent as a fact about the VM.
    pub fn fact(self, word: u64) -> &'static str {
        match self {
            Self::Half | Self::Word32 => "the mark has 4 bytes",
            Self::Word64AndClass if !likelihood::has_class_id(word) => "an 8-byte mark has a class row after it",
            Self::Word64 | Self::Word64AndClass => "the mark has 8 bytes",
            Self::Lilliput => "JOL calls the mark Lilliput",
            Self::LongHeader | Self::LikelyLongHeader => "the rows make a header of more than 8 bytes",
            Self::Number | Self::ShortHeader | Self::Memory | Self::BackwardBytes => {
                "the mark is taken to have 8 bytes"
            }
        }
    }
}
