//! `--footprint` of an object in a running JVM.

use serde_json::json;

use super::target::Target;

#[test]
#[ignore = "needs real JDKs"]
fn a_structure_is_as_large_as_the_vm_says_it_allocated() {
    for vm in ["8", "17 -XX:-UseCompressedOops", "21 -XX:+UseShenandoahGC", "25 -XX:+UseZGC", "27"] {
        let target = Target::start(&format!("{vm} -Xint -XX:-UseBiasedLocking"), "Reaching");
        let ring = &target.json(&["Reaching#ring", "--footprint"])["footprint"];
        assert_eq!(ring["total"]["bytes"].to_string(), target.printed[0], "{vm}");
        assert_eq!(json!([ring["total"]["instances"], ring["headers"]["hashed"]]), json!([999, 3]), "{vm}");

        let count = |more: &[&str]| {
            target.json(&[&["Reaching#weakly", "--footprint"], more].concat())["footprint"]["total"]["instances"].take()
        };
        assert_eq!(json!([count(&[]), count(&["--weak"])]), json!([2, 3]), "{vm}");
    }
}
