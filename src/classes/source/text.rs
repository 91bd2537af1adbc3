//! Source text as the lexer must see it (JLS 3.3 to 3.5), cleared of what pasting adds.

const FENCE: &str = "```";

pub(super) fn as_javac_reads(text: &str) -> String {
    let unescaped = if text.contains("\\u") { &translate_escapes(text) } else { text };
    let mut plain = String::with_capacity(text.len());
    for line in unescaped.trim_end_matches('\x1a').lines().flat_map(|line| line.split('\r')) {
        if line.trim().strip_prefix(FENCE).is_some_and(|language| language.chars().all(char::is_alphanumeric)) {
            // A Markdown fence becomes an empty line, so that line numbers stay right.
        } else if line.is_ascii() {
            plain.push_str(line);
        } else {
            // Outside comments and literals these are errors, and inside them they change no layout.
            plain.extend(
                line.chars().map(|c| if c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}') { ' ' } else { c }),
            );
        }
        plain.push('\n');
    }
    plain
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
