//! `oopscope check`.

use serde_json::{Value, json};

use crate::support::files::{Folder, class_file};
use crate::support::{Run, oopscope, repo};

const BIASED: &str = "05 08 00 19 da 7f 00 00";

fn check(rules: &Value) -> Run {
    check_text(&rules.to_string())
}

fn check_text(rules: &str) -> Run {
    Folder::new().write("oopscope.json", rules).oopscope(&["check"])
}

fn class_rule(vm: &str, example: &str, rule: &Value) -> Run {
    check(&json!({"vms": [vm], "inputs": [repo("layouts").join(example)], "classes": [rule]}))
}

#[test]
fn the_files_of_format_version_1_open_and_hold() {
    oopscope(&["check", "fixtures/check/oopscope.json"]).exits(0).prints("9 held, 0 failed");
}

#[test]
fn a_failure_shows_the_place_the_vm_and_both_values_and_every_rule_is_evaluated() {
    let run = oopscope(&["check", "fixtures/check/failing.json"]).exits(1);
    let run = run
        .prints("FAIL   fixtures/check/failing.json:5: classes[0] D on JDK 8")
        .prints("expected at most 32 bytes, actual 40 bytes");
    run.prints("ok     fixtures/check/failing.json:5: classes[0] D on JDK 17")
        .prints("at 16 and 72, in one line in 1 of 8 placements");
}

#[test]
fn class_rules_hold_and_fail() {
    let cases = [
        (json!({"class": "*", "max_size": 32}), 0),
        (json!({"class": "*", "max_size": 24}), 1),
        (json!({"class": "A", "max_padding": 4}), 0),
        (json!({"class": "A", "max_padding": 3}), 1),
        (json!({"class": "D", "offsets": {"a": 16, "B.b": 12}}), 0),
        (json!({"class": "D", "offsets": {"a": 8}}), 1),
        (json!({"class": "D", "offsets": {"gone": 8}}), 1),
        (json!({"class": "D", "apart": ["a", "gone"]}), 1),
        (json!({"class": "java.lang.String", "offsets": {"hash": 12}}), 0),
        (json!({"class": "int[5]", "max_size": 32}), 1),
    ];
    for (rule, code) in cases {
        class_rule("17", "Hierarchy.java", &rule).exits(code);
    }
}

#[test]
fn fields_are_apart_only_if_no_allowed_address_joins_them() {
    let apart = |vm, line| {
        class_rule(vm, "Ring.java", &json!({"class": "Ring", "apart": ["tail", "head"], "cache_line": line})).code
    };
    assert_eq!([apart("17", 64), apart("17", 32), apart("17 -XX:ObjectAlignmentInBytes=64", 64)], [1, 0, 0]);
    assert_eq!(apart("17 -XX:ObjectAlignmentInBytes=64", 128), 1);
}

#[test]
fn header_rules_hold_and_fail() {
    let fields = json!({"state": "biased", "thread": "0x7fda19000800"});
    let cases = [
        (json!({"vm": "8", "bytes": BIASED, "expect": {"state": "biased", "epoch": 0, "hash": null}}), 0),
        (json!({"vm": "8", "bytes": BIASED, "expect": {"age": 1}}), 1),
        (json!({"vm": "21", "bytes": BIASED, "expect": {"state": "biased"}}), 1),
        (json!({"vm": "8", "bytes": "05 08 00 19", "expect": {"state": "biased"}}), 2),
        (json!({"vm": "17", "word": "0x0000004b4523f801", "expect": {"hash": "0x4b4523f8"}}), 0),
        (json!({"vm": "25", "word": "0x0000004b4523f801", "expect": {"hash": "0x4b4523f8"}}), 1),
        (json!({"vm": "8", "bytes": BIASED, "fields": fields}), 0),
        (json!({"vm": "8", "word": "0x7fda19000905", "fields": fields}), 1),
    ];
    for (rule, code) in cases {
        check(&json!({"headers": [rule]})).exits(code);
    }
}

