//! Files that are cut short, damaged, of another kind, or no dump at all.

use super::assemble::{Assembler, BYTE, CHAR, INT, LONG, OBJECT, record};
use super::packing::gzipped;
use super::shop::{Heap, shop};
use super::{heap, report, row};
use crate::support::oopscope;

#[test]
fn a_record_of_an_unknown_kind_is_skipped_if_it_is_well_formed() {
    let shop = shop().dump;
    let with = |extra: &[u8]| [&shop.head(), &record(0x1c, &shop.heap()), extra, &record(0x2c, &[])].concat();
    let unknown = [record(0x77, b"anything"), record(0xa0, &[])].concat();
    heap(&with(&unknown), &[]).exits(0).says("skipping 2 records");
    assert_eq!(report(&with(&unknown), &["--duplicates"]), report(&shop.finish(), &["--duplicates"]));
    let place = format!("damaged at byte {}", with(&[]).len() - 9);
    for damage in [&[0x77; 20][..], &[0; 18], &[0x77, 0, 0, 0, 0, 0, 0, 0, 3]] {
        heap(&with(damage), &[]).exits(1).says(&place);
    }
}

#[test]
fn a_second_dump_is_left_out_and_said_to_be() {
    let shop = shop().dump;
    let between = record(0x05, &[0; 12]);
    let in_one_file = [shop.head(), record(0x0c, &shop.heap()), between, record(0x0c, &shop.heap())].concat();
    for dump in [shop.finish().repeat(2), in_one_file] {
        let first = heap(&dump, &["--format", "json"]).exits(1).says("second dump").json();
        assert_eq!(row(&first, "com.acme.Order"), (40, 1280));
    }
    heap(&[shop.finish(), b"some log".to_vec()].concat(), &[]).exits(0).says("data after the end");
}

