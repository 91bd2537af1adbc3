//! Rules on what header words decode to, and on what fields encode to.

use super::file::CheckFile;
use super::finding::{Mismatch, Obstacle, Verdict};
use super::json::Number;
use super::rules::{HeaderFields, HeaderRule};
use crate::input::{self, Encoding};
use crate::mark::{Header, LockState, MarkFormat, MarkWord};
use crate::paste;
use crate::vm::{Vm, VmSpec};

pub(super) fn topic(rule: &HeaderRule) -> String {
    let word = || rule.word.map(|word| format!("{:#x}", word.0));
    rule.bytes.clone().or_else(word).or_else(|| Some(rule.paste.as_ref()?.display().to_string())).unwrap_or_default()
}

pub(super) fn evaluate(rule: &HeaderRule, vm: &Vm, file: &CheckFile, encoding: Encoding) -> Verdict {
    let mut verdict = Verdict::default();
    let words = match (&rule.bytes, &rule.paste) {
        (Some(bytes), _) => word_of_bytes(bytes, vm).map(|word| vec![(topic(rule), word)]),
        (_, Some(path)) => input::read(&file.path(path))
            .map_err(|error| error.to_string())
            .and_then(|bytes| words_of_paste(&topic(rule), &input::text(&bytes, encoding), vm, &mut verdict)),
        _ => Ok(Vec::from_iter(rule.word.map(|word| (topic(rule), MarkWord(word.0))))),
    };
    let words = match words {
        Ok(words) => words,
        Err(cause) => return Verdict::error(cause),
    };
    verdict.checked = words.len();
    let each = rule.expect_each.as_deref();
    if let Some(each) = each.filter(|each| each.len() != words.len()) {
        verdict.mismatches.push(Mismatch::new(topic(rule), "headers", each.len(), words.len()));
    }
    let format = MarkFormat::of(vm);
    for (at, (subject, word)) in words.iter().enumerate() {
        for expected in rule.expect.iter().chain(each.and_then(|each| each.get(at))) {
            verdict.mismatches.extend(decoding_mismatches(subject, expected, *word, &format));
        }
        if let Some(fields) = &rule.fields {
            verdict.mismatches.extend(encoding_mismatch(subject, fields, *word, &format));
        }
    }
    verdict
}

fn decoding_mismatches(subject: &str, expected: &HeaderFields, word: MarkWord, format: &MarkFormat) -> Vec<Mismatch> {
    match format.decode(word) {
        Ok(header) => differences(subject, expected, word, &header),
        Err(why) => vec![Mismatch::new(subject, "word", "a possible one", format_args!("impossible, as {why}"))],
    }
}

fn encoding_mismatch(subject: &str, fields: &HeaderFields, word: MarkWord, format: &MarkFormat) -> Option<Mismatch> {
    let actual = match header_of(fields).and_then(|header| format.encode(&header).map_err(|error| error.to_string())) {
        Ok(encoded) if encoded == word => return None,
        Ok(encoded) => format!("{:#x}", encoded.0),
        Err(why) => why,
    };
    Some(Mismatch::new(subject, "encoding of the fields", format_args!("{:#x}", word.0), actual))
}

/// The mark at the start of bytes in memory order. A class word may follow it.
fn word_of_bytes(text: &str, vm: &Vm) -> Result<MarkWord, String> {
    let items = text.split(|c: char| c.is_whitespace() || c == ',').filter(|item| !item.is_empty());
    let byte = |item: &str| {
        let digits = item.strip_prefix("0x").unwrap_or(item);
        u8::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 2 && !digits.starts_with('+'))
    };
    let bytes: Option<Vec<u8>> = items.map(byte).collect();
    let bytes = bytes.ok_or("\"bytes\" are pairs of hex digits in memory order, as in \"05 08 00 19 da 7f 00 00\"; a number goes in \"word\"")?;
    let mark = bytes.get(..vm.word_size() as usize).and_then(MarkWord::from_le_bytes);
    mark.ok_or_else(|| format!("a mark has {} bytes on this VM, and only {} are given", vm.word_size(), bytes.len()))
}

/// The paste reader only finds the words. They are decoded for exactly this VM, with no flag inferred.
fn words_of_paste(name: &str, text: &str, vm: &Vm, verdict: &mut Verdict) -> Result<Vec<(String, MarkWord)>, String> {
    let mut any_of_this_width = VmSpec::default();
    any_of_this_width.bits = Some(vm.bits);
    let decoded = paste::decode(text, &any_of_this_width).map_err(|error| error.to_string())?;
    verdict.errors.extend(decoded.problems.iter().map(|problem| Obstacle::new(format_args!("{name}: {problem}"))));
    let words = decoded
        .entries()
        .filter_map(|entry| Some((format!("{name}:{}", entry.line.unwrap_or(1)), entry.readings.first()?.word)));
    Ok(words.collect())
}

fn differences(subject: &str, expected: &HeaderFields, word: MarkWord, header: &Header) -> Vec<Mismatch> {
    let mut found = Vec::new();
    if let Some(state) = expected.state.filter(|&state| state != header.state) {
        found.push(Mismatch::new(subject, "state", state, header.state));
    }
    let fields = [
        ("mark", expected.mark.map(Some), Some(word.0)),
        ("age", expected.age, header.age.map(u64::from)),
        ("hash", expected.hash, header.hash.map(u64::from)),
        ("epoch", expected.epoch, header.epoch.map(u64::from)),
        ("thread", expected.thread, header.thread),
        ("pointer", expected.pointer, header.pointer),
        ("class_id", expected.class_id, header.class_id.map(u64::from)),
    ];
    for (name, stated, actual) in fields {
        let show = |value: Option<u64>| match (name, value) {
            (_, None) => "none".to_owned(),
            ("age" | "epoch" | "class_id", Some(value)) => value.to_string(),
            (_, Some(value)) => format!("{value:#010x}"),
        };
        if let Some(stated) = stated.map(|stated| stated.map(|number| number.0)).filter(|&stated| stated != actual) {
            found.push(Mismatch::new(subject, name, show(stated), show(actual)));
        }
    }
    let bits = [
        ("value_object", expected.value_object, header.value_object),
        ("flat_array", expected.flat_array, header.flat_array),
        ("null_free_array", expected.null_free_array, header.null_free_array),
    ];
    for (name, stated, actual) in bits {
        if let Some(stated) = stated.filter(|&stated| stated != actual) {
            found.push(Mismatch::new(subject, name, stated, actual));
        }
    }
    found
}

fn header_of(fields: &HeaderFields) -> Result<Header, String> {
    fn narrow<T: TryFrom<u64>>(name: &str, value: Option<Option<Number>>) -> Result<Option<T>, String> {
        value
            .flatten()
            .map(|Number(value)| T::try_from(value).map_err(|_| format!("{name} {value} does not fit")))
            .transpose()
    }
    Ok(Header {
        state: fields.state.unwrap_or(LockState::Unlocked),
        age: narrow("age", fields.age)?,
        hash: narrow("hash", fields.hash)?,
        epoch: narrow("epoch", fields.epoch)?,
        thread: narrow("thread", fields.thread)?,
        pointer: narrow("pointer", fields.pointer)?,
        class_id: narrow("class_id", fields.class_id)?,
        value_object: fields.value_object.unwrap_or_default(),
        flat_array: fields.flat_array.unwrap_or_default(),
        null_free_array: fields.null_free_array.unwrap_or_default(),
    })
}