#[test]
fn a_paste_is_held_header_by_header() {
    let folder = Folder::new();
    folder.write("rules/jol.txt", "0x0000000000000005 (biasable; age: 0)\n0x0000000000000009 (non-biasable; age: 1)\n");
    let check = |vm: &str, key: &str, expected: Value| {
        let rules = json!({"headers": [{"vm": vm, "paste": "jol.txt", key: expected}]});
        folder.write("rules/c.json", rules.to_string()).oopscope(&["check", "rules/c.json"])
    };
    check("11", "expect_each", json!([{"state": "biasable"}, {"age": 1}])).exits(0);
    check("17", "expect_each", json!([{"state": "biasable"}, {"age": 1}])).exits(1).prints("no biased locking");
    check("11", "expect_each", json!([{"state": "biasable"}])).exits(1).prints("headers: expected 1, actual 2");
    check("11", "expect", json!({"age": 0})).exits(1).prints("jol.txt:2: age: expected 0, actual 1");
}

#[test]
fn encoding_rules_hold_and_fail() {
    let encoding = |vms: Value, expect: Value| check(&json!({"vms": vms, "encodings": [{"expect": expect}]}));
    encoding(json!([8, "23"]), json!({"hash_shift": 8, "hash_mask": "0x7fffffff", "age_mask_in_place": 120})).exits(0);
    encoding(json!(["23", "24"]), json!({"hash_shift": 8})).exits(1).prints("1 held, 1 failed");
    encoding(json!(["17 --bits 32"]), json!({"hash_shift": 7, "hash_bits": 25})).exits(0);
    encoding(json!(["21"]), json!({"epoch_shift": 8})).exits(1).prints("no such constant on this VM");
    encoding(json!(["21"]), json!({"hash_shfit": 8})).exits(2).says("the nearest is hash_shift");
}

