//! A position in the token stream, which can look a bounded way in both directions.

use std::borrow::Cow;
use std::ops::Deref;

use super::lexer::Lexer;
use super::{Gap, Place, Token};

/// The tokens that a cursor is sure to see behind and ahead of where it was handed out. Only a
/// window of them is kept, so memory does not grow with the text, however long its lines are.
const BEHIND: usize = 16;
const AHEAD: usize = 256;
const WINDOW: usize = 1024;

/// What a cursor sees outside its window.
static NOTHING: Token =
    Token { text: Cow::Borrowed(""), place: Place { at: 0, line: 0 }, row: 0, gap: Gap::LINE, class: 0 };

/// Dereferences to the token that it stands on.
#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    tokens: &'t [Token<'t>],
    index: usize,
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
    #[inline]
    pub fn after(self, words: &[&str]) -> Option<Self> {
        words.iter().try_fold(self, |at, word| at.is(word).then(|| at.next()))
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

/// Calls `visit` at each token of `text`. It may return a later position to go on from.
/// Returns the number of tokens.
pub fn walk(text: &str, mut visit: impl for<'t> FnMut(Cursor<'t>) -> Option<Cursor<'t>>) -> usize {
    let mut lexer = Lexer::new(text);
    let mut tokens: Vec<Token> = Vec::with_capacity(WINDOW);
    let (mut index, mut dropped) = (0, 0);
    loop {
        let mut ended = false;
        while tokens.len() < WINDOW && !ended {
            let token = lexer.token();
            ended = token.is_end();
            tokens.push(token);
        }
        let stop = tokens.len() - if ended { 1 } else { AHEAD };
        while index < stop {
            let resume = visit(Cursor { tokens: &tokens, index });
            index = resume.map_or(0, |resume| resume.index.min(tokens.len())).max(index + 1);
        }
        if ended {
            return dropped + stop;
        }
        tokens.drain(..index - BEHIND);
        dropped += index - BEHIND;
        index = BEHIND;
    }
}
