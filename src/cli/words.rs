//! Lets the options of a `java` command line stand among ours.

use std::ffi::OsString;

use crate::vm::launcher_option_words;

/// Drops the launcher options that bear on no result, such as `-server` and `-Dkey=value`.
pub(super) fn for_clap(mut words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut kept: Vec<OsString> = Vec::new();
    while let Some(word) = words.next() {
        match word.to_str().map_or(0, launcher_option_words) {
            _ if word == "--" => kept.extend(std::iter::once(word).chain(&mut words)),
            _ if kept.last().is_some_and(|option| option == "--vm") => kept.push(word),
            0 => kept.push(word),
            1 => {}
            _ => _ = words.next(),
        }
    }
    kept
}
