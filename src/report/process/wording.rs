//! Locks and values in words.

use crate::process::{Holder, Inspected, Value};
use crate::report::data::Hex;
use crate::report::text::{grouped, printable, short};
use crate::vm::Bits;

/// Only 64-bit VMs are read.
pub(super) fn address(value: u64) -> Hex {
    Hex::word(value, Bits::B64)
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", printable(text))
}

/// The class; for a `Class` object, the class that it stands for.
pub(super) fn class(object: &Inspected) -> String {
    let name = object.mirror_of.as_ref().map_or(object.class.clone(), |class| format!("{class}.class"));
    printable(&name).into_owned()
}

pub(super) fn holder(holder: &Holder) -> String {
    match holder {
        Holder::Nobody => "none".to_owned(),
        Holder::Thread { name, .. } => quoted(name),
        Holder::Unmounted(id) => format!("thread #{id} (unmounted)"),
        Holder::Unknown => "unknown (held, by a thread that was not found)".to_owned(),
        Holder::PerhapsBiasOwner => "unknown (a biased lock is held or not with the same word)".to_owned(),
    }
}

/// Up to `limit` names, and a count of the rest.
pub(super) fn threads(names: &[String], unnamed: u64, limit: usize) -> String {
    let mut parts: Vec<String> = names.iter().take(limit).map(|name| quoted(name)).collect();
    if names.len() > limit {
        parts.push(format!("{} more", grouped((names.len() - limit) as u64)));
    }
    if unnamed > 0 {
        parts.push(format!("{} unnamed", grouped(unnamed)));
    }
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}

/// A reference gives its class only where that is not the `declared` one.
pub(super) fn value(value: &Value, declared: &str) -> String {
    match value {
        Value::Boolean(value) => value.to_string(),
        Value::Integer(value) => value.to_string(),
        Value::Char(unit) => match char::from_u32((*unit).into()) {
            Some(letter) => format!("'{}'", printable(&letter.to_string())),
            None => format!("'\\u{{{unit:x}}}'"),
        },
        Value::Float(value) => format!("{value:?}"),
        Value::Double(value) => format!("{value:?}"),
        Value::Null => "null".to_owned(),
        Value::Reference { text: Some(text), .. } => quoted(text),
        Value::Reference { address, class: Some(class), .. } if class == declared => format!("{address:#x}"),
        Value::Reference { address, class: Some(class), .. } => format!("{} {address:#x}", short(class)),
        Value::Reference { address, class: None, .. } => format!("{address:#x} (not a valid object)"),
    }
}
