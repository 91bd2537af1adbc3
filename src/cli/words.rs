//! Lets the options of a `java` command line stand among ours.

use std::ffi::OsString;

use anyhow::{Result, bail};

use crate::vm::launcher_option_words;

/// Drops the launcher options that bear on no result, such as `-server` and `-Dkey=value`, and
/// respells `-cp`. The jar after `-jar` stays, as an input.
pub(super) fn for_clap(mut words: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut kept: Vec<OsString> = Vec::new();
    while let Some(word) = words.next() {
        let text = word.to_str().unwrap_or_default();
        match (text, launcher_option_words(text)) {
            ("--", _) => kept.extend(std::iter::once(word).chain(&mut words)),
            _ if kept.last().is_some_and(|option| option == "--vm") => kept.push(word),
            ("-cp" | "-classpath", _) => kept.push("--class-path".into()),
            ("-jar", _) | (_, 1) => {}
            (_, 2) => _ = words.next(),
            // clap would take these for runs of one-letter options, and name only the first letter.
            _ if text.starts_with("-xx:") || text.starts_with("-xm") => {
                bail!("HotSpot's flags start with a capital X, and '{text}' does not")
            }
            _ if is_long_with_one_dash(text) => {
                bail!("'{text}' is not an option; long options have two dashes, as in '-{text}'")
            }
            _ => kept.push(word),
        }
    }
    Ok(kept)
}

fn is_long_with_one_dash(word: &str) -> bool {
    word.strip_prefix('-')
        .is_some_and(|name| name.len() > 2 && name.bytes().take(3).all(|byte| byte.is_ascii_lowercase()))
}
