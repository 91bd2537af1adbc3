//! Lets the options of a `java` command line stand among ours.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};

use crate::input::{self, Encoding};
use crate::vm::launcher::{self, LauncherOption};

/// Reads files of options, drops the launcher options that bear on no result, such as `-server`
/// and `-Dkey=value`, and respells the others. The jar after `-jar` stays, as an input.
pub(super) fn for_clap(words: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut words = with_files_read(words)?.into_iter();
    let mut kept: Vec<OsString> = Vec::new();
    while let Some(word) = words.next() {
        let text = word.to_str().unwrap_or_default();
        let (name, attached) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        let mut value = || attached.map(OsString::from).or_else(|| words.next()).unwrap_or_default();
        match (name, launcher::option(text)) {
            ("--", _) => kept.extend(std::iter::once(word).chain(&mut words)),
            _ if kept.last().is_some_and(|option| option == "--vm") => kept.push(vm_with_files_read(word)?),
            // These are options of ours too. The launcher's `--module` names a main class after a slash.
            ("--class-path" | "--enable-preview", _) => kept.push(word),
            ("-p", _) if kept.iter().any(|command| command == "inspect") => kept.push(word),
            ("--module", _) => {
                let module = value();
                if !module.as_encoded_bytes().contains(&b'/') {
                    kept.extend(["--module".into(), module]);
                }
            }
            (_, Some(LauncherOption::Path)) => kept.extend(["--class-path".into(), value()]),
            (_, Some(LauncherOption::Harmless | LauncherOption::Jar)) => {}
            (_, Some(LauncherOption::HarmlessWithValue)) => _ = value(),
            (_, Some(LauncherOption::ChangesModules)) => {
                kept.push(format!("--launcher-option={name}={}", value().display()).into());
            }
            (_, Some(LauncherOption::OldHeapSize)) => kept.push(format!("-X{}", &text[1..]).into()),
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

/// Puts the words of each `@argfile` in its place, and then those of each `-XX:VMOptionsFile`.
/// As for `java`, neither kind of file may name another of its kind.
pub(super) fn with_files_read(words: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    // A snippet may start with an annotation, so only the name of a file counts.
    let words = replace_files(
        words,
        |word| word.strip_prefix('@').filter(|path| Path::new(path).is_file()),
        launcher::split_argfile,
    )?;
    replace_files(words.into_iter(), |word| word.strip_prefix("-XX:VMOptionsFile="), launcher::split_options)
}

fn replace_files(
    words: impl Iterator<Item = OsString>,
    file_of: impl Fn(&str) -> Option<&str>,
    split: fn(&str) -> Vec<String>,
) -> Result<Vec<OsString>> {
    let (mut replaced, mut past_options) = (Vec::new(), false);
    for word in words {
        past_options |= word == "--";
        match word.to_str().filter(|_| !past_options).and_then(&file_of) {
            Some(path) => {
                let bytes = input::read(Path::new(path))?;
                replaced.extend(split(&input::text(&bytes, Encoding::UTF_8)).into_iter().map(OsString::from));
            }
            None => replaced.push(word),
        }
    }
    Ok(replaced)
}

/// The same for the words of one VM string.
fn vm_with_files_read(vm: OsString) -> Result<OsString> {
    let Some(text) = vm.to_str() else { return Ok(vm) };
    let words = with_files_read(text.split_whitespace().map(OsString::from))?;
    // A VM string has no quotes, and a value with a space in it bears on nothing.
    Ok(words
        .iter()
        .map(|word| word.to_string_lossy().replace(char::is_whitespace, "_"))
        .collect::<Vec<_>>()
        .join(" ")
        .into())
}

fn is_long_with_one_dash(word: &str) -> bool {
    word.strip_prefix('-')
        .is_some_and(|name| name.len() > 2 && name.bytes().take(3).all(|byte| byte.is_ascii_lowercase()))
}
