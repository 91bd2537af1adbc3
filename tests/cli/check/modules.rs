//! `--maven-module`: a check that runs in each module, while the others are missing or out of date.

use serde_json::{Value, json};

use super::OBJECT;
use super::init::compile;
use crate::support::Run;
use crate::support::files::Folder;

const CORE: &str = "core/target/classes";
const APP: &str = "app/target/classes";

fn build(inputs: Value, baseline: Value) -> Folder {
    let folder = Folder::new();
    let budget = json!({"class": "App", "max_size": 32});
    let rules = json!({"vms": [17], "inputs": inputs, "baseline": baseline, "classes": [budget]});
    folder.write("oopscope.json", rules.to_string());
    folder.write("pom.xml", "").write("core/pom.xml", "").write("app/pom.xml", "");
    compile(&folder, CORE, "Core", OBJECT, 1);
    compile(&folder, APP, "App", "Core", 1);
    folder.oopscope(&["check", "--update"]).exits(0);
    folder
}

fn in_module(folder: &Folder, module: &str) -> Run {
    folder.oopscope(&["check", "--maven-module", &folder.path(module)])
}

fn clean(folder: &Folder, classes: &str) {
    std::fs::remove_dir_all(folder.path(classes)).unwrap();
}

#[test]
fn a_clean_build_passes_module_by_module() {
    for inputs in [json!([CORE, APP]), json!(["*/target/classes"])] {
        let folder = build(inputs, json!("strict.json"));
        [CORE, APP].iter().for_each(|classes| clean(&folder, classes));
        in_module(&folder, "").exits(0).says("none of the inputs");
        compile(&folder, CORE, "Core", OBJECT, 1);
        in_module(&folder, "core").exits(0).prints("1 held");
        compile(&folder, APP, "App", "Core", 1);
        in_module(&folder, "app").exits(0).prints("2 held");
    }
}

#[test]
fn a_module_fails_for_its_own_classes_only() {
    let folder = build(json!([CORE, APP]), json!({"file": "lock.json"}));
    compile(&folder, APP, "App", "Core", 2);
    in_module(&folder, "core").exits(0);
    in_module(&folder, "app").exits(1).prints("App: grew").prints("at most 32 bytes");
    clean(&folder, APP);
    in_module(&folder, "app").exits(2).says("cannot be read");
    in_module(&folder, "app/target").exits(2).says("no pom.xml");
}

#[test]
fn what_no_module_has_is_found_once_all_are_built() {
    let folder = build(json!([CORE, APP]), json!("strict.json"));
    clean(&folder, APP);
    compile(&folder, APP, "Renamed", "Core", 1);
    in_module(&folder, "app").exits(2).prints("no class of any module matches 'App'").prints("App: went");
}
