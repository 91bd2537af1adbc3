//! Core files, and JDKs that have changed on disk.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::resting::{LOCKS, expected_locks};
use super::target::{Target, cut_to, headers};
use crate::support::{Run, jdk, oopscope, output_of};

struct Core {
    _folder: TempDir,
    path: PathBuf,
    expected: Value,
}

impl Core {
    /// Ends `target`, which runs `Parked`. `filter` says which mappings the core has; see core(5).
    fn of(target: Target, filter: Option<&str>) -> Self {
        let expected = expected_locks(&target, "thin");
        target.settles(&LOCKS, &expected);
        if let Some(filter) = filter {
            std::fs::write(format!("/proc/{}/coredump_filter", target.pid), filter).unwrap();
        }
        let folder = tempfile::tempdir().unwrap();
        Self { path: target.core(folder.path()), _folder: folder, expected }
    }

    fn inspect(&self, args: &[&str]) -> Run {
        oopscope(&[&["inspect", "--core", self.path.to_str().unwrap(), "--format", "json"], args].concat())
    }

    #[track_caller]
    fn has_the_locks(&self, options: &[&str]) {
        assert_eq!(cut_to(&headers(self.inspect(&[&LOCKS, options].concat())), &self.expected), self.expected);
    }
}

#[test]
#[ignore = "needs real JDKs"]
fn a_core_reads_as_its_process_did() {
    for vm in ["8", "11", "17", "21", "25 -XX:+UseCompactObjectHeaders", "27"] {
        let core = Core::of(Target::start(vm, "Parked"), None);
        core.has_the_locks(&[]);
        assert_eq!(headers(core.inspect(&["--monitors"]))[0]["holder"], "owner");

        let file = std::fs::File::options().write(true).open(&core.path).unwrap();
        file.set_len(file.metadata().unwrap().len() / 2).unwrap();
        core.inspect(&LOCKS).exits(2).says("is truncated");
    }
}

/// A JDK 17 whose launcher and VM are copies, so that they can be replaced; the rest is linked.
fn private_jdk(home: &Path) {
    for folder in ["", "bin", "lib", "lib/server"] {
        std::fs::create_dir_all(home.join(folder)).unwrap();
        for entry in std::fs::read_dir(jdk("17").join(folder)).unwrap().map(Result::unwrap) {
            let copy = home.join(folder).join(entry.file_name());
            match entry.file_name().to_str().unwrap() {
                "bin" | "lib" | "server" => {}
                // Another thread's child would inherit a file that is open for writing, and make it busy.
                "java" | "libjli.so" | "libjvm.so" => _ = output_of(Command::new("cp").arg(entry.path()).arg(copy)),
                _ => std::os::unix::fs::symlink(entry.path(), copy).unwrap(),
            }
        }
    }
}

#[test]
#[ignore = "needs real JDKs"]
fn a_replaced_library_never_gives_a_wrong_answer() {
    let home = tempfile::tempdir().unwrap();
    private_jdk(home.path());
    let library = home.path().join("lib/server/libjvm.so");
    let target = Target::start_in(home.path(), "-Xshare:off", "Parked");
    std::fs::remove_file(&library).unwrap();
    std::fs::copy(jdk("21").join("lib/server/libjvm.so"), &library).unwrap();
    target.inspect(&[]).exits(0).prints("JDK 17");
    target.settles(&LOCKS, &expected_locks(&target, "thin"));
}

#[test]
#[ignore = "needs real JDKs"]
fn a_core_without_the_library_needs_the_same_build() {
    let home = tempfile::tempdir().unwrap();
    private_jdk(home.path());
    let library = home.path().join("lib/server/libjvm.so");
    let core = Core::of(Target::start_in(home.path(), "-Xshare:off", "Parked"), Some("0x3"));
    core.has_the_locks(&[]);

    std::fs::remove_file(&library).unwrap();
    core.inspect(&LOCKS).exits(2).says("there is none at").says("--java-home");
    core.has_the_locks(&["--java-home", jdk("17").to_str().unwrap()]);
    core.inspect(&["--java-home", jdk("11").to_str().unwrap()]).exits(2).says("is not the libjvm.so of this core");
    std::fs::copy(jdk("21").join("lib/server/libjvm.so"), &library).unwrap();
    core.inspect(&LOCKS).exits(2).says("is not the libjvm.so of this core");

    Core::of(Target::start("8", "Parked"), Some("0x3")).has_the_locks(&[]);
}
