//! The ways in which people wrap what they paste.

pub struct Wrapping {
    pub apply: fn(&str) -> String,
    pub keeps_lines: bool,
}

const fn by_line(apply: fn(&str) -> String) -> Wrapping {
    Wrapping { apply, keeps_lines: true }
}

const fn reflowed(apply: fn(&str) -> String) -> Wrapping {
    Wrapping { apply, keeps_lines: false }
}

fn around(text: &str, before: &str, after: &str) -> String {
    text.lines().map(|line| format!("{before}{line}{after}\n")).collect()
}

fn joined(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn filled(text: &str, width: usize) -> String {
    let options = textwrap::Options::new(width).break_words(false);
    textwrap::fill(&joined(text), options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

pub const WRAPPINGS: &[Wrapping] = &[
    by_line(str::to_owned),
    by_line(|text| format!("15:57:55.584 [main] DEBUG demo[36] - {text}")),
    by_line(|text| around(text, "2024-03-01 10:08:04.016  INFO 4242 --- [t-1] demo.Main : ", "")),
    by_line(|text| around(text, "\t\t// ", "")),
    by_line(|text| around(text, "", "    // printed by t1")),
    by_line(|text| format!("/**\n{} */\n", around(text, " * ", ""))),
    by_line(|text| format!("Output:\n\n```text\n{text}```\n")),
    by_line(|text| around(text, "> ", "")),
    by_line(|text| around(text, "| `", "` |")),
    by_line(|text| html_escape::encode_safe(text).replace(' ', "&nbsp;").replace('(', "&#40;").replace('\n', "<br/>")),
    by_line(|text| around(&text.replace(' ', "\u{a0}"), "\u{3000}", "")),
    by_line(|text| text.replace('\n', "\r\n")),
    by_line(|text| text.replace('\n', "\r")),
    by_line(|text| format!("输出：{}锁已升级。", around(text, "", "　←看这里"))),
    by_line(|text| serde_json::json!({"level": "INFO", "message": text}).to_string()),
    reflowed(joined),
    reflowed(|text| filled(text, 72)),
    reflowed(|text| around(&filled(text, 30), " * ", "")),
];
