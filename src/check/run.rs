//! Evaluates every rule of a file on each VM that it applies to.

use std::cell::LazyCell;
use std::rc::Rc;

use crate::input::Encoding;
use foldhash::HashMap;

use super::baseline::{self, Baseline};
use super::file::{CheckFile, ClassRule};
use super::finding::{Finding, Report, Verdict};
use super::json::NamedVm;
use super::{CheckError, classes, encodings, headers};
use crate::classes::{Jdk, LoadOptions, Loader, Request, ShapeError};
use crate::process;
use crate::survey::Survey;
use crate::vm::{Release, Vm};

/// What the command line adds to a check file.
pub struct Setting {
    /// A VM that each rule without its own applies to as well.
    pub vm: Option<Vm>,
    /// The JDK of that VM, whose own classes and `libjvm.so` are the truth for its release.
    pub jdk: Option<Jdk>,
    pub encoding: Encoding,
    /// Whether to record the baseline anew first.
    pub update: bool,
}

struct Run<'a> {
    file: &'a CheckFile,
    setting: &'a Setting,
    loader: Loader,
    surveys: HashMap<Vm, Rc<Survey>>,
    report: Report,
}

/// Where a rule is, and what it is about.
struct Heading<'a> {
    rule: String,
    line: usize,
    topic: String,
    note: Option<&'a String>,
}

pub fn run(file: &CheckFile, setting: &Setting) -> Result<Report, CheckError> {
    let requests = file.rules.inputs.iter().map(|word| Request::parse_in(&file.folder, word));
    let loader = load(file, setting, requests.collect::<Result<_, ShapeError>>()?)?;
    let report = Report { file: file.name.clone(), findings: Vec::new(), notes: Vec::new() };
    let mut run = Run { file, setting, loader, surveys: HashMap::default(), report };
    run.classes()?;
    run.baseline()?;
    run.headers()?;
    run.encodings()?;
    run.unreadable_inputs();
    let mut report = run.report;
    report.findings.sort_by_key(|finding| finding.line);
    Ok(report)
}

fn load(file: &CheckFile, setting: &Setting, requests: Vec<Request>) -> Result<Loader, ShapeError> {
    let class_path = file.rules.class_path.iter().map(|entry| file.path(entry)).collect();
    Loader::open(requests, LoadOptions { class_path, jdk: setting.jdk.clone(), encoding: Some(setting.encoding) })
}

