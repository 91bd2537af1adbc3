//! `--duplicates` and `--footprint`.

use serde_json::json;

use super::assemble::{BYTE, INT, LONG, OBJECT};
use super::shop::{Heap, shop};
use super::{heap, names, report, row};

/// Each group's class, value, copies and saving.
pub fn groups(heap: &Heap) -> Vec<String> {
    let report = report(&heap.dump.finish(), &["--duplicates"]);
    let groups = report["duplicates"]["groups"].as_array().unwrap().iter();
    groups
        .map(|group| {
            ["class", "value", "copies", "saving"].map(|key| group[key].to_string().replace('"', "")).join(" ")
        })
        .collect()
}

#[test]
fn finds_strings_arrays_and_boxes_and_counts_no_byte_twice() {
    let expected = [
        "byte[] all 0 3 544",
        "java.lang.Long 499 20 456",
        "java.lang.String Zürich 6 240",
        "java.lang.Long 1999 10 216",
        "java.lang.String Łódź 4 144",
    ];
    assert_eq!(groups(&shop()), expected);
    let report = report(&shop().dump.finish(), &["--duplicates", "--class", "String", "--top", "1"]);
    assert_eq!(report["duplicates"]["saving"], 384);
    assert_eq!(report["duplicates"]["groups"].as_array().unwrap().len(), 1);
}

#[test]
fn only_equal_contents_of_one_type_are_duplicates() {
    let mut heap = Heap::new();
    // The first two have one hashCode; the last two have the same bytes under different coders.
    for text in ["Aa", "BB", "-N", "中"] {
        heap.string(text);
    }
    heap.bytes(b"Aa");
    heap.bytes(&[0; 8]);
    heap.dump.primitives(INT, 24, &[0; 8]);
    heap.dump.primitives(LONG, 24, &[0; 8]);
    heap.array(&[0]);
    assert_eq!(groups(&heap), [""; 0]);
}

#[test]
fn strings_that_share_an_array_save_only_themselves() {
    let mut heap = Heap::new();
    let shared = heap.bytes(b"shared");
    for _ in 0..3 {
        heap.string_of(shared, 0);
    }
    assert_eq!(groups(&heap), ["java.lang.String shared 3 48"]);
    heap.string("shared");
    assert_eq!(groups(&heap), ["java.lang.String shared 4 96"]);
}

#[test]
fn arrays_longer_than_the_buffer_are_compared_to_their_ends() {
    let mut heap = Heap::new();
    for changed in [None, Some(0), Some(300_000), None, Some(599_999)] {
        let mut bytes = vec![7; 600_000];
        changed.into_iter().for_each(|at| bytes[at] = 8);
        heap.bytes(&bytes);
    }
    assert_eq!(groups(&heap), ["byte[] all 7 2 600016"]);
}

#[test]
fn contents_are_printed_as_text_and_only_when_asked_for() {
    let mut secrets = Heap::new();
    for _ in 0..2 {
        secrets.string("=hunter2\u{1b}[0m\n");
        secrets.string(&"x".repeat(5000));
    }
    let dump = secrets.dump.finish();
    for format in ["table", "json", "csv"] {
        let run = heap(&dump, &["--format", format, "--footprint", "String"]).exits(0);
        assert!(!(run.stdout + &run.stderr).contains("hunter2"));
    }
    heap(&dump, &["--duplicates"]).exits(0).prints(r#""=hunter2\u{1b}[0m\n""#).prints(r#"xx..." (5,000 chars)"#);
    heap(&dump, &["--duplicates", "--format", "csv"])
        .exits(0)
        .prints(r",'=hunter2\u{1b}[0m\n,13,false,(assumed root: java.lang.String),0,25,false");
}

#[test]
fn a_footprint_counts_shared_objects_once() {
    let report = report(&shop().dump.finish(), &["--footprint", "Order", "--vm", "-XX:+UseCompactObjectHeaders"]);
    let footprint = &report["footprint"];
    assert_eq!((&footprint["roots"], &footprint["root_classes"]), (&json!(40), &json!(["com.acme.Order"])));
    assert_eq!(row(footprint, "com.acme.Customer"), (10, 320));
    assert_eq!(row(footprint, "byte[]"), (20, 10 * 32 + 10 * 24));
    assert_eq!(footprint["total"]["bytes"], 1280 + 960 + 320 + 480 + 560);
    assert_eq!(row(&footprint["projections"][0], "java.lang.Long"), (40, 640));
}

#[test]
fn a_footprint_follows_inherited_fields_long_arrays_and_cycles_but_no_statics() {
    let mut heap = Heap::new();
    let (held, boxed) = (heap.string("static"), heap.long(1));
    heap.dump.class("java/lang/Class", heap.object, &[], &[]);
    let base = heap.dump.class("Base", heap.object, &[("stamp", INT), ("payload", OBJECT)], &[("ALL", OBJECT, held)]);
    let middle = heap.dump.class("Middle", base, &[("flag", BYTE)], &[]);
    let link = heap.dump.class("Link", middle, &[("next", OBJECT)], &[]);
    let dangling = 0x1234_5678;
    let payload = heap.array(&[vec![0; 50_000], vec![base, dangling, boxed]].concat());
    let (first, links) = (heap.dump.top, 50_000);
    for at in 1..=links {
        heap.dump.instance(link, 32, &[(OBJECT, first + 32 * (at % links)), (BYTE, 0), (INT, 0), (OBJECT, payload)]);
    }
    let report = report(&heap.dump.finish(), &["--footprint", "Link", "--sort", "name"]);
    assert_eq!(names(&report["footprint"]), ["Link", "java.lang.Class", "java.lang.Long", "java.lang.Object[]"]);
    assert_eq!(report["footprint"]["total"]["instances"], links + 3);
}

#[test]
fn a_footprint_needs_a_class_of_the_dump() {
    let dump = shop().dump.finish();
    heap(&dump, &["--footprint", "Ordre"]).exits(2).says("did you mean 'com.acme.Order'?");
    heap(&dump, &["--footprint", "Entity"]).exits(0).says("no instances of its own");
    heap(&dump, &["--footprint", "byte[]"]).exits(0).prints("Reached from 24 instances of byte[]");
}