#[test]
fn a_gate_does_not_pass_by_accident() {
    let cases = [
        ("{}", "no rules"),
        ("[]", "no rules"),
        (r#"{"vms": ["17"], "classes": []}"#, "no rules"),
        (r#"{"vms": ["17"], "clases": []}"#, "unknown field `clases`"),
        (r#"{"vms": ["17"], "classes": [{"class": "A", "maxSize": 1}]}"#, "unknown field `maxSize`"),
        (r#"{"vms": ["17"], "classes": [{"class": "A"}]}"#, "needs \"max_size\""),
        (r#"{"vms": ["17"], "classes": [{"class": "A", "max_size": null}]}"#, "not a whole number"),
        (r#"{"vms": ["17"], "classes": [{"class": "A", "max_size": 1, "max_size": 99}]}"#, "duplicate"),
        (r#"{"vms": ["17"], "classes": [{"class": "Currency", "max_size": 99}]}"#, "no class in \"inputs\" matches"),
        (
            r#"{"vms": ["17"], "inputs": ["gone.jar"], "classes": [{"class": "java.lang.Object", "max_size": 99}]}"#,
            "gone.jar",
        ),
        (r#"{"vms": ["17"], "headers": [{"word": 1, "expect": {}}]}"#, "at least one field"),
        (r#"{"vms": ["17"], "headers": [{"word": 1, "expect": {"stat": "thin"}}]}"#, "unknown field `stat`"),
        (r#"{"vms": ["17"], "encodings": [{"expect": {"age_shift": 9, "age_shift": 3}}]}"#, "duplicate"),
        (r#"{"encodings": [{"expect": {"age_shift": 3}}]}"#, "no VM is named"),
        (r#"{"vms": ["17 -XX:-UseCompresedOops"], "encodings": [{"expect": {"age_shift": 3}}]}"#, "did you mean"),
        (r#"{"version": 2, "future": true}"#, "reads version 1"),
        ("{\n  // ours\n}", "oopscope.json:2:3: key must be a string; JSON has no comments"),
    ];
    for (rules, message) in cases {
        check_text(rules).exits(2).says(message);
    }
}

#[test]
fn a_baseline_shows_what_grew_moved_came_and_went() {
    let folder = Folder::new();
    folder.write("oopscope.json", r#"{"vms": ["17", "8"], "inputs": ["A.java"], "baseline": "lock.json"}"#);
    folder.write("A.java", "class A { byte b; } class Old {}").oopscope(&["check"]).exits(2).says("--update");
    folder.oopscope(&["check", "--update"]).exits(0);
    let recorded = folder.read("lock.json");
    folder.write("A.java", "class Old {} class A { byte b; }").oopscope(&["check", "--update"]).exits(0);
    assert_eq!(folder.read("lock.json"), recorded);

    let changed = folder.write("A.java", "class A { byte b; int i; } class New {}").oopscope(&["check"]).exits(1);
    let changed =
        changed.prints("A: grew: expected 16 bytes, actual 24 bytes").prints("field b moved").prints("field i came");
    changed.prints("New: came").prints("Old: went");
    folder.write("A.java", "class A extends Missing {}").oopscope(&["check", "--update"]).exits(2).says("not written");
    assert_eq!(folder.read("lock.json"), recorded);
}

#[test]
fn an_update_overwrites_only_a_baseline_that_it_can_read() {
    let folder = Folder::new();
    folder
        .write("A.java", "class A {}")
        .write("oopscope.json", r#"{"vms": ["17"], "inputs": ["A.java"], "baseline": "kept"}"#);
    for other in ["notes", r#"{"name": "package"}"#, r#"{"format": "oopscope-baseline", "version": 2}"#] {
        folder.write("kept", other).oopscope(&["check", "--update"]).exits(2);
        assert_eq!(folder.read("kept"), other);
    }
    folder.write("kept", "{\"format\": \"oopscope-baseline\",\n<<<<<<< HEAD").oopscope(&["check", "--update"]).exits(0);
}

#[test]
fn init_writes_a_file_that_holds_and_never_overwrites() {
    let folder = Folder::new();
    folder.write("src/A.java", "class A { int x; } class B { class A { long y; } }").write("ci/keep", "");
    folder.oopscope(&["check", "ci/rules.json", "--init", "src", "--jdk", "17"]).exits(0);
    let written = folder.read("ci/rules.json");
    assert_eq!(serde_json::from_str::<Value>(&written).unwrap()["inputs"], json!(["../src"]));
    folder.oopscope(&["check", "ci/rules.json", "--init", "src", "--jdk", "8"]).exits(2).says("never overwrites");
    assert_eq!(folder.read("ci/rules.json"), written);
    folder
        .write("src/A.java", "class A { int x, y; } class B { class A { long y; } }")
        .oopscope(&["check", "ci/rules.json"])
        .exits(1);
}

#[test]
fn every_format_fails_alike_and_keeps_names_as_text() {
    let folder = Folder::new();
    folder.write("X.class", class_file("=<a>&|%\n::b", "java/lang/Object", &[]));
    folder.write(
        "oopscope.json",
        r#"{"vms": ["17"], "inputs": ["X.class"], "classes": [{"class": "*", "max_size": 8}]}"#,
    );
    let report = |format| folder.oopscope(&["check", "--format", format]).exits(1);
    report("junit").prints(r#"tests="1" failures="1" errors="0""#).prints(r"=&lt;a&gt;&amp;|%\n::b");
    report("markdown").prints(r"=&lt;a&gt;&amp;\|%\\n::b");
    let annotations = report("github").prints("::error file=oopscope.json,line=1,").prints(r"=<a>&|%25\n::b");
    assert_eq!(annotations.stdout.lines().count(), 2);
    assert_eq!(
        report("json").json()["results"][0]["failures"][0],
        json!({"subject": "=<a>&|%\n::b", "property": "size", "expected": "at most 8 bytes", "actual": "16 bytes"})
    );
}
