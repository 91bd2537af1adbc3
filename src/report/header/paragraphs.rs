//! Wrapping for a long report, which says the same few sentences again and again.

use std::io::{self, Write};

use foldhash::HashMap;

use crate::report::text::paragraph;

/// The most paragraphs that are kept.
const MOST_KEPT: usize = 1024;

pub(super) struct Paragraphs {
    pub width: usize,
    /// Each paragraph so far, by its lead and text.
    wrapped: HashMap<String, Vec<u8>>,
    key: String,
}

impl Paragraphs {
    pub fn new(width: usize) -> Self {
        Self { width, wrapped: HashMap::default(), key: String::new() }
    }

    /// Writes what [`paragraph`] writes.
    pub fn write(&mut self, out: &mut dyn Write, lead: &str, text: &str) -> io::Result<()> {
        self.key.clear();
        self.key.extend([lead, "\0", text]);
        if let Some(wrapped) = self.wrapped.get(&self.key) {
            return out.write_all(wrapped);
        }
        if self.wrapped.len() == MOST_KEPT {
            self.wrapped.clear();
        }
        let mut wrapped = Vec::new();
        paragraph(&mut wrapped, self.width, lead, text)?;
        out.write_all(self.wrapped.entry(self.key.clone()).or_insert(wrapped))
    }
}
