//! Text as a stream of words and numbers.
//!
//! Everything between two words is reduced to a [`Gap`]. That is what makes wrapping vanish:
//! comment marks, table bars, quotes, HTML and odd spaces are all just gaps.

mod cursor;
mod gap;
mod lexer;
mod markup;
mod shown;
mod token;
mod walk;

pub(super) use cursor::Cursor;
pub(super) use gap::Gap;
pub(super) use shown::shown_words;
pub(super) use token::{Place, Token};
pub(super) use walk::walk;
