//! What `decode` gives scripts.

use std::io::{self, Write};

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::paste::{Decoded, Entry, Reading};
use crate::report::data::{self, Hex, Streamed};
use crate::vm::Bits;

pub fn write_decoded_json(out: impl Write, decoded: &Decoded) -> io::Result<()> {
    #[derive(Serialize)]
    struct Report<H> {
        vm: serde_json::Value,
        headers: H,
        problems: Vec<ProblemJson>,
    }
    #[derive(Serialize)]
    struct ProblemJson {
        line: Option<u32>,
        message: String,
    }

    let verdict = &decoded.verdict;
    let evidence =
        verdict.evidence.iter().map(|it| json!({"line": it.line, "fact": it.fact, "certain": it.is_certain}));
    let vm = json!({
        "name": verdict.description,
        "jdks": verdict.releases.iter().map(|release| release.number()).collect::<Vec<_>>(),
        "bits": verdict.bits.map(Bits::count),
        "compact_headers": verdict.compact_headers,
        "evidence": evidence.collect::<Vec<_>>(),
        "notes": verdict.notes,
    });
    let problems =
        decoded.problems.iter().map(|it| ProblemJson { line: it.line, message: it.cause.to_string() }).collect();
    let headers = Streamed(decoded.entries().map(|entry| EntryJson { entry, decoded }));
    data::json(out, &Report { vm, headers, problems })
}

struct EntryJson<'a> {
    entry: Entry<'a>,
    decoded: &'a Decoded<'a>,
}

impl Serialize for EntryJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { entry, decoded } = self;
        let in_doubt = if entry.only().is_some() { &[] } else { entry.readings.as_slice() };
        let readings = in_doubt.iter().map(|reading| ReadingJson { vm: decoded.vm_of(reading), reading });
        let mut json = serializer.serialize_struct("Header", 15)?;
        serialize_fields(&mut json, &entry.readings)?;
        json.serialize_field("readings", &Streamed(readings))?;
        json.serialize_field("line", &entry.line)?;
        json.serialize_field("class", &entry.class_name)?;
        json.serialize_field(
            "address",
            &entry.address.map(|address| Hex::word(address, entry.readings[0].format.bits())),
        )?;
        json.serialize_field("notes", &Streamed(entry.remarks.iter().map(ToString::to_string)))?;
        json.end()
    }
}

struct ReadingJson<'a> {
    vm: String,
    reading: &'a Reading<'a>,
}

impl Serialize for ReadingJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut json = serializer.serialize_struct("Reading", 11)?;
        json.serialize_field("vm", &self.vm)?;
        serialize_fields(&mut json, std::slice::from_ref(self.reading))?;
        json.end()
    }
}

/// Each field that all of `readings` agree on; null for the others.
fn serialize_fields<S: SerializeStruct>(json: &mut S, readings: &[Reading]) -> Result<(), S::Error> {
    let address = |field: fn(&Reading) -> Option<u64>| {
        Reading::agreed(readings, |reading| field(reading).map(|value| Hex::word(value, reading.format.bits())))
    };
    json.serialize_field("mark", &address(|it| Some(it.word.0)))?;
    json.serialize_field("state", &Reading::agreed(readings, |it| Some(it.header.state)))?;
    json.serialize_field("age", &Reading::agreed(readings, |it| it.header.age))?;
    json.serialize_field("hash", &Reading::agreed(readings, |it| it.header.hash).map(Hex::int))?;
    json.serialize_field("epoch", &Reading::agreed(readings, |it| it.header.epoch))?;
    json.serialize_field("thread", &address(|it| it.header.thread))?;
    json.serialize_field("thread_name", &Reading::agreed(readings, |it| it.thread_name))?;
    json.serialize_field("pointer", &address(|it| it.header.pointer))?;
    json.serialize_field("class_id", &Reading::agreed(readings, |it| it.header.class_id))?;
    json.serialize_field(
        "class_word",
        &Reading::agreed(readings, |it| it.class_word).map(|it| Hex::word(it.value, it.bits)),
    )
}
