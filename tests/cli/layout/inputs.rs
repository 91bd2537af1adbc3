//! Class files, archives and class paths, sound and broken.

use crate::support::files::{Folder, class_file, zip};
use crate::support::layouts::{Layouts, of_json};

const OBJECT: &str = "java/lang/Object";

fn layouts(folder: &Folder, args: &[&str]) -> Layouts {
    of_json(&folder.oopscope(&[&["layout", "--format", "json"], args].concat()).exits(0).json())
}

fn base() -> Vec<u8> {
    class_file("lib/Base", OBJECT, &[("id", "J")])
}

fn derived() -> Vec<u8> {
    class_file("app/Derived", "lib/Base", &[("unknown", "Lno/Such;")])
}

#[test]
fn a_missing_superclass_is_named_and_the_other_classes_still_print() {
    let folder = Folder::new();
    folder.write("app/Derived.class", derived()).write("app/Plain.class", class_file("app/Plain", OBJECT, &[]));
    let partial =
        folder.oopscope(&["layout", "app"]).exits(1).prints("app.Plain").says("lib.Base").says("--class-path");
    assert!(!partial.stdout.contains("Derived"));
    folder.oopscope(&["layout", "app/Derived.class"]).exits(2).says("lib.Base");
}

#[test]
fn superclasses_come_from_jars_folders_wildcards_source_and_manifests() {
    let (folder, library) = (Folder::new(), zip(&[("lib/Base.class", &base())]));
    folder.write("Derived.class", derived()).write("jars/lib.jar", &library).write("classes/lib/Base.class", base());
    folder.write("src/lib/Base.java", "package lib; public class Base { long id; }");
    let manifest = b"Manifest-Version: 1.0\r\nClass-Path: nowhere.jar jars/l\r\n ib.jar\r\n\r\n";
    folder.write("app.jar", zip(&[("META-INF/MANIFEST.MF", manifest), ("app/Derived.class", &derived())]));
    let expected = Layouts::from([("app.Derived".to_owned(), "24\tapp.Derived#unknown@12\tlib.Base#id@16".to_owned())]);
    for class_path in ["jars/lib.jar", "jars/*", "classes", "src"] {
        assert_eq!(layouts(&folder, &["Derived.class", "--class-path", class_path]), expected, "{class_path}");
    }
    assert_eq!(layouts(&folder, &["app.jar"]), expected);
}

#[test]
fn nested_archives_and_jmods_are_read() {
    let (folder, library) = (Folder::new(), zip(&[("lib/Base.class", &base())]));
    folder.write(
        "boot.jar",
        zip(&[("BOOT-INF/classes/app/Derived.class", &derived()), ("BOOT-INF/lib/lib.jar", &library)]),
    );
    let war = zip(&[("WEB-INF/classes/app/Derived.class", &derived()), ("WEB-INF/lib/lib.jar", &library)]);
    folder.write("app.ear", zip(&[("app.war", &war)]));
    folder.write(
        "app.jmod",
        [
            b"JM\x01\x00",
            &zip(&[
                ("classes/app/Derived.class", &derived()),
                ("classes/lib/Base.class", &base()),
                ("lib/Tool.class", &class_file("Tool", OBJECT, &[])),
            ])[..],
        ]
        .concat(),
    );
    for input in ["boot.jar", "app.ear", "app.jmod"] {
        assert_eq!(Vec::from_iter(layouts(&folder, &[input]).into_keys()), ["app.Derived", "lib.Base"], "{input}");
    }
}

#[test]
fn a_jdks_jmod_in_a_folder_does_not_make_its_neighbours_the_jdks() {
    let (folder, padded) = (Folder::new(), contended_class("app/Padded"));
    let jmod = |classes: &[(&str, &[u8])]| [b"JM\x01\x00", &zip(classes)[..]].concat();
    let own = jmod(&[("classes/jdk/Padded.class", &contended_class("jdk/Padded"))]);
    for (input, neighbour) in [("before", "app.jar"), ("after", "lib.jar")] {
        folder.write(&format!("{input}/jdk.own.jmod"), &own);
        folder.write(&format!("{input}/{neighbour}"), zip(&[("app/Padded.class", &padded)]));
        let found = layouts(&folder, &[input, "--jdk", "17"]);
        assert_eq!([&found["app.Padded"], &found["jdk.Padded"]], ["16", "272"], "{input}");
    }
}

/// A class with no fields and `@Contended`.
fn contended_class(name: &str) -> Vec<u8> {
    // The names of a field put the two strings into the pool, as constants 5 and 6.
    let mut class =
        class_file(name, OBJECT, &[("RuntimeVisibleAnnotations", "Ljdk/internal/vm/annotation/Contended;")]);
    class.truncate(class.len() - 14);
    class.extend([0, 0, 1, 5, 0, 6, 1, 6, 0].into_iter().flat_map(u16::to_be_bytes));
    class
}

