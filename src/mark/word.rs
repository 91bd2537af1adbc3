//! The raw word, and the changes that a lock makes to it.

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
