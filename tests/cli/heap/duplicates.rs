//! `--duplicates` on instances, on other VMs, and on dumps whose contents are gone.

use serde_json::json;

use super::assemble::{INT, LONG, OBJECT};
use super::contents::groups;
use super::shop::{Heap, shop};
use super::{heap, report};

#[test]
fn instances_are_equal_if_every_field_is() {
    let mut heap = Heap::new();
    let base = heap.dump.class("Base", heap.object, &[("id", LONG)], &[]);
    let [price, other] =
        ["Price", "Other"].map(|name| heap.dump.class(name, base, &[("scale", INT), ("unit", OBJECT)], &[]));
    for (class, scale, unit, id) in [(price, 2, 0, 7), (price, 2, 0, 8), (price, 2, base, 7), (other, 2, 0, 7)] {
        heap.dump.instance(class, 32, &[(INT, scale), (OBJECT, unit), (LONG, id)]);
    }
    assert_eq!(groups(&heap), [""; 0]);
    (0..2).for_each(|_| _ = heap.dump.instance(price, 32, &[(INT, 2), (OBJECT, 0), (LONG, 7)]));
    assert_eq!(groups(&heap), ["Price scale=2, unit=null, id=7 3 64"]);
    super::heap(&heap.dump.finish(), &["--duplicates"]).exits(0).prints("{scale=2, unit=null, id=7}");
}

#[test]
fn objects_with_no_fields_or_with_hidden_ones_are_no_duplicates() {
    let mut heap = Heap::new();
    let loader = heap.dump.class("java/lang/ClassLoader", heap.object, &[("parent", OBJECT)], &[]);
    let own_loader = heap.dump.class("Plugins", loader, &[], &[]);
    for _ in 0..3 {
        heap.dump.instance(heap.object, 16, &[]);
        heap.dump.instance(own_loader, 24, &[(OBJECT, 0)]);
    }
    assert_eq!(groups(&heap), [""; 0]);
}

#[test]
fn a_large_group_names_the_field_that_holds_most_of_it() {
    // The minority is every third, which a sample of every third would take for all.
    for minority in 0..3 {
        let mut heap = Heap::new();
        let boxes = Vec::from_iter((0..60_000).map(|_| heap.long(7)));
        let [few, many] = [true, false].map(|is_few| {
            let own = (0..).zip(&boxes).filter(|(at, _)| (at % 3 == minority) == is_few).map(|(_, &id)| id);
            Vec::from_iter(own)
        });
        let statics = [("FEW", OBJECT, heap.array(&few)), ("MANY", OBJECT, heap.array(&many))];
        let shop = heap.dump.class("Shop", heap.object, &[], &statics);
        heap.dump.root(shop);
        let group = report(&heap.dump.finish(), &["--duplicates"])["duplicates"]["groups"][0].take();
        assert_eq!(json!([group["copies"], group["holder"]]), json!([60_000, "Shop#MANY[*]"]));
    }
}

#[test]
fn savings_are_projected() {
    let (dump, args) = (shop().dump.finish(), ["--duplicates", "--vm", "-XX:+UseCompactObjectHeaders"]);
    let found = &report(&dump, &args)["duplicates"];
    assert_eq!((&found["groups"][1]["saving"], &found["groups"][1]["projected"]), (&json!(456), &json!([304])));
    assert_eq!((&found["saving"], &found["projections"][0]["saving"]), (&json!(1600), &json!(1376)));
    heap(&dump, &args).exits(0).prints("on vm 1, 1,376 bytes");
    heap(&dump, &[&args[..], &["--format", "csv"]].concat()).exits(0).prints("boxes,java.lang.Long,20,456,304,499");
}

#[test]
fn a_sanitised_dump_has_sizes_but_no_duplicates() {
    let mut original = Heap::new();
    let texts: Vec<_> = (0..50).map(|at| format!("secret {at:02}")).collect();
    texts.iter().for_each(|text| _ = original.string(text));
    let original = original.dump.finish();
    for blank in [0, b'X'] {
        let mut dump = original.clone();
        for text in texts.iter().map(String::as_str).chain(["25.0.2+10"]) {
            let at = dump.windows(text.len()).position(|bytes| bytes == text.as_bytes()).unwrap();
            dump[at..at + text.len()].fill(blank);
        }
        heap(&dump, &["--duplicates"]).exits(2).says("sanitise");
        assert_eq!(report(&dump, &["--jdk", "25"])["classes"], report(&original, &[])["classes"]);
    }
}

#[test]
fn empty_buffers_do_not_make_a_dump_sanitised() {
    let mut buffers = Heap::new();
    (0..500).for_each(|_| _ = buffers.bytes(&[0; 16]));
    assert_eq!(groups(&buffers), ["byte[] all 0 500 15968"]);
}
