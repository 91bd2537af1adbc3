//! What the page draws. `web/src/view.ts` has the same types.

use serde::Serialize;

use super::choices::Controls;
use crate::report::layout::byte_map;
use crate::report::layout::words::Category;
use crate::report::text::printable;

#[derive(Default, Serialize)]
pub(super) struct Answer {
    pub(super) blocks: Vec<Block>,
    pub(super) vms: Vec<Controls>,
    /// The command that gives the same result.
    pub(super) command: Option<String>,
    /// The lines of the input to mark: the first, from 1, and how many.
    marked: Option<(usize, usize)>,
}

impl Answer {
    pub(super) fn say(&mut self, tone: Tone, text: &str) {
        self.blocks.push(Block::text(tone, text));
    }

    pub(super) fn mark(&mut self, first_line: Option<usize>, lines: usize) {
        self.marked = first_line.map(|first| (first, lines));
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Block {
    Text { tone: Tone, text: String },
    Table { heads: Vec<Head>, rows: Vec<Row> },
    Word(Word),
    Timeline { steps: Vec<Step> },
    ByteMap { rows: Vec<byte_map::Row> },
    Columns { columns: Vec<Vec<Block>> },
}

impl Block {
    pub(super) fn text(tone: Tone, text: &str) -> Self {
        Self::Text { tone, text: text.lines().map(printable).collect::<Vec<_>>().join("\n") }
    }

    pub(super) fn table(numbers: &[&'static str], words: &[&'static str], rows: Vec<Row>) -> Self {
        let heads =
            |texts: &[&'static str], is_number| Vec::from_iter(texts.iter().map(|&text| Head { text, is_number }));
        Self::Table { heads: [heads(numbers, true), heads(words, false)].concat(), rows }
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Tone {
    Title,
    Plain,
    Quiet,
    Note,
    Error,
}

#[derive(Clone, Serialize)]
pub(super) struct Head {
    text: &'static str,
    is_number: bool,
}

#[derive(Default, Serialize)]
pub(super) struct Row {
    pub(super) cells: Vec<String>,
    pub(super) category: Option<Category>,
    /// How many flat values it lies in.
    pub(super) depth: usize,
    /// The input that choosing the row stands for.
    pub(super) opens: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Word {
    /// The VM to read it on once a bit is flipped.
    pub(super) vm: String,
    /// In memory order.
    pub(super) bytes: Vec<Byte>,
    pub(super) fields: Vec<Field>,
}

#[derive(Serialize)]
pub(super) struct Byte {
    pub(super) hex: String,
    /// The most significant first.
    pub(super) bits: Vec<Bit>,
}

#[derive(Serialize)]
pub(super) struct Bit {
    pub(super) number: u32,
    pub(super) is_set: bool,
    pub(super) letter: char,
    pub(super) field: &'static str,
    /// The word with this bit flipped.
    pub(super) flipped: String,
}

#[derive(Serialize)]
pub(super) struct Field {
    pub(super) letter: char,
    pub(super) name: &'static str,
    pub(super) bits: String,
    pub(super) value: String,
}

#[derive(Serialize)]
pub(super) struct Step {
    pub(super) index: usize,
    pub(super) is_chosen: bool,
    pub(super) place: String,
    pub(super) mark: String,
    pub(super) state: String,
    pub(super) explanation: String,
}
