//! Reads a scenario, runs it and reports it, as its lines come.

use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result, anyhow};

use super::source::Source;
use super::{Args, Format, choose_vm};
use crate::cli::Console;
use crate::live::{Act, Parser, Runner, ScenarioError, Step, jit};
use crate::report::live::{JolReport, JsonReport, Opening, ScenarioReport, TableOptions, TableReport};
use crate::vm::Vm;

/// More threads than this, left blocked at the end, are only counted.
const NAMED_AT_END: usize = 5;

pub(super) struct Play<'a> {
    args: &'a Args,
    console: &'a Console,
    source: Source,
    parser: Parser,
}

impl<'a> Play<'a> {
    pub(super) fn new(args: &'a Args, console: &'a Console, source: Source) -> Self {
        Self { args, console, source, parser: Parser::default() }
    }

    pub(super) fn run(mut self) -> Result<()> {
        if self.args.jit {
            self.source.read_to_end()?;
        }
        if self.source.is_typed {
            self.console.note("type a step on each line, such as 'new a A' and then 't1 lock a'; end with Ctrl-D");
        }
        // The VM is settled by the first step, since a `vm` line can only come before it.
        let is_remark = |step: &Step| matches!(step.act, Act::Remark(_));
        let mut steps = Vec::new();
        while let Some(more) = self.next_steps()? {
            let acts = !more.iter().all(is_remark);
            steps.extend(more);
            if acts {
                break;
            }
        }
        let (vm, is_scenarios_own) = choose_vm(self.args, self.parser.vm.as_ref(), &self.source.name, self.console)?;
        let mut runner = Runner::new(&vm)?;
        if steps.iter().all(is_remark) {
            self.console.note(format_args!("{} has no steps", self.source.name));
        }
        if self.source.is_builtin && !is_scenarios_own {
            // They tell what happens on another VM.
            steps.retain(|step| !is_remark(step));
        }
        let last_line = steps.last().map_or(0, |step| step.line);
        let mut removed = None;
        if self.args.jit {
            self.rehearse(&vm, &steps)?;
            let (kept, removals) = jit::optimise(steps);
            (steps, removed) = (kept, Some(removals));
        }
        let opening = Opening { vm: &vm, names: &self.parser.names, last_line, removed: removed.as_deref() };
        let mut report = self.begin_report(&opening)?;

        let result = self.play_all(&mut runner, &mut *report, steps);
        let finished = report.finish(result.as_ref().err().map(|error| format!("{error:#}")).as_deref());
        result?;
        finished?;
        let mut unfinished = runner.unfinished(&self.parser.names);
        unfinished
            .by_ref()
            .take(NAMED_AT_END)
            .for_each(|plight| self.console.note(format_args!("at the end, {plight}")));
        if let more @ 1.. = unfinished.count() {
            self.console.note(format_args!("and {more} more are blocked or waiting"));
        }
        Ok(())
    }

    /// Runs the scenario unseen, so that an optimisation cannot hide a mistake in it.
    fn rehearse(&self, vm: &Vm, steps: &[Step]) -> Result<()> {
        let (mut runner, names) = (Runner::new(vm)?, &self.parser.names);
        let run = |step| runner.run(step, names).and_then(|_| runner.check_for_deadlock(names));
        steps.iter().try_for_each(run).or_else(|error| self.refuse(error))
    }

    fn begin_report(&self, opening: &Opening) -> io::Result<Box<dyn ScenarioReport>> {
        let plain = || BufWriter::new(io::stdout().lock());
        let Args { verbose, no_fold, .. } = *self.args;
        Ok(match self.args.format {
            Format::Json => Box::new(JsonReport::begin(plain(), opening, verbose)?),
            Format::Jol => Box::new(JolReport::begin(plain(), opening)?),
            Format::Table => {
                let options = TableOptions { width: self.console.width, verbose, fold: !no_fold };
                Box::new(TableReport::begin(BufWriter::new(self.console.styled_stdout()), opening, options)?)
            }
        })
    }

    fn play_all(&mut self, runner: &mut Runner, report: &mut dyn ScenarioReport, first: Vec<Step>) -> Result<()> {
        let mut next = Some(first);
        while let Some(steps) = next {
            let names = &self.parser.names;
            for step in &steps {
                let verdict = match runner.run(step, names) {
                    Ok(outcome) => report.step(step, &outcome, names).map(|()| runner.check_for_deadlock(names))?,
                    Err(error) => Err(error),
                };
                if let Err(error) = verdict {
                    report.flush()?;
                    self.refuse(error)?;
                    break;
                }
            }
            report.flush()?;
            next = self.next_steps()?;
        }
        Ok(())
    }

    fn next_steps(&mut self) -> Result<Option<Vec<Step>>> {
        if self.source.is_typed {
            write!(io::stderr(), "> ").context("cannot prompt")?;
        }
        let Some(text) = self.source.next_lines()? else { return Ok(None) };
        self.parser.read(&text).or_else(|error| self.refuse(error).map(|()| Vec::new())).map(Some)
    }

    /// Ends the run, unless someone is typing who can try again.
    fn refuse(&self, error: ScenarioError) -> Result<()> {
        if self.source.is_typed && error.changed_nothing() {
            self.console.error(error);
            Ok(())
        } else {
            Err(anyhow!("{}, {error}", self.source.name))
        }
    }
}
