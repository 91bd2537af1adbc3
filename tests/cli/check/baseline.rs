//! What fails a baseline, and what it only lists.

use serde_json::{Value, json};

use super::{FORMATS, OBJECT};
use crate::support::files::{Folder, class_file};
use crate::support::{Run, repo};

const ORDER: &str = "class Order { long id; int qty; String note; }";

/// A project as `--init` leaves it.
fn guarded(source: &str) -> Folder {
    let folder = Folder::new();
    folder.write("A.java", source).oopscope(&["check", "--init", "A.java", "--jdk", "17"]).exits(0);
    folder
}

fn after_edit(folder: &Folder, source: &str) -> Run {
    folder.write("A.java", source).oopscope(&["check"])
}

#[test]
fn growth_and_boxing_fail_and_an_update_mends_them() {
    let cases = [
        ("class Order { long id, more; int qty; String note; }", "Order: grew: expected 32 bytes, actual 40 bytes"),
        ("class Order { long id; Integer qty; String note; }", "field qty became a reference: expected int at 12"),
        ("class Order { Object id; int qty; String note; }", "field id became a reference"),
        ("class Order { long id; Integer quantity; String note; }", "quantity became a reference in place of qty"),
        ("class Base { Integer qty; } class Order extends Base { long id; String note; }", "in place of qty"),
    ];
    for (source, message) in cases {
        let folder = guarded(ORDER);
        after_edit(&folder, source).exits(1).prints(message).prints("--update");
        folder.oopscope(&["check", "--update"]).exits(0);
        folder.oopscope(&["check"]).exits(0);
    }
}

#[test]
fn other_changes_are_listed_in_every_format_and_pass() {
    let folder = guarded(&format!("{ORDER} class Old {{}}"));
    let cases = [
        (format!("{ORDER} class New {{ long a, b, c; }}"), "New: came"),
        (ORDER.to_owned(), "Old: went"),
        ("class Order { long id; int quantity; String note; }".to_owned(), "field quantity came"),
        ("class Order { long id; int qty; Object note; }".to_owned(), "field note changed type"),
        ("class Order { long id; int qty, note; }".to_owned(), "field note changed type"),
        ("class Order { long id; int qty; }".to_owned(), "Order: shrank"),
        ("class Order { long id; int qty; String note; Integer fits; }".to_owned(), "field fits came"),
    ];
    for (source, message) in cases {
        after_edit(&folder, &source).exits(0).prints(message);
    }
    for format in FORMATS {
        folder.oopscope(&["check", "--format", format]).exits(0).prints("field fits came");
    }
    let result = &folder.oopscope(&["check", "--format", "json"]).json()["results"][0];
    assert_eq!((&result["failures"], &result["changes"][0]["subject"]), (&json!([]), &json!("Old")));
}

#[test]
fn anonymous_and_synthetic_classes_are_left_out() {
    let mut synthetic = class_file("p/A$WhenMappings", OBJECT, &[]);
    // The flags come before five counts and indexes and the count of attributes.
    let flags = synthetic.len() - 14;
    synthetic[flags] |= 0x10;
    let folder = Folder::new();
    folder.write("out/synthetic.class", synthetic);
    for (name, superclass) in [("p/A", OBJECT), ("p/A$In", OBJECT), ("p/A$1", "lib/Missing"), ("p/A$1$In", OBJECT)] {
        folder.write(&format!("out/{name}.class"), class_file(name, superclass, &[]));
    }
    folder.oopscope(&["check", "--init", "out", "--jdk", "17"]).exits(0);
    let recorded: Value = serde_json::from_str(&folder.read("layouts.lock.json")).unwrap();
    assert_eq!(Vec::from_iter(recorded["vms"]["17"].as_object().unwrap().keys()), ["p.A", "p.A$In"]);
}

#[test]
fn a_baseline_has_one_field_a_line_with_its_type() {
    let expected = r#"{
  "format": "oopscope-baseline",
  "version": 2,
  "vms": {
    "17": {
      "A": {"size": 24, "fields": {
        "b": {"offset": 16, "size": 4, "type": "java.lang.String[]"},
        "i": {"offset": 12, "size": 4, "type": "int"}
      }},
      "Empty": {"size": 16, "fields": {}}
    }
  }
}
"#;
    assert_eq!(guarded("class Empty {} class A { int i; String[] b; }").read("layouts.lock.json"), expected);
}

#[test]
fn what_format_1_wrote_opens_unchanged_and_stays_strict() {
    let folder = Folder::new();
    let original = |name: &str| std::fs::read_to_string(repo("fixtures/check/format-1").join(name)).unwrap();
    for name in ["oopscope.json", "layouts.lock.json", "Shop.java"] {
        folder.write(name, original(name));
    }
    let edited =
        |from: &str, to: &str| folder.write("Shop.java", original("Shop.java").replace(from, to)).oopscope(&["check"]);
    folder.oopscope(&["check"]).exits(0).prints("4 held");
    edited("qty", "quantity").exits(1).prints("field qty went");
    edited("class Order", "class New {} class Order").exits(1).prints("New: came");
    edited("new Object() {}", "new Object() {}, OTHER = new Object() {}").exits(1).prints("Shop$2: came");
    edited("int qty", "float qty").exits(0);
    assert_eq!(folder.read("layouts.lock.json"), original("layouts.lock.json"));
    // Format 1 recorded this VM as "17".
    folder.write("oopscope.json", original("oopscope.json").replace("\"17", "\"17 -XX:-CompactStrings -Xshare:off"));
    folder.oopscope(&["check"]).exits(0);

    folder.write("Shop.java", original("Shop.java")).oopscope(&["check", "--update"]).exits(0);
    edited("qty", "quantity").exits(1);
    edited("int qty", "float qty").exits(0).prints("changed type");
    edited("int qty", "Integer qty").exits(1).prints("became a reference");

    let lenient = json!({"vms": [17], "inputs": ["Shop.java"], "baseline": {"file": "layouts.lock.json"}});
    folder.write("oopscope.json", lenient.to_string()).write("layouts.lock.json", original("layouts.lock.json"));
    folder.oopscope(&["check"]).exits(2).says("has no types");
}

/// The limit on a file's size ends the process in the middle of its write.
#[test]
#[cfg(target_os = "linux")]
fn an_update_that_is_killed_leaves_the_folder_as_it_was() {
    use std::os::unix::process::ExitStatusExt;

    let folder = guarded(ORDER);
    folder.write("A.java", (0..500).map(|number| format!("class C{number} {{ int x; }}")).collect::<String>());
    let files = || std::fs::read_dir(folder.path("")).unwrap().count();
    let before = (files(), folder.read("layouts.lock.json"));
    let mut update = std::process::Command::new("sh");
    update.args(["-c", r#"ulimit -c 0; ulimit -f 2; exec "$0" check --update"#, env!("CARGO_BIN_EXE_oopscope")]);
    assert_eq!(update.current_dir(folder.path("")).output().unwrap().status.signal(), Some(libc::SIGXFSZ));
    assert_eq!((files(), folder.read("layouts.lock.json")), before);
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
    for other in ["notes", r#"{"name": "package"}"#, r#"{"format": "oopscope-baseline", "version": 3}"#] {
        folder.write("kept", other).oopscope(&["check", "--update"]).exits(2);
        assert_eq!(folder.read("kept"), other);
    }
    folder.write("kept", "{\"format\": \"oopscope-baseline\",\n<<<<<<< HEAD").oopscope(&["check", "--update"]).exits(0);
}
