//! What a mark word says.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The state that a word's low bits name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LockState {
    /// Not locked, and not open to a bias.
    Unlocked,
    /// Open to a bias, but with no thread yet.
    Biasable,
    /// Reserved for one thread, which may or may not hold it.
    Biased,
    /// Held, with no monitor.
    Thin,
    /// Has a monitor, which may or may not be held.
    Inflated,
    /// In use by the collector.
    Marked,
}

impl LockState {
    /// Every state, in the order of an object's life.
    pub const ALL: [Self; 6] = [Self::Unlocked, Self::Biasable, Self::Biased, Self::Thin, Self::Inflated, Self::Marked];

    /// The name used in JSON and on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Unlocked => "unlocked",
            Self::Biasable => "biasable",
            Self::Biased => "biased",
            Self::Thin => "thin",
            Self::Inflated => "inflated",
            Self::Marked => "marked",
        }
    }

    /// The low bits that a word in this state ends with, as they are usually taught.
    pub const fn low_bits(self) -> &'static str {
        match self {
            Self::Unlocked => "001",
            Self::Biasable | Self::Biased => "101",
            Self::Thin => "00",
            Self::Inflated => "10",
            Self::Marked => "11",
        }
    }
}

impl fmt::Display for LockState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The fields of a mark word. One that the word does not hold is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Header {
    /// The lock state.
    pub state: LockState,
    /// The young collections survived, up to 15.
    pub age: Option<u8>,
    /// The identity hash; also `None` while none has been asked for.
    pub hash: Option<u32>,
    /// The bias epoch.
    pub epoch: Option<u8>,
    /// The address of the biased `JavaThread`, which jstack prints as `tid`.
    pub thread: Option<u64>,
    /// The address of the lock record, the monitor or the object's new copy.
    pub pointer: Option<u64>,
    /// The narrow class pointer of a compact header.
    pub class_id: Option<u32>,
    /// Whether it is an instance of a value class, which has no identity and is never locked.
    pub value_object: bool,
    /// Whether it is an array that holds values in place of references to them.
    pub flat_array: bool,
    /// Whether it is an array that cannot hold `null`.
    pub null_free_array: bool,
}

impl Header {
    /// A header in `state` with no other field.
    pub const fn new(state: LockState) -> Self {
        Self {
            state,
            age: None,
            hash: None,
            epoch: None,
            thread: None,
            pointer: None,
            class_id: None,
            value_object: false,
            flat_array: false,
            null_free_array: false,
        }
    }

    /// One of its three kind bits, unless the collector has put the object's own word away.
    pub(crate) fn own_bit(&self, bit: bool) -> Option<bool> {
        (self.state != LockState::Marked).then_some(bit)
    }

    /// Whether it has one of the bits that only an array of values has.
    pub(crate) const fn is_value_array(&self) -> bool {
        self.flat_array || self.null_free_array
    }

    /// Whether it says that the object is a value, and also something that no value is.
    pub(super) fn is_impossible_value(&self) -> bool {
        self.value_object && (self.is_value_array() || self.state != LockState::Unlocked)
    }
}
