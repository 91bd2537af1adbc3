//! `oopscope compare`.

use serde_json::json;

use crate::support::oopscope;

const COMPACT: &str = "25 -XX:+UseCompactObjectHeaders";

#[test]
fn padding_by_inheritance_shows_where_it_breaks() {
    let args = ["compare", "layouts/Padding.java", "--class", "Val", "--vm", "11", "--vm", "17", "--vm", COMPACT];
    let report = oopscope(&[&args[..], &["--format", "json"]].concat()).exits(0).json();
    let field = report["classes"][0]["fields"].as_array().unwrap().iter().find(|field| field["name"] == "v").unwrap();
    assert_eq!(field["offsets"], json!([72, 12, 64]));
    let table = oopscope(&args).exits(0).stdout;
    let row = table.lines().find(|line| line.starts_with("  v ")).unwrap();
    assert_eq!(row.split_whitespace().collect::<Vec<_>>(), ["v", "72", "(4)", "12", "(4)", "64", "(4)"]);
}

#[test]
fn equal_columns_are_merged() {
    let table = oopscope(&["compare", "Integer", "--vm", "8", "--vm", "17", "--vm", "21"]).exits(0).stdout;
    assert_eq!(table.matches("12 (4)").count(), 1, "{table}");
}

#[test]
fn a_head_has_each_label_whole_on_one_line() {
    let table = oopscope(&["compare", "Integer", "--jdk", "17"]).exits(0).stdout;
    let mut lines = table.lines().skip_while(|line| !line.starts_with("  field"));
    let mut cells = || Vec::from_iter(lines.next().unwrap().split("  ").map(str::trim).filter(|cell| !cell.is_empty()));
    assert_eq!(cells(), ["field", "8, 17, 25", "25 compact", "17 32-bit"]);
    assert_eq!(cells(), ["17 wide-oops"]);
}

#[test]
fn the_default_vms_are_the_common_modes() {
    let report = oopscope(&["compare", "int[1]", "--format", "json"]).exits(0).json();
    let names: Vec<_> = report["vms"].as_array().unwrap().iter().map(|vm| vm["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["25", "25 -XX:-UseCompressedOops", "8", COMPACT, "17 --bits 32"]);
    assert_eq!(report["classes"][0]["elements_offsets"], json!([16, 16, 16, 12, 12]));
}

#[test]
fn a_vm_without_a_release_takes_the_named_one() {
    let report =
        oopscope(&["compare", "Object", "--jdk", "11", "--vm", "-Xmx1g", "--vm", "-Xmx40g", "--format", "json"])
            .exits(0)
            .json();
    assert_eq!([&report["vms"][0]["name"], &report["vms"][1]["name"]], ["11", "11 -XX:-UseCompressedOops"]);
}

#[test]
fn a_field_that_only_some_releases_have_is_absent_in_the_others() {
    let report = oopscope(&["compare", "String", "--vm", "8", "--vm", "11", "--format", "json"]).exits(0).json();
    assert_eq!(
        report["classes"][0]["fields"][2],
        json!({"owner": "java.lang.String", "name": "coder", "offsets": [null, 20], "sizes": [null, 1]})
    );
}

#[test]
fn a_jar_is_summarised_with_the_totals_of_its_classes() {
    let args = ["compare", "fixtures/layout/samples.jar", "--vm", "25", "--vm", COMPACT];
    let report = oopscope(&[&args[..], &["--format", "json"]].concat()).exits(0).json();
    let total = |vm: usize| {
        report["classes"].as_array().unwrap().iter().map(|class| class["sizes"][vm].as_u64().unwrap()).sum::<u64>()
    };
    oopscope(&args).exits(0).prints("widest spread first").prints(&format!(" -{} ", total(0) - total(1)));
}

#[test]
fn false_sharing_is_pointed_out_on_the_vms_that_have_it() {
    let run = oopscope(&[
        "compare",
        "layouts/Ring.java",
        "--cache-line",
        "64",
        "--vm",
        "17",
        "--vm",
        "17 -XX:ObjectAlignmentInBytes=64",
    ]);
    assert_eq!(
        run.exits(0).prints("on 17, the volatile fields head and tail share").stdout.matches("share").count(),
        1
    );
}
