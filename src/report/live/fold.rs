//! Shortens a run of like steps to its first and its last.

use std::io::{self, Write};

use super::line::StepWriter;
use crate::live::{Names, Outcome, Step};
use crate::lock::{EventKind, ObjectId, ThreadId};
use crate::mark::Header;
use crate::report::text::grouped;

/// All of a step but its object, its addresses, its hash and its place in a count.
#[derive(PartialEq)]
struct Likeness {
    action: &'static str,
    threads: [Option<ThreadId>; 3],
    class: Option<String>,
    header: Option<Header>,
    /// With the object, if it is not the step's own.
    events: Vec<(EventKind, Option<ObjectId>)>,
}

/// What folds as one: a step, or the two halves of a `sync`.
#[derive(Default)]
pub(super) struct Unit {
    likeness: Vec<Likeness>,
    object: Option<String>,
    pub(super) text: Vec<u8>,
}

impl Unit {
    pub(super) fn add(&mut self, step: &Step, outcome: &Outcome, names: &Names) {
        let object = step.act.object();
        let (snapshot, header) = outcome.object.as_ref().map(|(snapshot, header)| (snapshot, *header)).unzip();
        let events = outcome.events.iter().map(|event| {
            let kind = match event.kind {
                EventKind::Revoked { from, held, stopped, .. } => EventKind::Revoked { count: 0, from, held, stopped },
                other => other,
            };
            (kind, event.object.filter(|&other| Some(other) != object))
        });
        self.likeness.push(Likeness {
            action: step.act.name(),
            threads: [step.act.thread(), snapshot.and_then(|it| it.bias), snapshot.and_then(|it| it.holder)],
            class: object.map(|object| names.class_of(object).to_owned()),
            header: header.map(|header| Header { hash: header.hash.map(|_| 1), pointer: None, ..header }),
            events: events.collect(),
        });
        self.object = object.map(|object| names.object(object).to_owned());
    }
}

/// The first unit of a run is written at once, and the rest when the run ends.
#[derive(Default)]
pub(super) struct Folder {
    like: Vec<Likeness>,
    /// The units after the first: how many, the first of them, and the last two.
    count: u64,
    second_object: Option<String>,
    last_two: [Unit; 2],
}

impl Folder {
    pub(super) fn push(&mut self, out: &mut dyn Write, writer: &StepWriter, unit: Unit) -> io::Result<()> {
        if unit.likeness != self.like {
            self.end_run(out, writer)?;
            self.like = unit.likeness;
            return out.write_all(&unit.text);
        }
        if self.count == 0 {
            self.second_object.clone_from(&unit.object);
        }
        self.count += 1;
        self.last_two.swap(0, 1);
        self.last_two[1] = unit;
        Ok(())
    }

    pub(super) fn end_run(&mut self, out: &mut dyn Write, writer: &StepWriter) -> io::Result<()> {
        let Self { count, second_object, last_two: [before_last, last], .. } = std::mem::take(self);
        if count > 2 {
            let objects = match second_object.zip(before_last.object) {
                Some((first, last)) if first != last => format!(", from {first} to {last}"),
                _ => String::new(),
            };
            writer.write_gap(out, &format!("... {} more like this{objects}", grouped(count - 1)))?;
        } else {
            out.write_all(&before_last.text)?;
        }
        out.write_all(&last.text)
    }
}
