//! The reports of `live` that are not steps: the built-in scenarios, what `--jit` removed, and `--stress`.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use crate::live::Names;
use crate::live::builtin::Builtin;
use crate::live::jit::{Optimisation, Removal};
use crate::live::stress::Findings;
use crate::report::data;
use crate::report::palette::{self, paint};
use crate::report::table::{Column, Table};
use crate::report::text::{counted, grouped, paragraph};
use crate::vm::Vm;

pub(super) fn write_title(out: &mut dyn Write, vm: &Vm, width: usize) -> io::Result<()> {
    let name = vm.to_string();
    let flags = name.split(' ').filter(|word| word.contains("BiasedLocking") && word.contains('='));
    let title = flags.fold(paint(vm.describe_locking(), palette::TITLE), |title, flag| format!("{title}, {flag}"));
    paragraph(out, width, "", &title)?;
    writeln!(out)
}

pub fn write_list(out: &mut dyn Write, builtins: &[Builtin], width: usize) -> io::Result<()> {
    let mut table = Table::new(&[Column::Word("scenario"), Column::Text("shows")]);
    builtins.iter().for_each(|builtin| table.row([builtin.name, builtin.summary()].map(str::to_owned)));
    table.write(out, width)
}

pub fn write_list_json(out: impl Write, builtins: &[Builtin]) -> io::Result<()> {
    let entry = |builtin: &Builtin| json!({"name": builtin.name, "summary": builtin.summary(), "text": builtin.text});
    data::json(out, &json!({"scenarios": builtins.iter().map(entry).collect::<Vec<_>>()}))
}

pub(super) fn write_removals(out: &mut dyn Write, removed: &[Removal], names: &Names, width: usize) -> io::Result<()> {
    if removed.is_empty() {
        return writeln!(out, "The compiler finds no lock to remove.\n");
    }
    writeln!(out, "The compiler removes {}:", counted(removed.len() as u64, "step"))?;
    let mut table =
        Table::new(&[Column::Word("lines"), Column::Word("object"), Column::Number("steps"), Column::Text("why")]);
    let belong_together =
        |a: &Removal, b: &Removal| (a.by, a.thread) == (b.by, b.thread) && (a.object == b.object || a.line == b.line);
    let span = |first: String, last: String| if first == last { first } else { format!("{first} to {last}") };
    for run in removed.chunk_by(belong_together) {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let thread = names.thread(first.thread);
        table.row([
            span(first.line.to_string(), last.line.to_string()),
            span(names.object(first.object).to_owned(), names.object(last.object).to_owned()),
            grouped(run.len() as u64),
            match first.by {
                Optimisation::Elimination => format!("elimination: only {thread} can reach it"),
                Optimisation::Coarsening => format!("coarsening: {thread} unlocks only to lock again"),
            },
        ]);
    }
    table.write(out, width)?;
    writeln!(out)
}

pub fn write_stress(out: &mut dyn Write, vm: &Vm, findings: &Findings, width: usize) -> io::Result<()> {
    write_title(out, vm, width)?;
    let (threads, operations) = (findings.plan.threads as u64, findings.plan.operations);
    let seconds = findings.time.as_secs_f64();
    writeln!(out, "{}, {}, {seconds:.2} s\n", counted(threads, "thread"), counted(operations, "operation"))?;
    if !findings.events.is_empty() {
        let mut table = Table::new(&[Column::Word("event"), Column::Number("count")]);
        findings.events.iter().for_each(|(key, count)| table.row([key.replace('_', " "), grouped(*count)]));
        table.write(out, width)?;
        writeln!(out)?;
    }
    let verdict = if findings.is_sound() { paint("ok: ", palette::GOOD) } else { paint("FAILED: ", palette::BAD) };
    let checks = format!(
        "{} of {} counted, {} changed, {} lost",
        grouped(findings.total),
        counted(findings.increments, "increment"),
        if findings.changed_hashes == 1 { "1 hash".to_owned() } else { format!("{} hashes", findings.changed_hashes) },
        counted(findings.lost_wakeups, "wake-up"),
    );
    paragraph(out, width, &verdict, &checks)
}

pub fn write_stress_json(out: impl Write, vm: &Vm, findings: &Findings) -> io::Result<()> {
    let events: Map<_, _> = findings.events.iter().map(|&(key, count)| (key.to_owned(), Value::from(count))).collect();
    let report = json!({
        "vm": vm,
        "ok": findings.is_sound(),
        "threads": findings.plan.threads,
        "operations": findings.plan.operations,
        "seconds": findings.time.as_secs_f64(),
        "increments": findings.increments,
        "total": findings.total,
        "changed_hashes": findings.changed_hashes,
        "lost_wakeups": findings.lost_wakeups,
        "events": findings.plan.count_events.then_some(events),
    });
    data::json(out, &report)
}
