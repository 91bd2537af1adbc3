//! A scenario's run, for people.

use std::io::{self, Write};

use textwrap::core::display_width;

use super::details::Details;
use super::fold::{Folder, Unit};
use super::line::{StepColumns, StepLine, StepWriter};
use super::summary::write_removals;
use super::why::why;
use super::{Opening, ScenarioReport};
use crate::live::{Act, Names, Outcome, Step};
use crate::report::palette::{self, paint};
use crate::report::text::{paragraph, printable};
use crate::vm::Vm;

/// One long name must not widen every line.
const WIDEST_NAME: usize = 12;
const WIDEST_ACTION: usize = "deflate".len();

#[derive(Clone, Copy)]
pub struct TableOptions {
    pub width: usize,
    pub verbose: bool,
    pub fold: bool,
}

pub struct TableReport<W> {
    out: W,
    vm: Vm,
    options: TableOptions,
    writer: StepWriter,
    folder: Folder,
    unit: Unit,
    /// Whether the last line was a head or a remark, so that a remark needs no blank line.
    is_after_text: bool,
}

impl<W: Write> TableReport<W> {
    pub fn begin(mut out: W, opening: &Opening, options: TableOptions) -> io::Result<Self> {
        let (vm, names) = (*opening.vm, opening.names);
        super::summary::write_title(&mut out, &vm, options.width)?;
        if let Some(removed) = opening.removed {
            write_removals(&mut out, removed, names, options.width)?;
        }
        let widest =
            |names: &mut dyn Iterator<Item = &str>| names.map(display_width).max().unwrap_or(0).min(WIDEST_NAME);
        let columns = StepColumns {
            when: ("line", opening.last_line.to_string().len()),
            who: ("thread", widest(&mut names.threads())),
            action: ("action", WIDEST_ACTION),
            object: ("object", widest(&mut names.objects())),
        };
        let writer = StepWriter::new(columns, vm.bits, options.width);
        writer.write_heads(&mut out)?;
        Ok(Self { out, vm, options, writer, folder: Folder::default(), unit: Unit::default(), is_after_text: true })
    }

    fn end_unit(&mut self) -> io::Result<()> {
        match std::mem::take(&mut self.unit) {
            unit if unit.text.is_empty() => Ok(()),
            unit if self.options.fold => self.folder.push(&mut self.out, &self.writer, unit),
            unit => self.out.write_all(&unit.text),
        }
    }

    fn end_run(&mut self) -> io::Result<()> {
        self.end_unit()?;
        self.folder.end_run(&mut self.out, &self.writer)
    }
}

impl<W: Write> ScenarioReport for TableReport<W> {
    fn step(&mut self, step: &Step, outcome: &Outcome, names: &Names) -> io::Result<()> {
        match &step.act {
            Act::Start(_) if outcome.events.is_empty() => return Ok(()),
            Act::Remark(text) if text.is_empty() => return Ok(()),
            Act::Remark(text) => {
                self.end_run()?;
                if !std::mem::replace(&mut self.is_after_text, true) {
                    writeln!(self.out)?;
                }
                return paragraph(&mut self.out, self.options.width, &paint("# ", palette::TITLE), &printable(text));
            }
            _ => {}
        }
        self.is_after_text = false;
        let object = step.act.object().zip(outcome.object.as_ref());
        let line = StepLine {
            when: &step.line.to_string(),
            who: step.act.thread().map_or("", |thread| names.thread(thread)),
            action: step.act.name(),
            object: object.map_or("", |(object, _)| names.object(object)),
            word: object.map(|(_, (snapshot, header))| (snapshot.word, header)),
            bias: object.and_then(|(_, (snapshot, _))| snapshot.bias).map(|thread| names.thread(thread)),
            why: &why(step, &outcome.events, names, &self.vm),
        };
        self.writer.write(&mut self.unit.text, &line)?;
        if let Some((object, (snapshot, _))) = object.filter(|_| self.options.verbose) {
            for detail in Details::new(object, snapshot, names).lines() {
                self.writer.write_detail(&mut self.unit.text, &detail)?;
            }
        }
        self.unit.add(step, outcome, names);
        if step.opens_sync { Ok(()) } else { self.end_unit() }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.end_run()?;
        self.out.flush()
    }
}
