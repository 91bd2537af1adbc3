//! A first check file, which holds as the classes are today.

use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use super::file::VERSION;
use super::run::Setting;
use super::{CheckError, baseline, saving};
use crate::classes::{LoadOptions, Loader, Request};
use crate::survey::Survey;
use crate::survey::ranking::{Ranking, SortKey};
use crate::vm::Vm;

const BASELINE: &str = "layouts.lock.json";
/// How many of the largest classes get a budget, as examples to edit.
const BUDGETS: usize = 5;

/// Writes the check file `path` and a baseline beside it, and returns the files written.
pub fn init(
    path: &Path,
    inputs: &[PathBuf],
    class_path: &[PathBuf],
    vm: &Vm,
    setting: &Setting,
) -> Result<Vec<PathBuf>, CheckError> {
    if path.symlink_metadata().is_ok() {
        return Err(CheckError::new(path.display(), "it exists, and --init never overwrites; name another file"));
    }
    let requests = inputs.iter().map(|input| Request::parse(input)).collect::<Result<Vec<_>, _>>()?;
    let listed: Vec<Value> = inputs
        .iter()
        .zip(&requests)
        .map(|(input, request)| match request {
            Request::Path(_) => seen_from(path, input),
            _ => input.to_string_lossy().into(),
        })
        .collect();
    let options =
        LoadOptions { class_path: class_path.to_vec(), jdk: setting.jdk.clone(), encoding: Some(setting.encoding) };
    let survey = Survey::new(&Loader::open(requests, options)?.catalog(vm.release)?, vm, &[]);
    let errors = survey.errors();
    if !errors.is_empty() || survey.objects.is_empty() {
        let cause = if errors.is_empty() { "the input holds no class".to_owned() } else { errors.join("\n") };
        return Err(CheckError::new(path.display(), format_args!("not written: {cause}")));
    }

    let baseline =
        Some(path.with_file_name(BASELINE)).filter(|baseline| baseline != path && baseline.symlink_metadata().is_err());
    let largest = Ranking::new(&survey.objects, SortKey::Size, BUDGETS).shown;
    let budgets = largest.iter().map(|object| {
        format!("\n    {{\"class\": {}, \"max_size\": {}}}", json!(object.name()), object.footprint().size)
    });
    let class_path: Vec<Value> = class_path.iter().map(|entry| seen_from(path, entry)).collect();
    let entries = [
        Some(format!("\"version\": {VERSION}")),
        Some(format!("\"vms\": {}", json!([vm.to_string()]))),
        Some(format!("\"inputs\": {}", json!(listed))),
        (!class_path.is_empty()).then(|| format!("\"class_path\": {}", json!(class_path))),
        baseline.as_ref().map(|_| format!("\"baseline\": \"{BASELINE}\"")),
        Some(format!("\"classes\": [{}\n  ]", budgets.collect::<Vec<_>>().join(","))),
    ];
    saving::create(path, &format!("{{\n  {}\n}}\n", entries.into_iter().flatten().collect::<Vec<_>>().join(",\n  ")))?;
    baseline.iter().try_for_each(|baseline| baseline::write(baseline, &[&survey]))?;
    Ok([path.to_owned()].into_iter().chain(baseline).collect())
}

/// `target` as the check file at `file` must name it: relative, with `/` on every system.
fn seen_from(file: &Path, target: &Path) -> Value {
    let real = |path: &Path| {
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        // Only the folder is resolved: the last part may be a wildcard, or a link that is meant to stay one.
        match (absolute.parent().and_then(|folder| folder.canonicalize().ok()), absolute.file_name()) {
            (Some(folder), Some(name)) => folder.join(name),
            _ => absolute.canonicalize().unwrap_or(absolute),
        }
    };
    let (folder, target) = (real(file).with_file_name(""), real(target));
    let shared: Vec<Component> =
        folder.components().zip(target.components()).map_while(|(a, b)| (a == b).then_some(a)).collect();
    if !shared.iter().any(|part| matches!(part, Component::Normal(_))) {
        return target.to_string_lossy().into();
    }
    let up = folder.components().skip(shared.len()).map(|_| Component::ParentDir);
    let parts: Vec<_> =
        up.chain(target.components().skip(shared.len())).map(|part| part.as_os_str().to_string_lossy()).collect();
    if parts.is_empty() { ".".into() } else { parts.join("/").into() }
}
