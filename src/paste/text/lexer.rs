//! Cuts text into tokens, in one pass and with no allocation for plain text.

use std::borrow::Cow;

use super::gap::markup;
use super::token::{BINARY, DECIMAL, HEX, PREFIXED, WORD};
use super::{Gap, Place, Token};

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'0' | b'1' => WORD | HEX | DECIMAL | BINARY,
            b'2'..=b'9' => WORD | HEX | DECIMAL,
            b'a'..=b'f' | b'A'..=b'F' => WORD | HEX,
            b'g'..=b'z' | b'G'..=b'Z' | b'_' => WORD,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    line: u32,
    row: u32,
    /// The gap before `at`, which has been read already.
    gap: Gap,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut lexer = Self { text, at: 0, line: 1, row: 1, gap: Gap::NONE };
        lexer.gap = lexer.read_gap() | Gap::of('\n');
        lexer
    }

    /// The next token; an empty one at the end.
    #[inline]
    pub(super) fn token(&mut self) -> Token<'a> {
        let (place, row, gap) = (Place { at: self.at as u32, line: self.line }, self.row, self.gap);
        let (word, class) = self.read_word();
        self.gap = self.read_gap();
        let mut token = Token { text: Cow::Borrowed(word), place, row, gap, class };
        if word.is_empty() {
            (token.class, token.gap) = (0, gap | Gap::LINE);
        } else if self.gap == Gap::NONE || (class & DECIMAL == 0 && matches!(word.as_bytes()[0], b'0'..=b'9' | b'_')) {
            self.finish_number(&mut token);
        }
        token
    }

    #[inline]
    fn read_word(&mut self) -> (&'a str, u8) {
        let (start, mut class) = (self.at, !PREFIXED);
        let length = self.text.as_bytes()[start..].iter().position(|&byte| {
            let own = CLASSES[usize::from(byte)];
            class &= if own == 0 { u8::MAX } else { own };
            own == 0
        });
        self.at = length.map_or(self.text.len(), |length| start + length);
        (&self.text[start..self.at], class)
    }

    #[inline]
    fn read_gap(&mut self) -> Gap {
        let (bytes, mut gap) = (self.text.as_bytes(), Gap::NONE);
        while let Some(&byte) = bytes.get(self.at) {
            if byte == b' ' {
                let spaces = bytes[self.at..].iter().take_while(|&&byte| byte == b' ').count();
                gap |= if spaces > 1 || gap.has(Gap::SPACE) { Gap::SPACE | Gap::WIDE } else { Gap::SPACE };
                self.at += spaces;
            } else if CLASSES[usize::from(byte)] != 0 {
                break;
            } else {
                let piece = self.read_piece(byte);
                gap |= if piece.has(Gap::SPACE) && gap.has(Gap::SPACE) { piece | Gap::WIDE } else { piece };
            }
        }
        gap
    }

    /// One character or one piece of markup.
    fn read_piece(&mut self, first: u8) -> Gap {
        let rest = &self.text[self.at..];
        let character = || rest.chars().next().map_or((1, Gap::NONE), |c| (c.len_utf8(), Gap::of(c)));
        let (length, piece) = match first {
            b'<' | b'&' | b'\\' | 0x1b => markup(rest).unwrap_or_else(character),
            b'\r' if rest.starts_with("\r\n") || rest.starts_with("\r\r\n") => (1, Gap::NONE),
            _ => character(),
        };
        if piece.has(Gap::LINE) {
            self.row += 1;
            self.line += u32::from(matches!(first, b'\n' | b'\r'));
        }
        self.at += length;
        piece
    }

    /// Joins the digits that markup has split, and takes off what marks a literal's radix.
    fn finish_number(&mut self, token: &mut Token<'a>) {
        while self.gap == Gap::NONE && token.text.starts_with(|c: char| c.is_ascii_digit() || token.is_number()) {
            let start = self.at;
            let (more, class) = self.read_word();
            if more.is_empty() || class & HEX == 0 {
                self.at = start;
                break;
            }
            token.text.to_mut().push_str(more);
            token.class &= class;
            self.gap = self.read_gap();
        }
        let (prefix, needed, class) = match token.text.as_bytes() {
            [b'0', b'x' | b'X', _, ..] => (2, HEX, Some(PREFIXED)),
            [b'0', b'b' | b'B', digits @ ..] if digits.len() > 16 => (2, BINARY, None),
            _ if token.class & HEX == 0 && token.text.contains('_') => (0, HEX, None),
            _ => return,
        };
        let digits = token.text[prefix..].trim_end_matches('L');
        let (end, spaced) = (prefix + digits.len(), digits.contains('_'));
        let common = digits.bytes().filter(|&byte| byte != b'_').map(|byte| CLASSES[usize::from(byte)]);
        if let Some(common) = common.reduce(|a, b| a & b).filter(|common| common & needed != 0) {
            token.class = class.unwrap_or(common);
            token.text = match token.text {
                Cow::Borrowed(text) if !spaced => Cow::Borrowed(&text[prefix..end]),
                _ => Cow::Owned(digits.replace('_', "")),
            };
        }
    }
}
