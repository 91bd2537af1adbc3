//! What stands between two words: spaces, punctuation and markup.

use std::ops::{BitOr, BitOrAssign};

/// The kinds of character in a gap. Markup that shows as nothing leaves it empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gap(u16);

impl Gap {
    pub const NONE: Self = Self(0);
    pub const SPACE: Self = Self(1);
    /// A tab, or more than one space.
    pub const WIDE: Self = Self(1 << 1);
    pub const LINE: Self = Self(1 << 2);
    pub const OPEN: Self = Self(1 << 3);
    pub const CLOSE: Self = Self(1 << 4);
    pub const COLON: Self = Self(1 << 5);
    pub const EQUALS: Self = Self(1 << 6);
    pub const MINUS: Self = Self(1 << 7);
    pub const SLASH: Self = Self(1 << 8);
    /// `[`, `{` or `<`.
    pub const BRACKET: Self = Self(1 << 9);
    pub const AT: Self = Self(1 << 10);
    pub const DOT: Self = Self(1 << 11);
    pub const DOLLAR: Self = Self(1 << 12);
    /// Words in a script other than ASCII.
    pub const PROSE: Self = Self(1 << 13);
    /// Any other punctuation, such as commas, quotes and table bars.
    pub const OTHER: Self = Self(1 << 14);

    pub(super) const TAB: Self = Self(Self::SPACE.0 | Self::WIDE.0);
    pub(super) const NEW_LINE: Self = Self(Self::SPACE.0 | Self::LINE.0);

    /// Whether it has any of `kinds`.
    #[inline]
    pub const fn has(self, kinds: Self) -> bool {
        self.0 & kinds.0 != 0
    }

    /// Whether it only separates two items of a list, on one line or across a line's comment marks.
    #[inline]
    pub fn is_plain(self) -> bool {
        let never = Self::OPEN | Self::CLOSE | Self::PROSE | Self::EQUALS | Self::COLON | Self::DOT;
        let within_a_line = Self::MINUS | Self::SLASH | Self::BRACKET | Self::AT | Self::DOLLAR;
        !self.has(never) && (self.has(Self::LINE) || !self.has(within_a_line))
    }

    /// Whether it separates two items of a list on one line.
    #[inline]
    pub fn is_plain_in_line(self) -> bool {
        !self.has(Self::LINE) && self.is_plain()
    }

    pub(super) const fn of_ascii(byte: u8) -> Self {
        match byte {
            b' ' | 0x0b | 0x0c => Self::SPACE,
            b'\t' => Self::TAB,
            b'\n' | b'\r' => Self::NEW_LINE,
            b'(' => Self::OPEN,
            b')' => Self::CLOSE,
            b':' => Self::COLON,
            b'=' => Self::EQUALS,
            b'-' => Self::MINUS,
            b'/' => Self::SLASH,
            b'[' | b'{' | b'<' => Self::BRACKET,
            b'@' => Self::AT,
            b'.' => Self::DOT,
            b'$' => Self::DOLLAR,
            // Markdown's emphasis.
            b'*' | b'`' | b'~' => Self::NONE,
            _ => Self::OTHER,
        }
    }

    pub(super) fn of(character: char) -> Self {
        match character {
            '\0'..='\x7f' => Self::of_ascii(character as u8),
            '\u{3000}' => Self::TAB,
            '\u{85}' | '\u{2028}' | '\u{2029}' => Self::NEW_LINE,
            '（' => Self::OPEN,
            '）' => Self::CLOSE,
            '：' => Self::COLON,
            '\u{2010}'..='\u{2015}' | '\u{2212}' | '－' => Self::MINUS,
            '…' => Self::DOT,
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => Self::NONE,
            _ if character.is_whitespace() => Self::SPACE,
            _ if character.is_alphanumeric() => Self::PROSE,
            _ => Self::OTHER,
        }
    }
}

impl BitOr for Gap {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Gap {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
