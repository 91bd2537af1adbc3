//! A position in the token stream, which can look a bounded way in both directions.

use std::ops::Deref;

use super::{Gap, Place, Token};

/// What a cursor sees outside its window.
pub(super) static NOTHING: Token =
    Token { text: "", place: Place { at: 0, line: 0 }, row: 0, gap: Gap::LINE, class: 0 };

/// Dereferences to the token that it stands on.
#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    pub(super) tokens: &'t [Token<'t>],
    pub(super) index: usize,
}

impl<'t> Cursor<'t> {
    #[inline]
    pub fn ahead(self, count: usize) -> Self {
        Self { index: self.index.wrapping_add(count), ..self }
    }

    #[inline]
    pub fn next(self) -> Self {
        self.ahead(1)
    }

    #[inline]
    pub fn previous(self) -> Self {
        Self { index: self.index.wrapping_sub(1), ..self }
    }

    /// The position after `words`, if they stand here.
    #[inline(always)]
    pub fn after(self, words: &[&str]) -> Option<Self> {
        let mut at = self;
        for word in words {
            if !at.is(word) {
                return None;
            }
            at = at.next();
        }
        Some(at)
    }

    /// This position and those after it, up to `limit` in all.
    #[inline]
    pub fn onward(self, limit: usize) -> impl Iterator<Item = Self> + Clone {
        (0..limit).map(move |count| self.ahead(count)).take_while(|at| !at.is_end())
    }

    /// The token before this one, if it is on the same line.
    #[inline]
    pub fn label(self) -> Option<Self> {
        (!self.gap.has(Gap::LINE)).then(|| self.previous())
    }
}

impl<'t> Deref for Cursor<'t> {
    type Target = Token<'t>;

    #[inline]
    fn deref(&self) -> &Token<'t> {
        self.tokens.get(self.index).unwrap_or(&NOTHING)
    }
}
