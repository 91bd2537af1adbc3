//! Several headers in order, with what each change means.
//!
//! Rows are written as they are decoded, since a log can hold millions.

use std::io::{self, Write};
use std::mem::discriminant;

use super::wording::{meaning, state_style, summary};
use crate::mark::LockState;
use crate::paste::{Change, Decoded, Entry, Identity, Remark, Step};
use crate::report::data::Hex;
use crate::report::palette::{self, paint};
use crate::report::text::{paragraph, printable};
use crate::vm::Bits;

/// The longest state name.
const STATE_WIDTH: usize = 8;

/// `after_details`: each header and its notes have been shown in full already.
pub(super) fn write_timeline(
    out: &mut dyn Write,
    width: usize,
    decoded: &Decoded,
    after_details: bool,
) -> io::Result<()> {
    let head = if decoded.entries().any(|entry| entry.line.is_some()) { "line" } else { "offset" };
    let place = |entry: &Entry| entry.line.map(u64::from).or(entry.address).unwrap_or_default().to_string();
    let place_width = decoded.entries().next_back().map_or(0, |last| place(&last).len()).max(head.len());
    let mark_width = Hex::word(0, decoded.verdict.bits.unwrap_or(Bits::B64)).to_string().len();
    let indent = " ".repeat(place_width + 4);
    let heads = format!("{head:>place_width$}  {:mark_width$}  {:STATE_WIDTH$}  fields", "mark word", "state");
    writeln!(out, "\n  {}", paint(heads, palette::QUIET))?;

    let mut before: Option<Entry> = None;
    let (mut noted, mut choice, mut assumes_identity) = (Vec::new(), None, false);
    for entry in decoded.entries() {
        if let Some(class) =
            entry.class_name.filter(|_| before.as_ref().is_none_or(|b| b.class_name != entry.class_name))
        {
            writeln!(out, "  {}", paint(printable(class), palette::TITLE))?;
        }
        for (index, reading) in entry.readings.iter().enumerate() {
            let (bits, state) = (reading.format.bits(), reading.header.state);
            let place = if index == 0 { place(&entry) } else { "or".to_owned() };
            let state = paint(format_args!("{state:STATE_WIDTH$}"), state_style(state));
            let lead = format!("  {place:>place_width$}  {:mark_width$}  {state}  ", Hex::word(reading.word.0, bits));
            let vm = if entry.only().is_some() { String::new() } else { format!(" ({})", decoded.vm_of(reading)) };
            let fields = summary(&reading.header, bits, reading.thread_name) + &vm;
            if fields.is_empty() {
                writeln!(out, "{}", lead.trim_end())
            } else {
                paragraph(out, width, &lead, fields.trim())
            }?;
        }
        let step = before.as_ref().map(|before| Step::between(before, &entry));
        assumes_identity |= step.as_ref().is_some_and(|step| step.identity == Identity::Unknown);
        paragraph(out, width, &indent, &explanation(&entry, step.as_ref()))?;
        for remark in entry.remarks.iter().filter(|_| !after_details) {
            // A fault of JOL's is told once; an edited line, wherever it is.
            if *remark == Remark::Edited || !noted.contains(&discriminant(remark)) {
                noted.push(discriminant(remark));
                noted.dedup();
                paragraph(out, width, &paint(format_args!("{indent}Note: "), palette::WARNING), &remark.to_string())?;
            }
        }
        if choice.is_none() && entry.only().is_none() {
            choice = Some(format!("Where there are several readings, {} settles it.", decoded.settled_by(&entry)));
        }
        before = Some(entry);
    }

    let caveat = "The input does not show that these are one object; each change is explained as if they were.";
    let hint = "--verbose shows the bits of each header.";
    let closing = [choice.as_deref(), assumes_identity.then_some(caveat), (!after_details).then_some(hint)];
    match closing.into_iter().flatten().collect::<Vec<_>>().join(" ") {
        closing if closing.is_empty() => Ok(()),
        closing => writeln!(out).and_then(|()| paragraph(out, width, "", &closing)),
    }
}

fn explanation(entry: &Entry, step: Option<&Step>) -> String {
    let meanings = entry.settled(|reading| Some(meaning(&reading.header, reading.thread_name)));
    let own = meanings.as_deref().unwrap_or("What the word holds depends on the VM.");
    let Some(step) = step else { return own.to_owned() };
    let identity = match step.identity {
        Identity::Unknown => None,
        Identity::SameAddress => Some("The same address."),
        Identity::SameHash => Some("The same hash, so all but surely the same object."),
        Identity::Forwarded => Some("The new copy of the object above."),
        Identity::OtherClass => Some("Another object: its class differs."),
        Identity::OtherHash => Some("Another object: its hash differs."),
        Identity::OtherAddress => Some("Another address."),
        Identity::Unreachable => Some("Another object: the header above cannot turn into this one."),
    };
    let mut sentences: Vec<_> =
        identity.map(str::to_owned).into_iter().chain(step.changes.iter().map(change)).collect();
    if step.identity.is_other() || (step.changes.is_empty() && !step.is_same_word) {
        sentences.push(own.to_owned());
    } else if step.changes.is_empty() {
        sentences.push(unchanged(entry).to_owned());
    }
    sentences.join(" ")
}

fn unchanged(entry: &Entry) -> &'static str {
    match entry.settled(|reading| Some(reading.header.state)) {
        Some(LockState::Biased) => "Unchanged: a bias stays when its thread locks or unlocks.",
        Some(LockState::Inflated) => "Unchanged: a monitor stays after unlocking, until the VM deflates it.",
        _ => "Unchanged.",
    }
}

fn change(change: &Change) -> String {
    let sentence = match *change {
        Change::Biased => "Biased: the first thread to lock it has reserved it.",
        Change::Rebiased => {
            "Rebiased to another thread, which happens only once the old bias is stale or has been cleared."
        }
        Change::BiasReset => {
            "The bias was cleared, as a collection or a bulk rebias does: the next thread may take it."
        }
        Change::NewEpoch => {
            "A new epoch means a bulk rebias: after many revocations in this class, the VM made all its biases stale."
        }
        Change::Revoked => "The bias was revoked, as another thread's lock, a hash or wait() does.",
        Change::Locked => "A thread now holds it as a thin lock.",
        Change::OtherLockRecord => "Released and locked again: the lock record is in another frame or thread.",
        Change::Released => "Released: the word has its unlocked form back.",
        Change::Inflated => "Inflated: the lock got a monitor, mostly through contention or wait().",
        Change::OtherMonitor => "Another monitor: the lock was deflated and inflated again.",
        Change::Deflated => "Deflated: the VM took the idle monitor back.",
        Change::Hashed => "Its identity hash was taken.",
        Change::Aged(1) => "It survived a young collection.",
        Change::Aged(count) => return format!("It survived {count} young collections."),
        Change::Marked => "A collection is at work on it.",
    };
    sentence.to_owned()
}
