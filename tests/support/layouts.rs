//! Layouts in the form that `fixtures/layout/LayoutProbe.java` prints.

use std::collections::BTreeMap;

use serde_json::Value;

/// Each name with its size and fields, as one tab-separated line.
pub type Layouts = BTreeMap<String, String>;

/// A declared field that JDK 8 shows to no reflection call.
const HIDDEN_ON_8: &str = "java.lang.Throwable#backtrace";

pub fn of_probe(text: &str) -> Layouts {
    text.lines()
        .filter_map(|line| line.split_once('\t'))
        .map(|(name, rest)| (name.to_owned(), rest.to_owned()))
        .collect()
}

pub fn of_json(report: &Value) -> Layouts {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let line = |class: &Value| {
        let visible = class["fields"].as_array().unwrap().iter().filter(|field| field["injected"] == false);
        let fields =
            visible.map(|field| format!("\t{}#{}@{}", text(&field["owner"]), text(&field["name"]), field["offset"]));
        let fields = fields.filter(|field| report["vm"]["jdk"] != 8 || !field.contains(HIDDEN_ON_8));
        let elements = class["elements_offset"].as_u64().map(|offset| format!("\telements@{offset}"));
        [class["size"].to_string()].into_iter().chain(fields).chain(elements).collect()
    };
    report["classes"].as_array().unwrap().iter().map(|class| (text(&class["name"]), line(class))).collect()
}

/// Every layout of `real` must be in `ours`, exactly.
#[track_caller]
pub fn assert_exact(real: &Layouts, ours: &Layouts, context: &str) {
    assert!(!real.is_empty(), "{context}: the JVM laid out nothing");
    let wrong: Vec<_> = real.iter().filter(|(name, layout)| ours.get(*name) != Some(layout)).collect();
    let shown = wrong.iter().take(3).map(|(name, layout)| {
        format!("\n{name}\n  JVM:  {layout}\n  ours: {}", ours.get(*name).map_or("missing", String::as_str))
    });
    assert!(wrong.is_empty(), "{context}: {} of {} differ{}", wrong.len(), real.len(), shown.collect::<String>());
}
