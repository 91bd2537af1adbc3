//! Release differences in how the JDK's collections and strings hold their contents.

use super::Release;

impl Release {
    /// Up to JDK 8 an `ArrayDeque`'s array has a power of two for its length, and doubles.
    pub(crate) const fn deque_doubles(self) -> bool {
        self.number() < 9
    }

    /// One slot of an `ArrayDeque` is always empty. From JDK 12 a new one has 17, so as to hold 16.
    pub(crate) const fn default_deque_slots(self) -> u64 {
        if self.number() < 12 { 16 } else { 17 }
    }

    /// Up to JDK 10 `new ConcurrentHashMap(n)` makes room for half as many again as `n`, and later a third.
    pub(crate) const fn concurrent_map_reserves_half(self) -> bool {
        self.number() < 11
    }

    /// JEP 254: text is kept in a `byte[]`, where before it was a `char[]`.
    pub(crate) const fn keeps_text_in_bytes(self) -> bool {
        self.number() >= 9
    }

    /// From JDK 9 a string that is made from no characters takes the array of the literal `""`.
    pub(crate) const fn empty_strings_share_an_array(self) -> bool {
        self.number() >= 9
    }
}
