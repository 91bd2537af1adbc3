//! Text as a `String`'s array holds it.

/// How the bytes of a `String`'s array stand for characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Coder {
    Latin1,
    Utf16LittleEndian,
    Utf16BigEndian,
}

impl Coder {
    /// From a `String`'s `coder` field. JDK 8 has none, and its `char[]` is always UTF-16.
    pub(crate) const fn of(coder_field: Option<u64>, big_endian: bool) -> Self {
        match coder_field {
            Some(0) => Self::Latin1,
            _ if big_endian => Self::Utf16BigEndian,
            _ => Self::Utf16LittleEndian,
        }
    }

    /// The bytes that one Java `char` takes.
    pub(crate) const fn width(self) -> usize {
        if matches!(self, Self::Latin1) { 1 } else { 2 }
    }

    /// The characters in `bytes`. Half of a surrogate pair becomes U+FFFD.
    pub(crate) fn decode(self, bytes: &[u8]) -> impl Iterator<Item = char> {
        let units = bytes.chunks_exact(self.width()).map(move |unit| match self {
            Self::Latin1 => u16::from(unit[0]),
            Self::Utf16LittleEndian => u16::from_le_bytes([unit[0], unit[1]]),
            Self::Utf16BigEndian => u16::from_be_bytes([unit[0], unit[1]]),
        });
        char::decode_utf16(units).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER))
    }
}

#[cfg(test)]
mod tests {
    use super::Coder;

    #[test]
    fn the_same_bytes_read_differently_under_each_coder() {
        let read = |coder, big_endian| Coder::of(coder, big_endian).decode(b"\x2d\x4e").collect::<String>();
        assert_eq!([read(Some(0), true), read(Some(1), false), read(None, true)], ["-N", "中", "\u{2d4e}"]);
        assert_eq!(Coder::Utf16BigEndian.decode(b"\xd8\x3d").collect::<String>(), "\u{fffd}");
    }
}
