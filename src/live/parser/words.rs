//! The words of one line, and what was meant by a line that is no step.

use crate::live::error::Problem;
use crate::live::scenario::Action;
use crate::suggest;

const MAX_NAME: usize = 200;
/// How much of a bad line a message repeats.
const QUOTED: usize = 60;

/// Each step that starts with a keyword, in the form that a message suggests.
const FORMS: [&str; 6] = ["new NAME CLASS", "show OBJECT", "gc", "deflate", "sleep MILLISECONDS", "vm RELEASE FLAGS"];

/// The code of a line, and its comment after `#` or `//`.
pub(super) fn split_comment(line: &str) -> (&str, Option<&str>) {
    let before_hash = line.split('#').next().unwrap_or(line);
    // A flag may hold a URL or a path, so among flags only slashes that start a word count.
    let has_flags = line.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("vm"));
    let starts_comment = |&at: &usize| !has_flags || line[..at].ends_with(char::is_whitespace);
    match before_hash.match_indices("//").map(|(at, _)| at).find(starts_comment) {
        Some(at) => (&line[..at], Some(line[at..].trim_start_matches('/'))),
        None => (before_hash, line.get(before_hash.len() + 1..)),
    }
}

/// What a thread's verb stands for; nothing if it is no verb.
pub(super) fn actions(verb: &str) -> Vec<Action> {
    match verb.to_lowercase().replace('_', "").as_str() {
        "sync" => vec![Action::Lock, Action::Unlock],
        verb => Action::ALL.into_iter().filter(|action| action.name() == verb).collect(),
    }
}

/// `xs[3]` as `xs` and `3`.
pub(super) fn split_index(word: &str) -> Option<(&str, Option<&str>)> {
    match word.split_once('[') {
        Some((name, rest)) => Some((name, Some(rest.strip_suffix(']')?))),
        None => Some((word, None)),
    }
}

/// One that is too large for us is still a number, and is past every limit.
pub(super) fn number(text: &str) -> Option<usize> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().unwrap_or(usize::MAX))
}

pub(super) fn milliseconds(text: &str) -> Result<u64, Problem> {
    number(text).map(|time| time as u64).ok_or_else(|| Problem::BadTime(quoted(text)))
}

pub(super) fn require_name(name: &str, also: &[char]) -> Result<(), Problem> {
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_' || also.contains(&c)) {
        return Err(Problem::BadName(quoted(name)));
    }
    Problem::within(name.chars().count(), MAX_NAME, "characters in a name; shorten it")
}

pub(super) fn quoted(text: &str) -> String {
    text.char_indices().nth(QUOTED).map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}

/// Works out what was meant by a line that is no step.
pub(super) fn diagnose(code: &str, keyword: &str, words: &[&str]) -> Problem {
    let given = quoted(code);
    let keyword_of = |form: &'static str| form.split(' ').next().unwrap_or(form);
    if let Some(form) = FORMS.into_iter().find(|form| keyword_of(form) == keyword) {
        return Problem::WrongForm { given, form: form.to_owned() };
    }
    match (words, suggest::nearest(keyword, FORMS, |form| keyword_of(form))) {
        ([_, verb, ..], _) if ["start", "exit"].contains(&&*verb.to_lowercase()) => {
            Problem::WrongForm { given, form: format!("THREAD {verb}") }
        }
        ([_, verb, ..], _) | ([verb, ..], _) if !actions(verb).is_empty() => {
            let time = if verb.eq_ignore_ascii_case("wait") { " [MILLISECONDS]" } else { "" };
            Problem::WrongForm { given, form: format!("THREAD {} OBJECT{time}", quoted(verb)) }
        }
        (_, Some(meant)) => Problem::NearMiss { given, meant },
        ([_, verb, _], _) => Problem::UnknownAction(quoted(verb)),
        _ => Problem::NotAStep(given),
    }
}
