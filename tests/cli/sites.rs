//! `oopscope sites`.

use serde_json::json;

use crate::support::{oopscope, oopscope_with_input, repo};

const CLASSES: &str = "fixtures/sites/classes";
const CACHE: &str = "fixtures/sites/classes/com/acme/Cache.class";

#[test]
fn lists_methods_blocks_and_calls() {
    let report = oopscope(&["sites", CACHE, "--format", "json"]).exits(0).json();
    assert_eq!(report["totals"], json!({"methods": 2, "blocks": 2, "waits": 1, "notifies": 1}));
    let sites = report["sites"].as_array().unwrap();
    let rows: Vec<_> =
        sites.iter().map(|site| json!([site["method"], site["kind"], site["line"], site["lock"]])).collect();
    let expected = json!([
        ["register", "method", 12, "com.acme.Cache.class"],
        ["size", "method", 16, "this"],
        ["take", "block", 20, "this.entries"],
        ["take", "wait", 24, "this.entries"],
        ["wakeAll", "block", 30, "com.acme.Cache.LOCK"],
        ["wakeAll", "notifyAll", 31, "com.acme.Cache.LOCK"],
    ]);
    assert_eq!(json!(rows), expected);
    let exits = sites[2]["exits"].as_array().unwrap().iter().map(|exit| json!([exit["line"], exit["exception"]]));
    assert_eq!(json!(exits.collect::<Vec<_>>()), json!([[22, false], [25, false], [25, true]]));
}

#[test]
fn chooses_and_orders_classes() {
    let chosen = oopscope(&["sites", CLASSES, "--class", "Cache"]).exits(0).prints("in 1 of 1 class");
    assert!(!chosen.stdout.contains("Shapes"));
    let top = oopscope(&["sites", CLASSES, "--sort", "sites", "--top", "1"]).exits(0).prints("1 listed");
    assert!(top.stdout.starts_with("com.acme.Shapes\n") && !top.stdout.contains("Cache"));
    oopscope(&["sites", CLASSES, "--class", "Nothing"]).exits(2).says("matches none of the 2 classes");
}

#[test]
fn a_bad_input_is_named_and_the_rest_is_listed() {
    let class = std::fs::read(repo(CACHE)).unwrap();
    oopscope_with_input(&["sites", "-"], &class).exits(0).prints("this.entries");
    oopscope_with_input(&["sites", "-"], &class[..900]).exits(2).says("standard input: truncated class file");
    oopscope(&["sites", CACHE, "missing.jar"]).exits(1).prints("this.entries").says("missing.jar");
    oopscope(&["sites", "fixtures/sites/Cache.java"]).exits(2).says("give the compiled classes");
}

#[test]
fn control_characters_in_names_stay_text() {
    let mut class = std::fs::read(repo(CACHE)).unwrap();
    let name = class.windows(7).position(|bytes| bytes == b"entries").unwrap();
    class[name] = 0x1b;
    let run = oopscope_with_input(&["sites", "-"], &class).exits(0).prints(r"this.\u{1b}ntries");
    assert!(!run.stdout.contains('\x1b'));
}
