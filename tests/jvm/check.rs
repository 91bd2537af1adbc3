//! Encodings against each JDK's own `libjvm.so`.

use crate::support::files::Folder;
use crate::support::{Run, jdk};

fn check(name: &str, expect: &str) -> Run {
    let rules = format!(r#"{{"encodings": [{{"expect": {expect}}}]}}"#);
    Folder::new().write("oopscope.json", rules).oopscope(&["check", "--java-home", jdk(name).to_str().unwrap()])
}

#[test]
#[ignore = "needs real JDKs"]
fn an_upgrade_that_moves_the_hash_fails() {
    for name in ["11", "17", "21", "23"] {
        check(name, r#"{"hash_shift": 8}"#).exits(0);
    }
    for name in ["24", "25"] {
        check(name, r#"{"hash_shift": 8}"#).exits(1).prints("libjvm.so").prints("expected 8, actual 11");
    }
}

/// Each run also holds every constant of the model against the library.
#[test]
#[ignore = "needs real JDKs"]
fn the_model_agrees_with_every_library() {
    for name in ["9", "11", "17", "17-i386", "20", "21", "22", "23", "24", "25"] {
        check(name, r#"{"age_shift": 3, "lock_mask": "0x3"}"#).exits(0);
    }
}

#[test]
#[ignore = "needs real JDKs"]
fn what_the_library_cannot_tell_does_not_pass() {
    check("8", r#"{"hash_shift": 8, "age_shift": 3}"#).exits(2).says("cannot tell");
    check("17", r#"{"epoch_shift": 8}"#).exits(2).says("does not export");
}

#[test]
#[ignore = "needs real JDKs"]
#[cfg(unix)]
fn a_jdk_newer_than_the_model_has_its_encodings_read_and_nothing_else_vouched_for() {
    let folder = Folder::new();
    folder.write("jdk/release", "JAVA_VERSION=\"40\"\n");
    std::os::unix::fs::symlink(jdk("25").join("lib"), folder.path("jdk/lib")).unwrap();
    let check = |rules: &str| folder.write("oopscope.json", rules).oopscope(&["check", "--java-home", "jdk"]);
    check(r#"{"encodings": [{"expect": {"hash_shift": 11}}]}"#).exits(0);
    check(r#"{"encodings": [{"expect": {"hash_shift": 8}}]}"#).exits(1);
    check(r#"{"classes": [{"class": "java.lang.Object", "max_size": 16}]}"#).exits(2).says("only encodings");
}
