//! The web page's face: a question in, and what to draw out. `web/` draws it, and decides nothing.

mod choices;
mod decode;
mod footprint;
mod layout;
mod view;

use serde::Deserialize;

use self::choices::Choice;
use self::view::{Answer, Block, Tone};
use crate::report::text::shell_word;

/// All that the page has been told. A link holds the same.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    job: Job,
    text: String,
    /// One VM, or two to compare.
    vms: Vec<Choice>,
    /// The place of the header that is shown in full.
    chosen: usize,
    /// That header, once a bit of it has been flipped.
    edited: Option<decode::Edited>,
    /// The name of the file that comes with the question.
    file: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Job {
    #[default]
    Decode,
    Layout,
}

/// Why there is no result.
struct Refusal {
    message: String,
    line: Option<usize>,
}

impl<E: std::error::Error + 'static> From<E> for Refusal {
    fn from(error: E) -> Self {
        let shape_error = (&error as &dyn std::error::Error).downcast_ref();
        Self { message: error.to_string(), line: shape_error.and_then(layout::line_of) }
    }
}

/// Answers a question, with the bytes of its file if it names one. Both question and answer are JSON.
pub fn answer(question: &str, file: Vec<u8>) -> String {
    let mut answer = Answer::default();
    if let Err(Refusal { message, line }) = fill(&mut answer, question, file) {
        answer.say(Tone::Error, &message);
        answer.mark(line, 1);
    }
    serde_json::json!(answer).to_string()
}

fn fill(answer: &mut Answer, question: &str, file: Vec<u8>) -> Result<(), Refusal> {
    let mut question: Question = serde_json::from_str(question)?;
    let most_vms = if question.job == Job::Layout { 2 } else { 1 };
    question.vms.resize_with(question.vms.len().clamp(1, most_vms), Choice::default);
    // The controls stay in place whatever goes wrong below.
    answer.vms = question.vms.iter().map(|choice| choice.controls(&Default::default())).collect();
    match question.job {
        Job::Decode => decode::fill(answer, &question),
        Job::Layout => layout::fill(answer, &question, file),
    }
}

fn command<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let words = words.into_iter().filter(|word| !word.is_empty()).map(shell_word);
    std::iter::once("oopscope".to_owned()).chain(words).collect::<Vec<_>>().join(" ")
}

/// Side by side, if there are several.
fn beside(mut columns: Vec<Vec<Block>>) -> Vec<Block> {
    if columns.len() == 1 { columns.remove(0) } else { vec![Block::Columns { columns }] }
}
