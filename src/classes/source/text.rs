//! Source text as the lexer must see it (JLS 3.3 to 3.5), cleared of what pasting adds.

use std::borrow::Cow;

/// The end-of-file mark of DOS, which Java allows.
const SUB: char = '\x1a';

pub(super) fn as_javac_reads(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text.trim_end_matches(SUB));
    if memchr::memmem::find(text.as_bytes(), b"\\u").is_some() {
        text = translate_escapes(&text).into();
    }
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if !text.is_ascii() {
        // Outside comments and literals these are errors, and inside them they change no layout.
        let is_odd_space = |c: char| !c.is_ascii() && (c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'));
        text = text.replace(is_odd_space, " ").into();
    }
    text
}

fn translate_escapes(text: &str) -> String {
    let mut translated = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find('\\') {
        translated.push_str(&rest[..at]);
        let after = &rest[at + 1..];
        let digits = after.strip_prefix('u').map(|more| more.trim_start_matches('u'));
        let escape = digits.and_then(|digits| Some((u32::from_str_radix(digits.get(..4)?, 16).ok()?, &digits[4..])));
        rest = if let Some((code, beyond)) = escape {
            // Surrogates and NUL stand only in literals, where any character will do.
            translated.push(char::from_u32(code).filter(|&c| c != '\0').unwrap_or('_'));
            beyond
        } else {
            // The second backslash of a pair starts no escape.
            let kept = 1 + usize::from(after.starts_with('\\'));
            translated.push_str(&rest[at..at + kept]);
            &rest[at + kept..]
        };
    }
    translated + rest
}
