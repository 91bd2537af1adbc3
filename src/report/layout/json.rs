//! Layouts and comparisons as JSON.

use std::io::{self, Write};

use serde::Serialize;

use crate::layout::{Content, Gap, PlacedField};
use crate::report::data::{self, Streamed};
use crate::survey::Object;
use crate::survey::cache_line::CacheLine;
use crate::survey::comparison::{Comparison, Row};
use crate::vm::Vm;

#[derive(Serialize)]
struct Layouts<'a, C> {
    vm: &'a Vm,
    classes: C,
    errors: &'a [String],
}

#[derive(Serialize)]
struct ClassJson<'a> {
    name: &'a str,
    size: u64,
    header: u64,
    data: u64,
    padding: u64,
    shed: Option<u64>,
    elements_offset: Option<u64>,
    fields: Vec<FieldJson<'a>>,
    gaps: Vec<GapJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shared_lines: Option<Vec<SharedLineJson<'a>>>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct FieldJson<'a> {
    owner: &'a str,
    name: &'a str,
    r#type: &'a str,
    offset: u64,
    size: u64,
    volatile: bool,
    injected: bool,
}

#[derive(Serialize)]
struct GapJson {
    offset: u64,
    size: u64,
    cause: &'static str,
}

#[derive(Serialize)]
struct SharedLineJson<'a> {
    fields: [&'a str; 2],
    shared: u64,
    placements: u64,
}

pub fn layouts(
    out: impl Write,
    vm: &Vm,
    objects: &[&Object],
    line: Option<CacheLine>,
    errors: &[String],
) -> io::Result<()> {
    data::json(out, &Layouts { vm, classes: Streamed(objects.iter().map(|object| class(object, vm, line))), errors })
}

fn class<'a>(object: &'a Object, vm: &Vm, line: Option<CacheLine>) -> ClassJson<'a> {
    let (regions, footprint) = (object.regions(), object.footprint());
    let (mut fields, mut gaps) = (Vec::with_capacity(regions.len()), Vec::new());
    for region in regions {
        match region.content {
            Content::Field(PlacedField { owner, shape, offset, size }) => {
                let (volatile, injected) = (shape.volatile, shape.injected);
                fields.push(FieldJson {
                    owner,
                    name: &shape.name,
                    r#type: &shape.type_name,
                    offset,
                    size,
                    volatile,
                    injected,
                });
            }
            Content::Gap(gap) => gaps.push(GapJson { offset: region.offset, size: region.size, cause: cause(gap) }),
            _ => {}
        }
    }
    let shared_lines = line.map(|line| {
        let pairs = line.volatile_neighbours(&object.fields(), vm).into_iter();
        pairs
            .map(|pair| SharedLineJson {
                fields: [&pair.first.shape.name, &pair.second.shape.name],
                shared: pair.sharing.shared,
                placements: pair.sharing.placements,
            })
            .collect()
    });
    ClassJson {
        name: object.name(),
        size: footprint.size,
        header: footprint.header,
        data: footprint.data,
        padding: footprint.padding,
        shed: object.bytes_to_shed(),
        elements_offset: elements_offset(object),
        fields,
        gaps,
        shared_lines,
        notes: object.caveats(),
    }
}

fn cause(gap: Gap) -> &'static str {
    match gap {
        Gap::FieldAlignment => "field_alignment",
        Gap::SuperclassAlignment => "superclass_alignment",
        Gap::Contended => "contended",
        Gap::ObjectAlignment => "object_alignment",
    }
}

fn elements_offset(object: &Object) -> Option<u64> {
    object.as_array().map(|(_, layout)| layout.elements_offset())
}

#[derive(Serialize)]
struct ComparisonJson<'a, C> {
    vms: &'a [Vm],
    classes: C,
    errors: &'a [String],
}

/// Each list has an item for each VM.
#[derive(Serialize)]
struct RowJson<'a> {
    name: &'a str,
    sizes: Vec<Option<u64>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    elements_offsets: Vec<u64>,
    fields: Vec<FieldRowJson<'a>>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct FieldRowJson<'a> {
    owner: &'a str,
    name: &'a str,
    offsets: Vec<Option<u64>>,
    sizes: Vec<Option<u64>>,
}

pub fn comparison(out: impl Write, comparison: &Comparison, errors: &[String]) -> io::Result<()> {
    data::json(
        out,
        &ComparisonJson { vms: &comparison.vms, classes: Streamed(comparison.rows.iter().map(row)), errors },
    )
}

fn row<'a>(row: &Row<'a>) -> RowJson<'a> {
    let fields = row.fields().into_iter().map(|each| FieldRowJson {
        owner: each.field.owner,
        name: &each.field.shape.name,
        offsets: each.places.iter().map(|place| place.map(|field| field.offset)).collect(),
        sizes: each.places.iter().map(|place| place.map(|field| field.size)).collect(),
    });
    RowJson {
        name: row.name,
        sizes: (0..row.objects.len()).map(|column| row.size(column)).collect(),
        elements_offsets: row.objects.iter().flatten().filter_map(|object| elements_offset(object)).collect(),
        fields: fields.collect(),
        notes: row.caveats(),
    }
}
