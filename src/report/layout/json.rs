//! Layouts and comparisons as JSON.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use crate::layout::{Content, Gap, PlacedField};
use crate::parallel;
use crate::report::data::{self, Streamed, put};
use crate::survey::Object;
use crate::survey::cache_line::{CacheLine, Neighbours};
use crate::survey::comparison::{Comparison, Row};
use crate::vm::Vm;

/// A batch of classes has at most this many bytes of fields, which bounds its JSON.
const BATCH_BYTES: u64 = 64 << 10;
const BATCHES_AT_ONCE: usize = 32;

pub fn layouts(
    mut out: impl Write,
    vm: &Vm,
    objects: &[&Object],
    line: Option<CacheLine>,
    errors: &[String],
) -> io::Result<()> {
    let out = &mut out;
    put(out, r#"{"vm":"#, vm)?;
    out.write_all(br#","classes":["#)?;
    // Writing JSON is a third of the run, so batches are prepared on every core, a few at a time.
    let widest = objects.iter().map(|object| object.footprint().data).max().unwrap_or(0);
    let size = (BATCH_BYTES / widest.max(1)).clamp(1, 64) as usize;
    let batches: Vec<_> = (0..).step_by(size).zip(objects.chunks(size)).collect();
    let prepare = |&(start, batch): &(usize, &[&Object]), text: &mut Vec<u8>| {
        text.clear();
        data::objects(text, start, batch.iter(), |text, object| class(text, object, vm, line)).map(|()| text.clone())
    };
    let mut prepared = batches.chunks(BATCHES_AT_ONCE).flat_map(|round| parallel::map(round, 1, prepare));
    prepared.try_for_each(|text| out.write_all(&text?))?;
    put(out, r#"],"errors":"#, errors)?;
    writeln!(out, "}}")
}

fn class(out: &mut Vec<u8>, object: &Object, vm: &Vm, line: Option<CacheLine>) -> io::Result<()> {
    let (regions, footprint) = (object.regions(), object.footprint());
    put(out, r#""name":"#, object.name())?;
    put(out, r#","size":"#, footprint.size)?;
    put(out, r#","header":"#, footprint.header)?;
    put(out, r#","data":"#, footprint.data)?;
    put(out, r#","padding":"#, footprint.padding)?;
    put(out, r#","shed":"#, object.bytes_to_shed())?;
    put(out, r#","elements_offset":"#, elements_offset(object))?;

    out.write_all(br#","fields":["#)?;
    let fields = regions
        .iter()
        .filter_map(|region| if let Content::Field(field) = &region.content { Some(field) } else { None });
    data::objects(out, 0, fields, field)?;
    out.write_all(br#"],"gaps":["#)?;
    let gaps = regions
        .iter()
        .filter_map(|region| if let Content::Gap(gap) = region.content { Some((region, gap)) } else { None });
    data::objects(out, 0, gaps, |out, (region, gap)| {
        put(out, r#""offset":"#, region.offset)?;
        put(out, r#","size":"#, region.size)?;
        put(out, r#","cause":"#, cause(gap))
    })?;
    put(out, r#"],"notes":"#, object.caveats())?;
    if let Some(line) = line {
        let pairs = line.volatile_neighbours(&object.fields(), vm);
        let shared_lines = pairs.iter().map(|Neighbours { first, second, sharing }| {
            json!({"fields": [&first.shape.name, &second.shape.name], "shared": sharing.shared, "placements": sharing.placements})
        });
        put(out, r#","shared_lines":"#, Streamed(shared_lines))?;
    }
    Ok(())
}

fn field(out: &mut Vec<u8>, field: &PlacedField) -> io::Result<()> {
    put(out, r#""owner":"#, field.owner)?;
    put(out, r#","name":"#, &field.shape.name)?;
    put(out, r#","type":"#, &field.shape.type_name)?;
    put(out, r#","offset":"#, field.offset)?;
    put(out, r#","size":"#, field.size)?;
    put(out, r#","volatile":"#, field.shape.volatile)?;
    put(out, r#","injected":"#, field.shape.injected)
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
