//! Which VMs a rule is held on: those of the file, and one that the command line may add.

use super::file::CheckFile;
use super::finding::Obstacle;
use super::json::NamedVm;
use super::{CheckError, Setting};
use crate::vm::{Release, Vm, VmError, VmSpec};

/// A VM that rules are held on.
#[derive(Clone)]
pub(super) struct Target {
    pub(super) vm: Vm,
    /// What its flags leave to the machine that it runs on.
    assumptions: Vec<String>,
}

impl Target {
    fn resolve(spec: &VmSpec, notes: &mut Vec<String>) -> Result<Self, VmError> {
        let (vm, own_notes) = spec.resolve_with_notes()?;
        notes.extend(own_notes);
        Ok(Self { vm, assumptions: spec.assumptions() })
    }

    /// Why the model cannot vouch for a header on this VM.
    pub(super) fn doubt_on_headers(&self) -> Option<Obstacle> {
        let newest = Release::NEWEST;
        self.vm.release.is_newer_than_known().then(|| {
            Obstacle::new(format_args!(
                "oopscope knows JDK {newest} at most, so on this JDK it can check only encodings"
            ))
        })
    }

    /// Why it cannot vouch for a size or an offset.
    pub(super) fn doubts_on_layouts(&self) -> Vec<Obstacle> {
        match self.doubt_on_headers() {
            Some(unknown) => vec![unknown],
            None => self.assumptions.iter().map(Obstacle::unsettled).collect(),
        }
    }
}

pub(super) struct Targets<'a> {
    file: &'a CheckFile,
    of_file: Vec<Target>,
    /// That of the command line, unless it is known to be one of the file's.
    added: Option<Target>,
    /// Whether the command line gave a JDK and no flags, as a build does.
    is_bare_jdk: bool,
    pub(super) notes: Vec<String>,
}

impl<'a> Targets<'a> {
    pub(super) fn new(file: &'a CheckFile, setting: &Setting) -> Result<Self, CheckError> {
        let (mut of_file, mut notes) = (Vec::<Target>::new(), Vec::new());
        for NamedVm(spec) in &file.rules.vms {
            let target = Target::resolve(spec, &mut notes).map_err(|error| file.error(file.lines.vms, error))?;
            match of_file.iter_mut().find(|earlier| earlier.vm == target.vm) {
                Some(earlier) => earlier.assumptions.extend(target.assumptions),
                None => of_file.push(target),
            }
        }
        let named = setting.vm.as_ref().map(|spec| Target::resolve(spec, &mut notes)).transpose()?;
        let added = named.filter(|named| !named.assumptions.is_empty() || of_file.iter().all(|own| own.vm != named.vm));
        let is_bare_jdk = setting.jdk.is_some() && setting.vm.as_ref().is_some_and(has_no_flags);
        Ok(Self { file, of_file, added, is_bare_jdk, notes })
    }

    /// For the rule at `line`, which may name its `own` VM.
    pub(super) fn of_rule(&mut self, own: Option<&NamedVm>, line: usize) -> Result<Vec<Target>, CheckError> {
        match own {
            Some(NamedVm(spec)) => match Target::resolve(spec, &mut self.notes) {
                Ok(target) => Ok(vec![target]),
                Err(error) => Err(self.file.error(line, error)),
            },
            None => self.with(self.added.clone(), line),
        }
    }

    /// What is recorded should not depend on the machine. So the command line's VM counts only if the baseline
    /// `has_recorded` it already, or if nothing else would be held on it.
    pub(super) fn of_baseline(&mut self, has_recorded: impl Fn(&Vm) -> bool) -> Result<Vec<Target>, CheckError> {
        let counts = |added: &Target| self.of_file.is_empty() || self.uncovered().is_some() || has_recorded(&added.vm);
        let counted = self.added.clone().filter(counts);
        if let Some(Target { vm, .. }) = self.added.as_ref().filter(|_| counted.is_none())
            && !self.of_file.iter().any(|own| self.stands_for(&own.vm))
        {
            self.notes.push(format!("the baseline is not held on JDK {vm}, which is not in \"vms\""));
        }
        self.with(counted, self.file.lines.baseline)
    }

    /// Whether `vm` is the command line's and not the file's.
    pub(super) fn is_added(&self, vm: &Vm) -> bool {
        self.added.as_ref().is_some_and(|added| added.vm == *vm)
    }

    /// The command line's VM, if no rule of the file is about it.
    pub(super) fn uncovered(&self) -> Option<Vm> {
        let rules = &self.file.rules;
        let applies =
            |own: Option<&NamedVm>| own.is_none_or(|own| own.0.resolve().is_ok_and(|vm| self.stands_for(&vm)));
        let in_baseline = rules.baseline.is_some() && self.of_file.iter().any(|own| self.stands_for(&own.vm));
        self.added.as_ref().map(|added| added.vm).filter(|_| !in_baseline && !rules.own_vms().any(applies))
    }

    /// A bare JDK names no flags, so it stands for its release under whatever flags the file gives that.
    fn stands_for(&self, vm: &Vm) -> bool {
        self.added.as_ref().is_some_and(|Target { vm: added, .. }| {
            added == vm || (self.is_bare_jdk && (added.release, added.bits) == (vm.release, vm.bits))
        })
    }

    fn with(&self, added: Option<Target>, line: usize) -> Result<Vec<Target>, CheckError> {
        let targets: Vec<Target> = self.of_file.iter().cloned().chain(added).collect();
        if targets.is_empty() {
            let cause = "no VM is named for this rule; add \"vms\": [\"17\"], or give --jdk or --java-home";
            return Err(self.file.error(line, cause));
        }
        Ok(targets)
    }
}

fn has_no_flags(spec: &VmSpec) -> bool {
    let mut flags = spec.clone();
    (flags.release, flags.bits) = (None, None);
    flags.is_empty()
}
