//! Value classes, and the options of the local JDK.

use serde_json::json;

use crate::support::oopscope;

const VALUES: &str = "layouts/Values.java";
const PREVIEW: [&str; 3] = ["--jdk", "28", "--enable-preview"];

#[test]
fn flat_fields_show_in_every_format() {
    let layout = |format| {
        oopscope(&[&["layout", VALUES, "--class", "Order", "--format", format], &PREVIEW[..]].concat()).exits(0)
    };
    let quantity = &layout("json").json()["classes"][0]["fields"][0];
    assert_eq!(
        json!([quantity["name"], quantity["flat"], quantity["size"], quantity["null_marker"]]),
        json!(["quantity", true, 8, 12])
    );
    layout("table").prints("quantity.value").prints("(null marker)").prints("Point at is not flat");
    layout("svg").prints("quantity.value");
}

#[test]
fn an_array_of_boxes_is_flat_only_under_preview() {
    oopscope(&[&["layout", "Integer[5]"], &PREVIEW[..]].concat()).exits(0).prints("56 bytes");
    oopscope(&["layout", "Integer[5]", "--jdk", "28"]).exits(0).prints("32 bytes");
}

#[test]
fn a_value_class_is_never_laid_out_as_an_ordinary_one() {
    oopscope(&["layout", "value record P(int x) {}", "--jdk", "28"]).exits(2).says("--enable-preview");
    let missing = oopscope(&[&["layout", "class A { com.acme.Money price; }"], &PREVIEW[..]].concat());
    assert!((missing.stdout + &missing.stderr).contains("com.acme.Money"));
}

#[cfg(unix)]
#[test]
fn the_options_in_the_environment_count_only_for_the_local_jdk() {
    use crate::support::{command, run};

    let home = crate::support::files::Folder::new();
    home.write("release", "JAVA_VERSION=\"1.8.0_402\"\n").write("lib/rt.jar", crate::support::files::zip(&[]));
    let layout = |more: &[&str]| {
        let mut oopscope = command();
        oopscope.env("JAVA_HOME", home.path("")).env("JAVA_TOOL_OPTIONS", "-XX:-UseCompressedOops");
        run(oopscope.args(["layout", "Object[4]"]).args(more), b"").exits(0)
    };
    layout(&[]).prints("56 bytes").prints("JAVA_TOOL_OPTIONS");
    layout(&["--jdk", "8"]).prints("32 bytes");
}