#[test]
fn a_multi_release_jar_follows_the_release_and_its_manifest() {
    let folder = Folder::new();
    let [old, mid, new] = ["old", "mid", "new"].map(|field| class_file("A", OBJECT, &[(field, "I")]));
    let jar = |manifest: &[u8]| {
        zip(&[
            ("META-INF/MANIFEST.MF", manifest),
            ("META-INF/versions/11/A.class", &mid),
            ("A.class", &old),
            ("META-INF/versions/21/A.class", &new),
        ])
    };
    folder
        .write("multi.jar", jar(b"Multi-Release: true\n"))
        .write("plain.jar", jar(b""))
        .write("B.java", "class B extends A {}");
    for (jar, release, field) in
        [("multi.jar", "8", "old"), ("multi.jar", "17", "mid"), ("multi.jar", "25", "new"), ("plain.jar", "25", "old")]
    {
        assert_eq!(layouts(&folder, &[jar, "--jdk", release])["A"], format!("16\tA#{field}@12"));
        assert_eq!(
            layouts(&folder, &["B.java", "--class-path", jar, "--jdk", release])["B"],
            format!("16\tA#{field}@12")
        );
    }
    folder
        .oopscope(&["compare", "multi.jar", "--vm", "8", "--vm", "25", "--class", "A"])
        .exits(0)
        .prints("old")
        .prints("new");
}

#[test]
fn two_versions_of_a_library_do_not_mix() {
    let folder = Folder::new();
    folder.write("one.jar", zip(&[("lib/Base.class", &base()), ("app/Derived.class", &derived())]));
    folder.write(
        "two.jar",
        zip(&[("lib/Base.class", &class_file("lib/Base", OBJECT, &[])), ("app/Derived.class", &derived())]),
    );
    let report =
        folder.oopscope(&["layout", "one.jar", "two.jar", "--class", "Derived", "--format", "json"]).exits(0).json();
    assert_eq!([&report["classes"][0]["size"], &report["classes"][1]["size"]], [24, 16]);
}

#[test]
fn broken_inputs_name_the_place_and_the_cause() {
    let (folder, jar) = (Folder::new(), zip(&[("lib/Base.class", &base())]));
    let mut flipped = jar.clone();
    flipped[60] ^= 0x10;
    let cases: [(&str, &[u8], &str); 7] = [
        ("Cut.class", &base()[..base().len() - 1], "Cut.class: truncated class file"),
        ("Text.class", b"hello", "does not start with CAFEBABE"),
        ("cut.jar", &jar[..jar.len() / 2], "cut.jar: broken or truncated archive"),
        ("flipped.jar", &flipped, "flipped.jar!/lib/Base.class: damaged"),
        ("empty.jar", &zip(&[("README", b"")]), "holds no Java class"),
        ("A.kt", b"class A", "give the compiled classes"),
        ("photo.png", b"\x89PNG\r\n\x1a\n\0\0", "not a class file, an archive or text"),
    ];
    for (name, bytes, message) in cases {
        folder.write(name, bytes).oopscope(&["layout", name]).exits(2).says(message);
    }
    folder.oopscope(&["layout", "Absent.java"]).exits(2).says("Absent.java: cannot be read");
    folder.write("mixed.jar", zip(&[("lib/Base.class", &base()), ("Bad.class", b"\xca\xfe\xba\xbe")]));
    folder.oopscope(&["layout", "mixed.jar"]).exits(1).prints("lib.Base").says("mixed.jar!/Bad.class");
}

#[test]
fn an_inheritance_cycle_is_an_error() {
    let folder = Folder::new();
    folder.write("c/A.class", class_file("A", "B", &[])).write("c/B.class", class_file("B", "A", &[]));
    folder.oopscope(&["layout", "c"]).exits(2).says("inheritance cycle: A extends B extends A");
    folder
        .write("S.java", "class S extends S.T { class T extends T {} } class U extends U {}")
        .oopscope(&["layout", "S.java"])
        .exits(2)
        .says("U extends U");
}

#[test]
fn archives_that_inflate_or_nest_too_far_are_refused() {
    let folder = Folder::new();
    let declare = |size: u32| {
        let mut jar = zip(&[("A.class", &[0; 5000])]);
        let directory = jar.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
        jar[directory + 24..directory + 28].copy_from_slice(&size.to_le_bytes());
        jar
    };
    for (size, message) in [
        (2_000_000_000, "like a zip bomb"),
        (100_000_000, "limit of 64 MiB"),
        (100, "does not inflate to the 100 bytes"),
    ] {
        folder.write("bomb.jar", declare(size)).oopscope(&["layout", "bomb.jar"]).exits(2).says(message);
    }
    let deep = (0..8).fold(zip(&[("lib/Base.class", &base())]), |inner, _| zip(&[("inner.jar", &inner)]));
    folder.write("deep.jar", deep).oopscope(&["layout", "deep.jar"]).exits(2).says("nested above the limit");
}

#[test]
fn wildcards_are_expanded_in_inputs_and_never_in_options() {
    let folder = Folder::new();
    folder.write("Order.java", "class Order {} class OrderLine {}").write("Item.java", "class Item {}");
    folder.oopscope(&["layout", "*.java"]).exits(0).prints("Item: ").prints("Order: ");
    folder.oopscope(&["layout", "*.java", "--class", "Order*"]).exits(0).prints("OrderLine: ");
    folder.oopscope(&["layout", "*.jar"]).exits(2).says("*.jar");
}
