//! A heap report as JSON.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::duplicates::{kind_name, parts};
use super::{HeapReport, evidence};
use crate::heap::{Amount, Bytes, Duplicates, Group, Histogram, Row};
use crate::report::data::{self, Hex};
use crate::vm::Vm;

#[derive(Serialize)]
struct Document<'a> {
    vm: &'a Vm,
    evidence: Vec<Value>,
    assumed: &'a [&'static str],
    measured: Vec<Value>,
    partial: bool,
    problems: Vec<String>,
    #[serde(flatten)]
    heap: Classes<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    footprint: Option<Footprint<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duplicates: Option<Repeats<'a>>,
}

#[derive(Serialize)]
struct Classes<'a> {
    total: Figures,
    classes: Vec<Class<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    projections: Vec<Projection<'a>>,
}

#[derive(Serialize)]
struct Projection<'a> {
    vm: &'a Vm,
    total: Figures,
    classes: Vec<Class<'a>>,
}

#[derive(Serialize)]
struct Class<'a> {
    name: &'a str,
    #[serde(flatten)]
    figures: Figures,
    loader: Option<Hex>,
}

#[derive(Serialize)]
struct Figures {
    instances: u64,
    bytes: u64,
    header: u64,
    data: u64,
    padding: u64,
}

#[derive(Serialize)]
struct Footprint<'a> {
    root_classes: &'a [String],
    roots: u64,
    #[serde(flatten)]
    reached: Classes<'a>,
}

#[derive(Serialize)]
struct Repeats<'a> {
    saving: u64,
    kinds: Vec<Value>,
    groups: Vec<Repeat<'a>>,
}

#[derive(Serialize)]
struct Repeat<'a> {
    kind: &'static str,
    class: &'a str,
    copies: u64,
    saving: u64,
    value: String,
    length: Option<u32>,
    cut: bool,
}

pub fn json(out: impl Write, report: &HeapReport) -> io::Result<()> {
    let inventory = report.inventory;
    let document = Document {
        vm: &inventory.vm,
        evidence: evidence::lines(inventory)
            .into_iter()
            .map(|(about, text)| json!({"about": about, "text": text}))
            .collect(),
        assumed: &inventory.evidence.unsettled,
        measured: (inventory.measured.iter())
            .map(|class| json!({"name": class.class, "size": class.by_addresses, "size_by_fields": class.by_fields}))
            .collect(),
        partial: !inventory.shortfalls.is_empty(),
        problems: inventory.shortfalls.iter().map(evidence::shortfall).collect(),
        heap: classes(report.histogram, report),
        footprint: report.reach.map(|reach| Footprint {
            root_classes: &reach.root_classes,
            roots: reach.roots,
            reached: classes(&reach.histogram, report),
        }),
        duplicates: report.duplicates.map(repeats),
    };
    data::json(out, &document)
}

fn classes<'a>(histogram: &'a Histogram, report: &HeapReport<'a>) -> Classes<'a> {
    let on = |projection: Option<usize>| {
        let figures = |amount: &Amount| {
            let bytes @ Bytes { header, data, padding } = projection.map_or(amount.bytes, |at| amount.projected[at]);
            Figures { instances: amount.instances, bytes: bytes.total(), header, data, padding }
        };
        let class = |row: &'a Row| Class {
            name: &row.name,
            figures: figures(&row.amount),
            loader: row.loader.map(|id| Hex::word(id, report.inventory.evidence.vm.bits)),
        };
        (figures(&histogram.total), histogram.rows.iter().map(class).collect())
    };
    let projections = report.projections.iter().enumerate().map(|(at, vm)| {
        let (total, classes) = on(Some(at));
        Projection { vm, total, classes }
    });
    let (total, classes) = on(None);
    Classes { total, classes, projections: projections.collect() }
}

fn repeats(duplicates: &Duplicates) -> Repeats<'_> {
    let kinds = duplicates.subtotals.iter().map(|subtotal| {
        json!({
            "kind": kind_name(subtotal.kind),
            "values": subtotal.groups,
            "extra_copies": subtotal.redundant,
            "saving": subtotal.saving,
        })
    });
    Repeats {
        saving: duplicates.saving(),
        kinds: kinds.collect(),
        groups: duplicates.groups.iter().map(repeat).collect(),
    }
}

fn repeat(group: &Group) -> Repeat<'_> {
    let (value, length, cut) = parts(&group.value);
    let Group { kind, copies, saving, .. } = *group;
    Repeat { kind: kind_name(kind), class: &group.class, copies, saving, value, length, cut }
}
