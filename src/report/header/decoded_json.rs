//! What `decode` gives scripts.
//!
//! A log can hold millions of headers, and most of their JSON is keys. Those are written as they
//! stand, and only the values go through the serializer.

use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;

use serde_json::json;

use crate::paste::{Decoded, Entry, Reading, Verdict};
use crate::report::data::{Hex, Streamed, objects, put};
use crate::vm::Bits;

/// The headers that one thread writes at a time.
const BATCH: usize = 1024;

pub fn write_decoded_json(mut out: impl Write, decoded: &Decoded) -> io::Result<()> {
    let out = &mut out;
    put(out, r#"{"vm":"#, vm(&decoded.verdict))?;
    out.write_all(br#","headers":["#)?;
    headers(out, decoded)?;
    let problems = decoded.problems.iter().map(|it| json!({"line": it.line, "message": it.cause.to_string()}));
    put(out, r#"],"problems":"#, Streamed(problems))?;
    out.write_all(b"}\n")
}

fn vm(verdict: &Verdict) -> serde_json::Value {
    let evidence =
        verdict.evidence.iter().map(|it| json!({"line": it.line, "fact": it.fact, "certain": it.is_certain}));
    json!({
        "name": verdict.description,
        "jdks": verdict.releases.iter().map(|release| release.number()).collect::<Vec<_>>(),
        "bits": verdict.bits.map(Bits::count),
        "compact_headers": verdict.compact_headers,
        "evidence": evidence.collect::<Vec<_>>(),
        "notes": verdict.notes,
    })
}

/// Writes every header. A second thread prepares every other batch.
fn headers(out: &mut impl Write, decoded: &Decoded) -> io::Result<()> {
    let starts = (0..decoded.entries().len()).step_by(BATCH);
    let batch = |start: usize| {
        let mut bytes = Vec::with_capacity(BATCH * 512);
        let entries = decoded.entries_in(start..start + BATCH);
        objects(&mut bytes, start, entries, |out, entry| header(out, &entry, decoded)).map(|()| bytes)
    };
    thread::scope(|scope| {
        let (send, prepared) = mpsc::sync_channel(1);
        let mut odd_starts = starts.clone().skip(1).step_by(2);
        if odd_starts.len() > 0 {
            // If no thread can be had, the channel closes and this one does it all.
            let prepare = move || odd_starts.all(|start| send.send(batch(start)).is_ok());
            _ = thread::Builder::new().spawn_scoped(scope, prepare);
        }
        starts.enumerate().try_for_each(|(index, start)| {
            let ready = if index % 2 == 1 { prepared.recv().ok() } else { None };
            out.write_all(&ready.unwrap_or_else(|| batch(start))?)
        })
    })
}

fn header(out: &mut impl Write, entry: &Entry, decoded: &Decoded) -> io::Result<()> {
    fields(out, &entry.readings)?;
    let in_doubt = if entry.only().is_some() { &[] } else { entry.readings.as_slice() };
    out.write_all(br#","readings":["#)?;
    objects(out, 0, in_doubt.iter(), |out, reading| {
        fields(out, std::slice::from_ref(reading))?;
        put(out, r#","vm":"#, decoded.vm_of(reading))
    })?;
    put(out, r#"],"line":"#, entry.line)?;
    put(out, r#","class":"#, entry.class_name)?;
    let bits = decoded.verdict.bits.unwrap_or(Bits::B64);
    put(out, r#","address":"#, entry.address.map(|address| Hex::word(address, bits)))?;
    put(out, r#","notes":"#, Streamed(entry.remarks.iter().map(ToString::to_string)))
}

/// Each field that all of `readings` agree on; null for the others.
fn fields(out: &mut impl Write, readings: &[Reading]) -> io::Result<()> {
    let word = |value: Option<u64>, reading: &Reading| value.map(|value| Hex::word(value, reading.format.bits()));
    put(out, r#""mark":"#, Reading::agreed(readings, |it| word(Some(it.word.0), it)))?;
    put(out, r#","state":"#, Reading::agreed(readings, |it| Some(it.header.state)))?;
    put(out, r#","age":"#, Reading::agreed(readings, |it| it.header.age))?;
    put(out, r#","hash":"#, Reading::agreed(readings, |it| it.header.hash).map(Hex::int))?;
    put(out, r#","epoch":"#, Reading::agreed(readings, |it| it.header.epoch))?;
    put(out, r#","thread":"#, Reading::agreed(readings, |it| word(it.header.thread, it)))?;
    put(out, r#","thread_name":"#, Reading::agreed(readings, |it| it.thread_name))?;
    put(out, r#","pointer":"#, Reading::agreed(readings, |it| word(it.header.pointer, it)))?;
    put(out, r#","class_id":"#, Reading::agreed(readings, |it| it.header.class_id))?;
    put(out, r#","value_object":"#, Reading::agreed(readings, |it| Some(it.header.value_object)))?;
    put(out, r#","flat_array":"#, Reading::agreed(readings, |it| Some(it.header.flat_array)))?;
    put(out, r#","null_free_array":"#, Reading::agreed(readings, |it| Some(it.header.null_free_array)))?;
    let class_word = Reading::agreed(readings, |it| it.class_word);
    put(out, r#","class_word":"#, class_word.map(|it| Hex::word(it.value, it.bits)))
}
