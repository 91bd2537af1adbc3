//! A scenario's run as a JOL experiment would print it.

use std::io::{self, Write};

use super::{Opening, ScenarioReport};
use crate::live::{Names, Outcome, Seen};
use crate::report::header::{write_jol_banner, write_jol_rows};
use crate::vm::Vm;

pub struct JolReport<W> {
    out: W,
    vm: Vm,
}

impl<W: Write> JolReport<W> {
    pub fn begin(mut out: W, opening: &Opening) -> io::Result<Self> {
        write_jol_banner(&mut out, opening.vm)?;
        Ok(Self { out, vm: *opening.vm })
    }
}

impl<W: Write> ScenarioReport for JolReport<W> {
    fn step(&mut self, Outcome { step, seen, .. }: &Outcome, names: &Names) -> io::Result<()> {
        let Some(&Seen { object, ref snapshot, ref header }) = seen.as_ref() else { return Ok(()) };
        let thread = step.act.thread().map_or(String::new(), |thread| format!("{} ", names.thread(thread)));
        writeln!(self.out, "\n**** line {}: {thread}{} {}", step.line, step.act.name(), names.object(object))?;
        write_jol_rows(&mut self.out, names.class_of(object), snapshot.word, header, &self.vm)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
