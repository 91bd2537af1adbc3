//! Hands out a cursor at each token.
//!
//! Only a window of tokens is kept, so memory does not grow with the text, however long its
//! lines are. A long text is cut into tokens on a second thread while the first reads them.

use std::sync::mpsc;
use std::thread;

use super::cursor::NOTHING;
use super::lexer::Lexer;
use super::{Cursor, Token};

/// The tokens that a cursor is sure to see behind and ahead of where it is handed out.
const BEHIND: usize = 16;
const AHEAD: usize = 256;
/// Each window starts with this many tokens of the one before.
const OVERLAP: usize = BEHIND + AHEAD;
const WINDOW: usize = 8192;
/// The windows that may wait between the two threads.
const WAITING: usize = 4;
/// A shorter text is not worth a thread.
const LONG_TEXT: usize = 1 << 20;

/// Calls `visit` at each token of `text`. It may return a later position to go on from.
pub fn walk(text: &str, mut visit: impl for<'t> FnMut(Cursor<'t>) -> Option<Cursor<'t>>) {
    let mut index = 0;
    let mut read = |tokens: &[Token]| {
        let is_last = tokens.last().is_some_and(Token::is_end);
        let stop = tokens.len() - if is_last { 1 } else { AHEAD };
        while index < stop {
            let resume = visit(Cursor { tokens, index });
            index = resume.map_or(0, |resume| resume.index.min(tokens.len())).max(index + 1);
        }
        index -= stop.saturating_sub(BEHIND);
    };
    let has_run = text.len() >= LONG_TEXT
        && thread::scope(|scope| {
            let (send, filled) = mpsc::sync_channel(WAITING);
            let (give_back, spare) = mpsc::channel();
            let lex = move || {
                each_window(text, |window| send.send(window).ok().map(|()| spare.try_recv().unwrap_or_default()))
            };
            let is_spawned = thread::Builder::new().spawn_scoped(scope, lex).is_ok();
            for window in filled {
                read(&window);
                _ = give_back.send(window);
            }
            is_spawned
        });
    if !has_run {
        each_window(text, |window| {
            read(&window);
            Some(window)
        });
    }
}

/// Gives `exchange` each window in turn. It returns a vector for the next one, or `None` to stop.
fn each_window<'a>(text: &'a str, mut exchange: impl FnMut(Vec<Token<'a>>) -> Option<Vec<Token<'a>>>) {
    let mut lexer = Lexer::new(text);
    let (mut overlap, mut next) = (Vec::new(), Some(Vec::new()));
    while let Some(mut window) = next {
        // A token takes at least one byte, so a short text ends within its first window.
        window.resize(WINDOW.min(text.len() + 1), NOTHING.clone());
        window[..overlap.len()].swap_with_slice(&mut overlap);
        if let Some(count) = lexer.fill(&mut window[overlap.len()..]) {
            window.truncate(overlap.len() + count + 1);
            exchange(window);
            return;
        }
        overlap.clear();
        overlap.extend_from_slice(&window[WINDOW - OVERLAP..]);
        next = exchange(window);
    }
}
