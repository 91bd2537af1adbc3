//! The raw word, and the changes that a lock makes to it.

use super::MarkFormat;
use super::format::{AGE, BIAS_PATTERN, CLASS_ID, INFLATED, LOCK, THIN, THIRD_BIT, UNLOCKED};

/// The first machine word of an object, as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MarkWord(pub u64);

impl MarkWord {
    /// Reads a word of up to eight bytes in memory order.
    pub fn from_le_bytes(bytes: &[u8]) -> Option<Self> {
        let mut word = [0; 8];
        word.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(Self(u64::from_le_bytes(word)))
    }
}

/// Tests and changes that are the same on every VM.
impl MarkWord {
    /// Unlocked, with no hash and age 0.
    pub(crate) const NEUTRAL: Self = Self(UNLOCKED);
    /// Biased to nobody, in epoch 0.
    pub(crate) const BIASABLE: Self = Self(BIAS_PATTERN);
    /// Stands in the word while a stack lock is inflated.
    pub(crate) const INFLATING: Self = Self(0);

    const LOW_BITS: u64 = LOCK.mask() | THIRD_BIT.mask();

    /// A stack lock.
    #[inline]
    pub(crate) const fn pointing_to_record(address: u64) -> Self {
        Self(address | THIN)
    }

    #[inline]
    pub(crate) const fn pointing_to_monitor(address: u64) -> Self {
        Self(address | INFLATED)
    }

    /// The address of the lock record or the monitor.
    #[inline]
    pub(crate) const fn pointer(self) -> u64 {
        self.0 & !LOCK.mask()
    }

    /// Biased, to a thread or to nobody.
    #[inline]
    pub(crate) const fn has_bias(self) -> bool {
        self.0 & Self::LOW_BITS == BIAS_PATTERN
    }

    /// Unlocked and without a bias.
    #[inline]
    pub(crate) const fn is_unlocked(self) -> bool {
        self.0 & Self::LOW_BITS == UNLOCKED
    }

    #[inline]
    pub(crate) const fn is_thin(self) -> bool {
        LOCK.get(self.0) == THIN
    }

    #[inline]
    pub(crate) const fn is_inflated(self) -> bool {
        LOCK.get(self.0) == INFLATED
    }

    /// The same contents, unlocked.
    #[inline]
    pub(crate) const fn unlocked(self) -> Self {
        Self(LOCK.set(self.0, UNLOCKED))
    }

    /// The same contents, under a lightweight lock.
    #[inline]
    pub(crate) const fn thin(self) -> Self {
        Self(LOCK.set(self.0, THIN))
    }

    /// The same contents, with a monitor in the table.
    pub(crate) const fn inflated(self) -> Self {
        Self(LOCK.set(self.0, INFLATED))
    }

    /// This word, which is biased to nobody, biased to the thread at `address`.
    #[inline]
    pub(crate) const fn biased_to(self, address: u64) -> Self {
        Self(self.0 | address)
    }

    #[inline]
    pub(crate) const fn with_age_of(self, other: Self) -> Self {
        Self(self.0 & !AGE.mask() | other.0 & AGE.mask())
    }

    /// One collection older, or `None` at the greatest age.
    pub(crate) const fn older(self) -> Option<Self> {
        let age = AGE.get(self.0);
        if age == AGE.max() { None } else { Some(Self(AGE.set(self.0, age + 1))) }
    }
}

/// Those that depend on the VM.
impl MarkFormat {
    /// The word of a new object that cannot be biased. Only a compact header holds `class_id`.
    pub(crate) const fn neutral(&self, class_id: u64) -> MarkWord {
        MarkWord(CLASS_ID.set(UNLOCKED, if self.compact { class_id } else { 0 }))
    }

    /// The address in a biased word; `None` if it is biased to nobody.
    pub(crate) fn biased_thread(&self, word: MarkWord) -> Option<u64> {
        Some(word.0 & self.thread_field().mask()).filter(|&address| address != 0)
    }

    pub(crate) const fn epoch(&self, word: MarkWord) -> u8 {
        self.epoch_field().get(word.0) as u8
    }

    /// Epochs wrap around.
    pub(crate) const fn with_epoch(&self, word: MarkWord, epoch: u8) -> MarkWord {
        MarkWord(self.epoch_field().set(word.0, epoch as u64))
    }

    #[inline]
    pub(crate) fn hash(&self, word: MarkWord) -> Option<u32> {
        Some(self.hash.get(word.0) as u32).filter(|&hash| hash != 0)
    }

    /// Keeps as many of the low bits of `random` as fit.
    pub(crate) const fn with_hash(&self, word: MarkWord, random: u64) -> MarkWord {
        MarkWord(self.hash.set(word.0, random))
    }
}
