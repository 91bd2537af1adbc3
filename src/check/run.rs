//! Evaluates every rule of a file on each VM that it applies to.

use std::cell::LazyCell;
use std::path::PathBuf;

use itertools::Itertools;

use super::baseline::{self, Baseline, Classes, Recorded, Scope};
use super::file::CheckFile;
use super::finding::{Finding, Heading, Obstacle, Report, Verdict};
use super::rules::ClassRule;
use super::surveys::Surveys;
use super::targets::{Target, Targets};
use super::{CheckError, classes, encodings, footprints, headers};
use crate::classes::Jdk;
use crate::input::Encoding;
use crate::process;
use crate::vm::{Vm, VmSpec};

/// What the command line adds to a check file.
#[derive(Default)]
pub struct Setting {
    /// A VM that each rule without its own applies to as well.
    pub vm: Option<VmSpec>,
    /// The JDK of that VM, whose own classes and library are the truth for its release.
    pub jdk: Option<Jdk>,
    /// Searched after the file's own.
    pub class_path: Vec<PathBuf>,
    /// The one module of a Maven build whose classes are judged.
    pub maven_module: Option<PathBuf>,
    pub encoding: Encoding,
    /// Whether to record the baseline anew first.
    pub update: bool,
}

struct Run<'a> {
    file: &'a CheckFile,
    setting: &'a Setting,
    targets: Targets<'a>,
    surveys: Surveys<'a>,
    findings: Vec<Finding>,
    notes: Vec<String>,
}

pub fn run(file: &CheckFile, setting: &Setting) -> Result<Report, CheckError> {
    if setting.update && file.rules.baseline.is_none() {
        return Err(CheckError::NothingToUpdate(file.name.clone()));
    }
    let (targets, surveys) = (Targets::new(file, setting)?, Surveys::open(file, setting)?);
    let mut run = Run { file, setting, targets, surveys, findings: Vec::new(), notes: Vec::new() };
    if run.surveys.are_all_elsewhere() {
        run.notes.push(format!("this module has none of the inputs of {}, so no class is checked here", file.name));
    } else {
        run.classes()?;
        run.footprints()?;
        run.baseline()?;
    }
    run.headers()?;
    run.encodings()?;
    run.unreadable_inputs();
    run.uncovered_vm();

    let Run { mut findings, notes, targets, surveys, .. } = run;
    findings.sort_by_key(|finding| finding.heading.line);
    let notes = [notes, targets.notes, surveys.notes].into_iter().flatten().unique();
    Ok(Report { file: file.name.clone(), findings, notes: notes.collect() })
}

