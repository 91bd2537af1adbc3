//! One VM's bit layouts, by state.

use std::io::{self, Write};

use serde::Serialize;

use super::diagram::{bit_range, bit_row, look};
use super::wording::{OTHER_NAMES, painted_state};
use crate::mark::{LockState, MarkFormat, Part, Segment};
use crate::paste::Remark;
use crate::report::data;
use crate::report::palette::{self, paint};
use crate::report::text::paragraph;
use crate::vm::Vm;

fn layouts(vm: &Vm) -> impl Iterator<Item = (LockState, Vec<Segment>)> {
    let format = MarkFormat::of(vm);
    LockState::ALL
        .into_iter()
        .filter(move |&state| format.has_state(state))
        .map(move |state| (state, format.segments(state)))
}

fn note(vm: &Vm) -> Option<String> {
    vm.release.has_cms().then(|| Remark::Cms.to_string())
}

pub fn write_legend(out: &mut dyn Write, width: usize, vm: &Vm) -> io::Result<()> {
    paragraph(out, width, &paint("VM: ", palette::TITLE), &vm.describe_locking())?;
    paragraph(out, width, "", "The most significant bit is first. A digit is fixed by the state; a dot is unused.")?;
    for (state, segments) in layouts(vm) {
        let symbol = |segment: &Segment, bit: u32| match segment.fixed {
            Some(value) => char::from(b'0' + (value >> (bit - segment.shift) & 1) as u8),
            None => look(segment.part).0,
        };
        let keys = segments.iter().filter(|segment| segment.part != Part::Unused).map(|segment| {
            let (letter, name, style) = look(segment.part);
            let letter = if segment.fixed.is_some() { String::new() } else { format!("{letter} = ") };
            // No-break spaces keep a key on one line.
            paint(format!("{letter}{name} {}", bit_range(segment)).replace(' ', "\u{a0}"), style)
        });
        writeln!(out, "\n{}\n  {}", painted_state(state), bit_row(&segments, symbol))?;
        let mut wrapped = Vec::new();
        paragraph(&mut wrapped, width, "  ", &keys.collect::<Vec<_>>().join(", "))?;
        out.write_all(String::from_utf8_lossy(&wrapped).replace('\u{a0}', " ").as_bytes())?;
    }
    note(vm).map_or(Ok(()), |note| paragraph(out, width, "  ", &note))?;
    writeln!(out)?;
    paragraph(out, width, "", OTHER_NAMES)
}

pub fn write_legend_json(out: impl Write, vm: &Vm) -> io::Result<()> {
    #[derive(Serialize)]
    struct Legend<'a> {
        vm: &'a Vm,
        states: Vec<State>,
        notes: Vec<String>,
    }
    #[derive(Serialize)]
    struct State {
        state: LockState,
        fields: Vec<Field>,
    }
    #[derive(Serialize)]
    struct Field {
        name: &'static str,
        shift: u32,
        width: u32,
        value: Option<u64>,
    }

    let field = |it: &Segment| Field { name: look(it.part).1, shift: it.shift, width: it.width, value: it.fixed };
    let states = layouts(vm).map(|(state, segments)| State { state, fields: segments.iter().map(field).collect() });
    data::json(out, &Legend { vm, states: states.collect(), notes: Vec::from_iter(note(vm)) })
}
