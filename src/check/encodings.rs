//! Rules on the shifts, widths and masks of the mark word.

use std::collections::BTreeSet;

use super::file::EncodingRule;
use super::finding::{Mismatch, Verdict};
use super::json::Number;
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
    let source = library.map_or("markWord".to_owned(), |library| library.library.display().to_string());
    let mut verdict = Verdict { checked: rule.expect.0.len(), ..Verdict::default() };
    for (name, Number(expected)) in &rule.expect.0 {
        let actual = match (library.map(|library| library.get(name)), model.get(name)) {
            (Some(Constant::Value(value)), _) | (None, Some(&value)) => Ok(Some(value)),
            (_, None) => misspelling(name).map_or(Ok(None), Err),
            (Some(Constant::SetAtStartup), _) => {
                Err(format!("{source} cannot tell {name}: the VM fills it in when it starts"))
            }
            (Some(Constant::NotExported), _) => Err(format!("{source} cannot tell {name}: it does not export it")),
        };
        match actual {
            Ok(actual) if actual == Some(*expected) => {}
            Ok(actual) => {
                let actual = actual.map_or(ABSENT.to_owned(), |value| show(name, value));
                verdict.mismatches.push(Mismatch::new(&source, name, show(name, *expected), actual));
            }
            Err(cause) => verdict.errors.push(cause),
        }
    }
    for (name, &modelled) in &model {
        if let Some(Constant::Value(real)) =
            library.map(|library| library.get(name)).filter(|&real| real != Constant::Value(modelled))
        {
            verdict.mismatches.push(Mismatch::new(
                MODEL,
                name,
                format_args!("{}, as in {source}", show(name, real)),
                show(name, modelled),
            ));
        }
    }
    verdict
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
