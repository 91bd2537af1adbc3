//! A scenario's run as one JSON object, whose samples are written as they come.

use std::io::{self, Write};

use serde::Serialize;

use super::details::Details;
use super::why::why;
use super::{Opening, ScenarioReport};
use crate::live::jit::Optimisation;
use crate::live::{Act, Names, Outcome, Step};
use crate::mark::LockState;
use crate::report::data::{Hex, Streamed};
use crate::vm::Vm;

#[derive(Serialize)]
struct Sample<'a> {
    line: usize,
    thread: Option<&'a str>,
    action: &'a str,
    object: &'a str,
    mark: Hex,
    state: LockState,
    bias: Option<&'a str>,
    epoch: Option<u8>,
    hashed: Option<bool>,
    hash: Option<Hex>,
    age: Option<u8>,
    holder: Option<&'a str>,
    why: String,
    #[serde(flatten)]
    details: Option<Details<'a>>,
}

/// A step without an object.
#[derive(Serialize)]
struct OtherStep {
    line: usize,
    thread: Option<String>,
    action: &'static str,
    why: String,
}

#[derive(Serialize)]
struct Removed<'a> {
    line: usize,
    thread: &'a str,
    action: &'a str,
    object: &'a str,
    by: Optimisation,
}

pub struct JsonReport<W> {
    out: W,
    vm: Vm,
    verbose: bool,
    has_samples: bool,
    other_steps: Vec<OtherStep>,
}

impl<W: Write> JsonReport<W> {
    pub fn begin(mut out: W, opening: &Opening, verbose: bool) -> io::Result<Self> {
        member(&mut out, "{\"vm\":", opening.vm)?;
        if let Some(removed) = opening.removed {
            let removed = removed.iter().map(|removal| Removed {
                line: removal.line,
                thread: opening.names.thread(removal.thread),
                action: removal.action.name(),
                object: opening.names.object(removal.object),
                by: removal.by,
            });
            member(&mut out, ",\"removed\":", &Streamed(removed))?;
        }
        out.write_all(b",\"samples\":[")?;
        Ok(Self { out, vm: *opening.vm, verbose, has_samples: false, other_steps: Vec::new() })
    }
}

fn member(out: &mut impl Write, lead: &str, value: &impl Serialize) -> io::Result<()> {
    out.write_all(lead.as_bytes())?;
    Ok(serde_json::to_writer(out, value)?)
}

impl<W: Write> ScenarioReport for JsonReport<W> {
    fn step(&mut self, step: &Step, outcome: &Outcome, names: &Names) -> io::Result<()> {
        let (line, action) = (step.line, step.act.name());
        let thread = step.act.thread().map(|thread| names.thread(thread));
        let why = why(step, &outcome.events, names, &self.vm);
        let Some((object, (snapshot, header))) = step.act.object().zip(outcome.object.as_ref()) else {
            if !(why.is_empty() && matches!(step.act, Act::Start(_) | Act::Remark(_))) {
                self.other_steps.push(OtherStep { line, thread: thread.map(str::to_owned), action, why });
            }
            return Ok(());
        };
        let sample = Sample {
            line,
            thread,
            action,
            object: names.object(object),
            mark: Hex::word(snapshot.word.0, self.vm.bits),
            state: header.state,
            bias: snapshot.bias.map(|thread| names.thread(thread)),
            epoch: header.epoch,
            // A word that is a pointer shows neither age nor hash.
            hashed: header.age.map(|_| header.hash.is_some()),
            hash: header.hash.map(Hex::int),
            age: header.age,
            holder: snapshot.holder.map(|thread| names.thread(thread)),
            why,
            details: self.verbose.then(|| Details::new(object, snapshot, names)),
        };
        member(&mut self.out, if std::mem::replace(&mut self.has_samples, true) { "," } else { "" }, &sample)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn finish(&mut self, error: Option<&str>) -> io::Result<()> {
        member(&mut self.out, "],\"other_steps\":", &self.other_steps)?;
        member(&mut self.out, ",\"error\":", &error)?;
        self.out.write_all(b"}\n")?;
        self.flush()
    }
}
