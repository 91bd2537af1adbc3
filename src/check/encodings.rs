//! Rules on the shifts, widths and masks of the mark word.

use std::collections::{BTreeMap, BTreeSet};

use super::finding::{Mismatch, Obstacle, Verdict};
use super::json::Number;
use super::rules::EncodingRule;
use crate::mark::MarkFormat;
use crate::process::{Constant, LibraryError, MarkConstants};
use crate::suggest;
use crate::vm::{Release, Vm, VmSpec};

const MODEL: &str = "oopscope's model";
const ABSENT: &str = "no such constant on this VM";

pub(super) fn topic(rule: &EncodingRule) -> String {
    rule.expect.0.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
}

/// With a `library`, that is the truth, and both the rule and the model are held against it.
pub(super) fn evaluate(rule: &EncodingRule, vm: &Vm, library: Option<&Result<MarkConstants, LibraryError>>) -> Verdict {
    let library = match library.map(Result::as_ref).transpose() {
        Ok(library) => library,
        Err(error) => return Verdict::error(error),
    };
    let model = MarkFormat::constants(vm);
    let mut verdict = Verdict { checked: rule.expect.0.len(), ..Verdict::default() };
    // The names that the library cannot tell, under the reason.
    let mut untold: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (name, Number(expected)) in &rule.expect.0 {
        let modelled = spellings(name).into_iter().find_map(|name| model.get(name).copied());
        let (source, actual) = match library.map(|library| (library, told(library, name))) {
            Some((library, Ok(value))) => (library.library.display().to_string(), Some(value)),
            _ if modelled.is_none()
                && let Some(misspelling) = misspelling(name) =>
            {
                verdict.errors.push(Obstacle::new(misspelling));
                continue;
            }
            Some((_, Err(reason))) => {
                untold.entry(reason).or_default().push(name);
                if !vm.release.is_confirmed() {
                    continue;
                }
                (MODEL.to_owned(), modelled)
            }
            None => ("markWord".to_owned(), modelled),
        };
        if actual != Some(*expected) {
            let actual = actual.map_or(ABSENT.to_owned(), |value| show(name, value));
            verdict.mismatches.push(Mismatch::new(source, name, show(name, *expected), actual));
        }
    }
    if let Some(library) = library {
        for (reason, names) in untold {
            let untold = format!("{} cannot tell {}, as {reason}", library.library.display(), names.join(", "));
            account_for(&untold, vm.release, &mut verdict);
        }
        verdict.mismatches.extend(faults_of(&model, library));
    }
    verdict
}

/// The library's value, or why it has none.
fn told(library: &MarkConstants, name: &str) -> Result<u64, String> {
    let found = spellings(name).into_iter().map(|name| library.get(name)).find(|found| *found != Constant::NotExported);
    match found.unwrap_or(Constant::NotExported) {
        Constant::Value(value) => Ok(value),
        Constant::SetAtStartup => Err("the VM fills its table in when it starts".to_owned()),
        Constant::NotExported => Err("the VM does not export that".to_owned()),
        Constant::Unread(kind) => Err(format!("it is {kind}")),
    }
}

/// The model stands in for a library only where real JVMs have borne it out.
fn account_for(untold: &str, release: Release, verdict: &mut Verdict) {
    if release.is_confirmed() {
        verdict.remarks.push(format!("{untold}; {MODEL} answers, which is confirmed on real builds of JDK {release}"));
    } else {
        verdict.errors.push(Obstacle::new(format_args!(
            "{untold}, and {MODEL} is not confirmed for JDK {release}; give a build of it whose library can tell"
        )));
    }
}

fn faults_of(model: &BTreeMap<String, u64>, library: &MarkConstants) -> impl Iterator<Item = Mismatch> {
    model.iter().filter_map(|(name, &modelled)| {
        let real = told(library, name).ok().filter(|&real| real != modelled)?;
        let expected = format!("{}, as in {}", show(name, real), library.library.display());
        Some(Mismatch::new(MODEL, name, expected, show(name, modelled)))
    })
}

/// `name`, then what other releases call the same constant. A rule may use any of them on any release.
fn spellings(name: &str) -> Vec<&str> {
    let (thin, unlocked): (Vec<_>, Vec<_>) = Release::all().map(Release::lock_constant_names).unzip();
    let renamed = [thin, unlocked].into_iter().find(|names| names.contains(&name));
    std::iter::once(name).chain(renamed.unwrap_or_default()).collect()
}

fn show(name: &str, value: u64) -> String {
    if name.contains("mask") { format!("{value:#x}") } else { value.to_string() }
}

/// Says so if no release has a constant of this name.
fn misspelling(name: &str) -> Option<String> {
    let vms = Release::all().filter_map(|release| VmSpec::of(release).resolve().ok());
    let known: BTreeSet<String> = vms.flat_map(|vm| MarkFormat::constants(&vm).into_keys()).collect();
    if known.contains(name) {
        return None;
    }
    let advice = match suggest::nearest(name, &known, |known| known.as_str()) {
        Some(nearest) => format!("the nearest is {nearest}"),
        None => format!("it knows {}", Vec::from_iter(known).join(", ")),
    };
    Some(format!("'{name}' is not a mark word constant that oopscope knows; {advice}"))
}