#[test]
fn a_release_before_8_is_refused_by_its_version_or_its_strings() {
    let mut old = Assembler::new(8);
    let string = old.class("java/lang/String", 0, &[("offset", INT), ("value", OBJECT)], &[]);
    old.instance(string, 24, &[(INT, 0), (OBJECT, old.top + 24)]);
    heap(&old.finish(), &[]).exits(2).says("a release before JDK 8");
    old.class("sun/misc/Version", 0, &[], &[("java_version", OBJECT, old.top - 24)]);
    old.primitives(CHAR, 32, &"1.6.0_30".encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    heap(&old.finish(), &["--jdk", "8"]).exits(2).says("Java 1.6.0_30, a release before JDK 8");
}

#[test]
fn the_agents_dump_is_refused_unless_the_word_size_is_named() {
    let numbered = |step| {
        let mut dump = Assembler::new(4);
        let class = dump.class("Node", 0, &[("next", OBJECT)], &[]);
        (0..3).for_each(|_| _ = dump.instance(class, step, &[(OBJECT, 0)]));
        dump
    };
    let spaced = numbered(16);
    let with_settings = [spaced.head(), record(0x0e, &[0; 6]), record(0x0c, &spaced.heap())].concat();
    for dump in [numbered(1).finish(), with_settings] {
        heap(&dump, &[]).exits(2).says("hprof agent");
        assert_eq!(report(&dump, &["--bits", "64", "--jdk", "8"])["vm"]["bits"], 64);
    }
}

#[test]
fn a_truncated_dump_is_reported_as_partial() {
    let shop = shop().dump;
    let (whole, packed) = (shop.finish(), gzipped(&shop.finish()));
    let killed_while_dumping = [&shop.head(), &record(0x1c, &[]), &shop.heap()[..5000]].concat();
    for dump in [&whole[..whole.len() / 2], &packed[..packed.len() * 2 / 3], &killed_while_dumping] {
        heap(dump, &["--duplicates", "--footprint", "Order"]).exits(1).prints("PARTIAL").says("cut short");
        heap(dump, &["--format", "csv"]).exits(1).prints(",25,true");
        let report = heap(dump, &["--format", "json"]).exits(1).json();
        assert_eq!(report["partial"], true);
        assert!((1..40).contains(&row(&report, "com.acme.Order").0), "{report}");
    }
    for length in [40, shop.head().len(), whole.len() - 9] {
        heap(&whole[..length], &[]).exits(1).prints("PARTIAL");
    }
}

#[test]
fn damage_is_placed_and_what_came_before_it_is_kept() {
    let shop = shop().dump;
    let dump = [shop.head(), record(0x1c, &[shop.heap(), vec![0x77]].concat()), record(0x2c, &[])].concat();
    let place = format!("damaged at byte {}", dump.len() - 10);
    heap(&dump, &[]).exits(1).prints("com.acme.Order").says(&place).says("0x77");
}

#[test]
fn a_length_that_the_file_cannot_hold_counts_for_nothing() {
    let shop = shop().dump;
    let longest_segment = [0x1c, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff];
    let object = |tag: u8, rest: &[u8]| [&[tag][..], &[0x10; 12], rest].concat();
    for liar in [
        object(0x23, &[0x7f, 0xff, 0xff, 0xff, BYTE]),
        object(0x23, &[0xff, 0xff, 0xff, 0xff, LONG]),
        object(0x22, &[0xff; 12]),
        object(0x21, &[0xff; 12]),
    ] {
        let dump = [&shop.head(), &longest_segment[..], &shop.heap(), &liar].concat();
        let partial = heap(&dump, &["--format", "json", "--duplicates"]).exits(1).json();
        assert_eq!(partial["total"], report(&shop.finish(), &[])["total"]);
    }
    let symbol = [&shop.head(), &[0x01, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff][..]].concat();
    heap(&symbol, &[]).exits(2).says("cannot be 4294967295 bytes long");
}

#[test]
fn objects_without_a_whole_class_are_left_out_and_said_to_be() {
    let mut shop = shop();
    let own_superclass = shop.dump.class("Loop", shop.dump.next_class(), &[], &[]);
    let orphan = shop.dump.class("Orphan", 0x999, &[], &[]);
    for class in [own_superclass, orphan, 0x777] {
        shop.dump.instance(class, 16, &[]);
    }
    heap(&shop.dump.finish(), &["--footprint", "*"]).exits(1).prints("com.acme.Order").says("class of 3 objects");
}

#[test]
fn a_deep_hierarchy_just_works() {
    let mut heap = Heap::new();
    let mut class = heap.object;
    for depth in 0..20_000 {
        class = heap.dump.class(&format!("C{depth}"), class, &[], &[]);
        heap.dump.instance(class, 16, &[]);
    }
    let report = report(&heap.dump.finish(), &["--footprint", "C*", "--top", "1"]);
    assert_eq!(report["footprint"]["total"]["bytes"], 16 * 20_000);
}

#[test]
fn refuses_more_array_classes_than_any_program_has() {
    let mut heap = Heap::new();
    for _ in 0..=100_000 {
        let class = heap.dump.class("[LC;", heap.object, &[], &[]);
        heap.dump.references(class, 16, &[]);
    }
    super::heap(&heap.dump.finish(), &[]).exits(2).says("more than 100000 array classes");
}

#[test]
fn other_files_are_refused_by_name() {
    let header = |rest: &[u8]| [b"JAVA PROFILE 1.0.", rest].concat();
    for (file, cause) in [
        (Vec::new(), "it is empty"),
        (b" num     #instances         #bytes  class name".to_vec(), "does not start with"),
        (gzipped(b"some log"), "does not start with"),
        (b"PK\x03\x04".to_vec(), "zip archive"),
        (b"\x7fELF".to_vec(), "inspect --core"),
        (header(b"3\0\0\0\0\x04"), "Android"),
        (header(b"2\0\0\0\0\x10"), "16 bytes long"),
        (header(b"2\0\0"), "within its header"),
    ] {
        assert_eq!(heap(&file, &[]).exits(2).says(cause).stdout, "");
    }
    oopscope(&["heap", "no-such.hprof"]).exits(2).says("cannot read no-such.hprof");
    oopscope(&["heap", "src"]).exits(2).says("cannot read src");
}