impl Run<'_> {
    fn classes(&mut self) -> Result<(), CheckError> {
        let file = self.file;
        for (at, (rule, &line)) in file.rules.classes.iter().zip(&file.lines.classes).enumerate() {
            let heading = Heading::in_list("classes", at, line, rule.class.clone(), &rule.note);
            for target in self.targets.of_rule(rule.vm.as_ref(), line)? {
                if let Some(mut verdict) = self.class_rule(rule, &target.vm)? {
                    verdict.errors.extend(target.doubts_on_layouts());
                    self.add(&heading, target.vm, verdict);
                }
            }
        }
        Ok(())
    }

    /// There is no verdict on a rule that is about another module's classes.
    fn class_rule(&mut self, rule: &ClassRule, vm: &Vm) -> Result<Option<Verdict>, CheckError> {
        let mut surveyed = self.surveys.own(vm)?;
        if let Some(request) = classes::standing_alone(rule).filter(|_| surveyed.select(&rule.class).is_empty()) {
            surveyed = self.surveys.alone(request, vm)?;
        }
        let selection = surveyed.select(&rule.class);
        if !selection.is_empty() {
            return Ok(Some(classes::evaluate(rule, selection, vm, self.file.rules.cache_line)));
        }
        if !surveyed.survey.problems.is_empty() {
            return Ok(Some(Verdict::stopped_by(surveyed.unreadable())));
        }
        if !self.surveys.are_a_part() {
            return Ok(Some(Verdict::error(format_args!("no class in \"inputs\" matches '{}'", rule.class))));
        }
        let is_nowhere = self.surveys.others(vm)?.is_some_and(|others| others.select(&rule.class).is_empty());
        let cause = format!("no class of any module matches '{}'; if one is new, run `mvn compile`", rule.class);
        Ok(is_nowhere.then(|| Verdict::error(cause)))
    }

    fn footprints(&mut self) -> Result<(), CheckError> {
        let file = self.file;
        for (at, (rule, &line)) in file.rules.footprints.iter().zip(&file.lines.footprints).enumerate() {
            let heading = Heading::in_list("footprints", at, line, rule.expression.clone(), &rule.note);
            for target in self.targets.of_rule(rule.vm.as_ref(), line)? {
                // Surveying the inputs is what reports those that cannot be read.
                self.surveys.own(&target.vm)?;
                let (catalog, may_come_later) = (self.surveys.catalog(&target.vm)?, self.surveys.lack_modules());
                if let Some(mut verdict) = footprints::evaluate(rule, &catalog, &target.vm, may_come_later) {
                    verdict.errors.extend(target.doubts_on_layouts());
                    self.findings.push(Finding { heading: heading.clone(), vm: target.vm, verdict });
                }
            }
        }
        Ok(())
    }

    fn baseline(&mut self) -> Result<(), CheckError> {
        let file = self.file;
        let Some(rule) = &file.rules.baseline else { return Ok(()) };
        let (path, scope) = (file.path(&rule.file), Scope::of(rule));
        let stored = LazyCell::new(|| Baseline::read(&path));
        let targets = self.targets.of_baseline(|vm| stored.as_ref().is_ok_and(|stored| stored.on(vm).is_some()))?;
        let mut today = Vec::new();
        for target in &targets {
            today.push((target.vm, self.record(target, &scope)?));
        }

        let heading = Heading::of_key("baseline", file.lines.baseline, rule.file.display().to_string());
        if self.setting.update {
            return self.update(path.clone(), today, &heading);
        }
        for (vm, recording) in today {
            let verdict = match (&*stored, recording) {
                (Err(error), _) => Verdict::error(error),
                (_, Err(obstacles)) => Verdict::stopped_by(obstacles),
                (Ok(stored), Ok(Recorded { classes, what_if })) => {
                    Verdict { remarks: Vec::from_iter(what_if), ..self.compare(stored, &classes, &scope, &vm)? }
                }
            };
            self.add(&heading, vm, verdict);
        }
        Ok(())
    }

    fn record(&mut self, target: &Target, scope: &Scope) -> Result<Recording, CheckError> {
        let doubts = target.doubts_on_layouts();
        if !doubts.is_empty() {
            return Ok(Err(doubts));
        }
        Ok(baseline::record(&*self.surveys.own(&target.vm)?, scope, self.surveys.are_a_part()))
    }

    fn update(&mut self, path: PathBuf, today: Vec<(Vm, Recording)>, heading: &Heading) -> Result<(), CheckError> {
        let mut vms = Vec::new();
        for (vm, recording) in today {
            let Recorded { classes, what_if } =
                recording.map_err(|obstacles| CheckError::NotRecorded { path: path.clone(), obstacles })?;
            if self.targets.is_added(&vm) && !self.file.rules.vms.is_empty() {
                self.notes.push(format!("JDK {vm} is not in \"vms\", so an update that does not name it will drop it"));
            }
            self.add(
                heading,
                vm,
                Verdict { checked: classes.len(), remarks: Vec::from_iter(what_if), ..Verdict::default() },
            );
            vms.push((vm, classes));
        }
        Baseline::new(vms).write(&path)?;
        self.notes.push(format!("wrote {}", path.display()));
        Ok(())
    }

    fn compare(&mut self, stored: &Baseline, now: &Classes, scope: &Scope, vm: &Vm) -> Result<Verdict, CheckError> {
        let Some(before) = stored.on(vm) else {
            let first = if self.targets.is_added(vm) { format!("add \"{vm}\" to \"vms\" and ") } else { String::new() };
            return Ok(Verdict::error(format_args!(
                "the baseline has no layouts for JDK {vm}; {first}record them with `oopscope check --update`"
            )));
        };
        if scope.needs_types() && !stored.has_types() {
            let cause = "the baseline has no types, so it cannot show boxing; `oopscope check --update` records them";
            return Ok(Verdict::error(cause));
        }
        if !self.surveys.are_a_part() {
            return Ok(baseline::compare(before, now, scope, |_| false));
        }
        let others = self.surveys.others(vm)?;
        let elsewhere: Option<foldhash::HashSet<&str>> = others.as_ref().map(|others| others.survey.names().collect());
        Ok(baseline::compare(before, now, scope, |name| elsewhere.as_ref().is_none_or(|names| names.contains(name))))
    }

    fn headers(&mut self) -> Result<(), CheckError> {
        let file = self.file;
        for (at, (rule, &line)) in file.rules.headers.iter().zip(&file.lines.headers).enumerate() {
            let heading = Heading::in_list("headers", at, line, headers::topic(rule), &rule.note);
            for target in self.targets.of_rule(rule.vm.as_ref(), line)? {
                let mut verdict = headers::evaluate(rule, &target.vm, file, self.setting.encoding);
                verdict.errors.extend(target.doubt_on_headers());
                self.add(&heading, target.vm, verdict);
            }
        }
        Ok(())
    }

    fn encodings(&mut self) -> Result<(), CheckError> {
        let (file, jdk) = (self.file, self.setting.jdk.as_ref());
        let library = jdk.map(|jdk| LazyCell::new(|| process::mark_constants(&jdk.home)));
        for (at, (rule, &line)) in file.rules.encodings.iter().zip(&file.lines.encodings).enumerate() {
            let heading = Heading::in_list("encodings", at, line, encodings::topic(rule), &rule.note);
            for Target { vm, .. } in self.targets.of_rule(rule.vm.as_ref(), line)? {
                let is_this_jdk =
                    jdk.is_some_and(|jdk| jdk.release == vm.release && jdk.bits.is_none_or(|bits| bits == vm.bits));
                let library = library.as_ref().filter(|_| is_this_jdk).map(LazyCell::force);
                self.add(&heading, vm, encodings::evaluate(rule, &vm, library));
            }
        }
        Ok(())
    }

    /// A class that could not be read might be one that a rule is about.
    fn unreadable_inputs(&mut self) {
        let mut made = self.surveys.made();
        made.dedup_by(|a, b| a.survey.problems == b.survey.problems);
        let heading = Heading::of_key("inputs", self.file.lines.inputs, String::new());
        for surveyed in made.iter().filter(|surveyed| !surveyed.survey.problems.is_empty()) {
            self.add(&heading, surveyed.survey.vm, Verdict::stopped_by(surveyed.unreadable()));
        }
    }

    /// Whoever names a VM takes a green run to be about it. A baseline has answered for itself.
    fn uncovered_vm(&mut self) {
        if let Some(vm) = self.targets.uncovered().filter(|_| self.file.rules.baseline.is_none()) {
            let cause = format!("no rule is about JDK {vm}, as each names another \"vm\"; add one, or do not name it");
            self.add(&Heading::of_key("vms", self.file.lines.vms, String::new()), vm, Verdict::error(cause));
        }
    }

    fn add(&mut self, heading: &Heading, vm: Vm, verdict: Verdict) {
        self.findings.push(Finding { heading: heading.clone(), vm, verdict });
    }
}

/// The classes of a baseline on one VM, or why they cannot be recorded.
type Recording = Result<Recorded, Vec<Obstacle>>;
