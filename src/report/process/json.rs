//! A JVM and its objects as JSON.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use super::vm::arguments;
use super::wording::address;
use crate::process::{Body, FlagValue, Inspected, Lock, Settings, Slot, SlotKind, Value};
use crate::report::data::{self, Hex};
use crate::report::header::HeaderJson;
use crate::vm::{Bits, Vm};

#[derive(Serialize)]
struct Report<'a> {
    vm: &'a Vm,
    process: Process<'a>,
    headers: Vec<Object<'a>>,
}

#[derive(Serialize)]
struct Process<'a> {
    version: &'a str,
    collector: &'a str,
    arguments: String,
    flags: BTreeMap<&'a str, FlagValue>,
}

#[derive(Serialize)]
struct Object<'a> {
    object: Option<&'a str>,
    #[serde(flatten)]
    lock: LockJson<'a>,
    /// The VM is known, so there is one way to read the word.
    readings: [(); 0],
    #[serde(flatten)]
    body: Option<BodyJson<'a>>,
}

/// An object's place, header and lock.
#[derive(Serialize)]
pub(super) struct LockJson<'a> {
    address: Hex,
    class: &'a str,
    mirror_of: Option<&'a str>,
    #[serde(flatten)]
    header: HeaderJson<'a>,
    bias_expired: Option<bool>,
    monitor: Option<Hex>,
    held: Option<bool>,
    holder: Option<String>,
    blocked: &'a [String],
    waiting: &'a [String],
    unnamed_blocked: u64,
    unnamed_waiting: u64,
}

#[derive(Serialize)]
struct BodyJson<'a> {
    size: Option<u64>,
    fields: Vec<Field<'a>>,
    length: Option<u32>,
    elements_offset: Option<u64>,
    elements: Option<Vec<serde_json::Value>>,
}

#[derive(Serialize)]
struct Field<'a> {
    owner: &'a str,
    name: &'a str,
    r#type: &'a str,
    offset: u64,
    size: u64,
    injected: bool,
    r#static: bool,
    value: serde_json::Value,
}

impl<'a> LockJson<'a> {
    pub(super) fn new(object: &'a Inspected) -> Self {
        let Lock { word, bias, holder, monitor, queues, .. } = &object.lock;
        let thread_name = bias.as_ref().and_then(|bias| bias.thread.as_deref());
        Self {
            address: address(object.address),
            class: &object.class,
            mirror_of: object.mirror_of.as_deref(),
            header: HeaderJson { thread_name, ..HeaderJson::new(*word, &object.lock.recovered(), Bits::B64) },
            bias_expired: bias.as_ref().map(|bias| bias.expired),
            monitor: monitor.map(address),
            held: holder.is_held(),
            holder: holder.name(),
            blocked: &queues.blocked,
            waiting: &queues.waiting,
            unnamed_blocked: queues.unnamed_blocked,
            unnamed_waiting: queues.unnamed_waiting,
        }
    }
}

/// Each object comes with the name that it was asked for by, if it has one.
pub fn write_json<'a>(
    out: impl Write,
    settings: &'a Settings,
    objects: impl Iterator<Item = (Option<&'a str>, &'a Inspected)>,
) -> io::Result<()> {
    let process = Process {
        version: &settings.version,
        collector: settings.collector.name(),
        arguments: arguments(settings),
        flags: settings.flags.iter().copied().collect(),
    };
    let headers = objects.map(|(name, object)| Object {
        object: name,
        lock: LockJson::new(object),
        readings: [],
        body: object.body.as_ref().map(body),
    });
    data::json(out, &Report { vm: &settings.vm, process, headers: headers.collect() })
}

fn body(body: &Body) -> BodyJson<'_> {
    let elements = body.slots.iter().filter_map(|slot| match &slot.kind {
        SlotKind::Element { value: element, .. } => Some(value(element)),
        _ => None,
    });
    BodyJson {
        size: body.size,
        fields: body.slots.iter().filter_map(field).collect(),
        length: body.array.map(|array| array.length),
        elements_offset: body.array.map(|array| array.elements_offset),
        elements: body.array.map(|_| elements.collect()),
    }
}

fn field(Slot { offset, size, kind }: &Slot) -> Option<Field<'_>> {
    let SlotKind::Field { owner, name, type_name, is_static, injected, value: held } = kind else { return None };
    let (offset, size, injected) = (*offset, *size, *injected);
    Some(Field { owner, name, r#type: type_name, offset, size, injected, r#static: *is_static, value: value(held) })
}

fn value(value: &Value) -> serde_json::Value {
    // JSON has no number for these, so they are spelt as Java spells them.
    let real = |number: f64| match number {
        f64::INFINITY => json!("Infinity"),
        f64::NEG_INFINITY => json!("-Infinity"),
        _ if number.is_nan() => json!("NaN"),
        _ => json!(number),
    };
    match value {
        Value::Boolean(value) => json!(value),
        Value::Integer(value) => json!(value),
        Value::Char(unit) => json!(unit),
        // By way of its shortest digits, so that 0.1f is not 0.10000000149.
        Value::Float(value) => real(value.to_string().parse().unwrap_or(f64::NAN)),
        Value::Double(value) => real(*value),
        Value::Null => serde_json::Value::Null,
        Value::Reference { address: at, class, text } => json!({"address": address(*at), "class": class, "text": text}),
    }
}