impl Run<'_> {
    fn classes(&mut self) -> Result<(), CheckError> {
        let file = self.file;
        for (at, (rule, &line)) in file.rules.classes.iter().zip(&file.lines.classes).enumerate() {
            let heading =
                Heading { rule: format!("classes[{at}]"), line, topic: rule.class.clone(), note: rule.note.as_ref() };
            for vm in self.vms(rule.vm.as_ref(), line)? {
                let survey = self.survey_for(rule, &vm)?;
                let verdict = classes::evaluate(rule, &survey, file.rules.cache_line, &mut self.report.notes);
                self.add_modelled(&heading, vm, verdict);
            }
        }
        Ok(())
    }

    fn baseline(&mut self) -> Result<(), CheckError> {
        let (file, line) = (self.file, self.file.lines.baseline);
        let Some(relative) = &file.rules.baseline else {
            let cause = "--update records a baseline; add \"baseline\": \"layouts.lock.json\"";
            return if self.setting.update { Err(CheckError::new(&file.name, cause)) } else { Ok(()) };
        };
        // What is recorded must not depend on the machine, so the command line's VM counts only if it is the only one.
        let mut vms = self.vms(None, line)?;
        vms.retain(|vm| {
            file.rules.vms.is_empty() || file.rules.vms.iter().any(|named| named.0.resolve().as_ref() == Ok(vm))
        });
        let surveys = vms.iter().map(|vm| self.survey(vm)).collect::<Result<Vec<_>, _>>()?;
        let path = file.path(relative);
        if self.setting.update {
            baseline::write(&path, &surveys.iter().map(Rc::as_ref).collect::<Vec<_>>())?;
            self.report.notes.push(format!("wrote {}", path.display()));
        }
        let recorded = Baseline::read(&path);
        let heading = Heading { rule: "baseline".to_owned(), line, topic: relative.display().to_string(), note: None };
        for survey in surveys {
            self.report.notes.extend(survey.objects.iter().flat_map(|object| object.caveats()));
            self.add_modelled(
                &heading,
                survey.vm,
                recorded.as_ref().map_or_else(Verdict::error, |recorded| recorded.compare(&survey)),
            );
        }
        Ok(())
    }

    fn headers(&mut self) -> Result<(), CheckError> {
        let file = self.file;
        for (at, (rule, &line)) in file.rules.headers.iter().zip(&file.lines.headers).enumerate() {
            let heading =
                Heading { rule: format!("headers[{at}]"), line, topic: headers::topic(rule), note: rule.note.as_ref() };
            for vm in self.vms(rule.vm.as_ref(), line)? {
                self.add_modelled(&heading, vm, headers::evaluate(rule, &vm, file, self.setting.encoding));
            }
        }
        Ok(())
    }

    fn encodings(&mut self) -> Result<(), CheckError> {
        let (file, setting) = (self.file, self.setting);
        let library = setting.jdk.as_ref().map(|jdk| LazyCell::new(|| process::mark_constants(&jdk.home)));
        for (at, (rule, &line)) in file.rules.encodings.iter().zip(&file.lines.encodings).enumerate() {
            let heading = Heading {
                rule: format!("encodings[{at}]"),
                line,
                topic: encodings::topic(rule),
                note: rule.note.as_ref(),
            };
            for vm in self.vms(rule.vm.as_ref(), line)? {
                let is_this_jdk = setting
                    .jdk
                    .as_ref()
                    .is_some_and(|jdk| jdk.release == vm.release && jdk.bits.is_none_or(|bits| bits == vm.bits));
                self.add(
                    &heading,
                    vm,
                    encodings::evaluate(rule, &vm, library.as_ref().filter(|_| is_this_jdk).map(LazyCell::force)),
                );
            }
        }
        Ok(())
    }

    /// A class that could not be read might be one that a rule is about.
    fn unreadable_inputs(&mut self) {
        let mut surveys: Vec<Rc<Survey>> = self.surveys.values().cloned().collect();
        surveys.sort_by_key(|survey| (survey.vm.release, survey.vm.to_string()));
        surveys.dedup_by(|a, b| a.problems == b.problems);
        let heading =
            Heading { rule: "inputs".to_owned(), line: self.file.lines.inputs, topic: String::new(), note: None };
        for survey in surveys.iter().filter(|survey| !survey.problems.is_empty()) {
            self.add(
                &heading,
                survey.vm,
                Verdict { errors: survey.problems.iter().map(ToString::to_string).collect(), ..Verdict::default() },
            );
        }
    }

    fn vms(&mut self, own: Option<&NamedVm>, line: usize) -> Result<Vec<Vm>, CheckError> {
        let mut vms = Vec::new();
        for NamedVm(spec) in own.map_or(self.file.rules.vms.as_slice(), std::slice::from_ref) {
            let (vm, notes) = spec.resolve_with_notes().map_err(|error| self.file.error(line, error))?;
            self.report.notes.extend(notes);
            vms.extend(Some(vm).filter(|vm| !vms.contains(vm)));
        }
        vms.extend(self.setting.vm.filter(|vm| own.is_none() && !vms.contains(vm)));
        if vms.is_empty() {
            return Err(self
                .file
                .error(line, "no VM is named for this rule; add \"vms\": [\"17\"], or give --jdk or --java-home"));
        }
        Ok(vms)
    }

    fn survey(&mut self, vm: &Vm) -> Result<Rc<Survey>, CheckError> {
        if !self.surveys.contains_key(vm) {
            let catalog = self.loader.catalog(vm.release)?;
            self.report.notes.extend(catalog.notes.iter().cloned());
            self.surveys.insert(*vm, Rc::new(Survey::new(&catalog, vm, &[])));
        }
        Ok(Rc::clone(&self.surveys[vm]))
    }

    /// The inputs; or, for a rule on a `java.*` class or an array that is not among them, just that.
    fn survey_for(&mut self, rule: &ClassRule, vm: &Vm) -> Result<Rc<Survey>, CheckError> {
        let of_inputs = self.survey(vm)?;
        let stands_alone = rule.class.starts_with("java.") || rule.class.ends_with(']');
        match Request::parse(rule.class.as_ref()) {
            Ok(request @ (Request::Class(_) | Request::Array(_)))
                if stands_alone && !of_inputs.names().any(classes::selector(rule, &of_inputs)) =>
            {
                Ok(Rc::new(Survey::new(&load(self.file, self.setting, vec![request])?.catalog(vm.release)?, vm, &[])))
            }
            _ => Ok(of_inputs),
        }
    }

    /// For a verdict that rests on the model, which cannot vouch for a release that it does not know.
    fn add_modelled(&mut self, heading: &Heading, vm: Vm, mut verdict: Verdict) {
        if vm.release.is_newer_than_known() {
            verdict.errors.push(format!(
                "oopscope knows JDK {} at most, so on this JDK it can check only encodings",
                Release::NEWEST
            ));
        }
        self.add(heading, vm, verdict);
    }

    fn add(&mut self, heading: &Heading, vm: Vm, verdict: Verdict) {
        let Heading { rule, line, topic, note } = heading;
        self.report.findings.push(Finding {
            rule: rule.clone(),
            line: *line,
            topic: topic.clone(),
            note: note.cloned(),
            vm,
            verdict,
        });
    }
}
