//! Footprints against the structures that real JVMs build.

use std::process::Command;

use crate::support::files::{Folder, zip};
use crate::support::footprints::{assert_exact, fixture, lines, sources};
use crate::support::{jdk, output_of, run};

const PREVIEW: &str = "--enable-preview";
const OPENED: [&str; 7] = ["lang", "math", "time", "time.zone", "util", "util.concurrent", "util.concurrent.atomic"];

/// The probe and the fixtures' classes, compiled by one JDK.
struct Probe {
    name: &'static str,
    has_values: bool,
    scratch: Folder,
}

impl Probe {
    fn new(name: &'static str, has_values: bool) -> Self {
        let scratch = Folder::new();
        let manifest = b"Manifest-Version: 1.0\nPremain-Class: probe.FootprintProbe\n";
        scratch.write("agent.jar", zip(&[("META-INF/MANIFEST.MF", manifest)]));
        let mut javac = Command::new(jdk(name).join("bin/javac"));
        javac.args(["-J-XX:TieredStopAtLevel=1", "-nowarn", "-d", &scratch.path("")]);
        if has_values {
            javac.args([PREVIEW, "-source", name, &fixture("Values.java")]);
        }
        output_of(javac.args(["FootprintProbe.java", "Makers.java", "Shop.java"].map(fixture)));
        Self { name, has_values, scratch }
    }

    fn flags<'a>(&self, flags: &'a str) -> Vec<&'a str> {
        flags.split_whitespace().chain(self.has_values.then_some(PREVIEW)).collect()
    }

    fn measure(&self, expressions: &[String], flags: &[&str]) -> String {
        let mut java = Command::new(jdk(self.name).join("bin/java"));
        java.args(["-XX:-PrintWarnings", "-Xshare:off", "-XX:TieredStopAtLevel=1"]).args(flags);
        if self.name != "8" {
            java.args(OPENED.map(|package| format!("--add-opens=java.base/java.{package}=ALL-UNNAMED")));
        }
        if self.name.parse().is_ok_and(|release: u8| release >= 26) {
            java.arg("--add-opens=java.base/jdk.internal.lang=ALL-UNNAMED");
        }
        if self.has_values {
            java.args(["misc", "value"].map(|name| format!("--add-exports=java.base/jdk.internal.{name}=ALL-UNNAMED")));
            java.arg("-Dvalues=true");
        }
        java.arg(format!("-javaagent:{}", self.scratch.path("agent.jar")));
        java.args(["-cp", &self.scratch.path(""), "probe.FootprintProbe"]);
        run(&mut java, expressions.join("\n").as_bytes()).exits(0).stdout
    }

    /// The fixtures' classes must give the same from source as from class files.
    fn assert_exact(&self, more_cases: &[String], flags: &str) {
        let (flags, home) = (self.flags(flags), jdk(self.name));
        let probed = self.measure(&[&lines("cases.txt", &flags), more_cases].concat(), &flags);
        let vm = [&flags[..], &["--java-home", home.to_str().unwrap()]].concat();
        assert_exact(&probed, &self.scratch.path(""), &vm);
        assert_exact(&probed, &sources(&vm), &vm);
    }
}

/// Each way of growing, on both sides of its first steps, with and without an initial capacity.
fn growth_cases() -> Vec<String> {
    let lists = ["ArrayList", "Vector", "ArrayDeque"].map(|class| format!("{class}<shared>"));
    let maps =
        ["HashMap", "ConcurrentHashMap", "IdentityHashMap", "Hashtable"].map(|class| format!("{class}<Long,shared>"));
    let others = ["PriorityQueue<Long>".to_owned(), "StringBuilder".to_owned()];
    let mut cases = Vec::new();
    for class in lists.iter().chain(&maps).chain(&others) {
        cases.extend((0..=110).chain([1535, 1536, 1537]).map(|count| format!("{class}({count})")));
        let least = usize::from(class.starts_with("PriorityQueue"));
        for capacity in (least..=13).chain([16, 21, 22, 23, 24, 63, 64, 1000]) {
            let counts = [0, 1, 2, capacity, capacity + 1, 100];
            cases.extend(counts.map(|count| format!("{class}({count}, capacity={capacity})")));
        }
    }
    cases.extend((0..40).map(|count| format!("StringBuilder({count}, capacity={}, utf16)", count % 4)));
    cases.extend((1..60).flat_map(|digits| [format!("BigInteger({digits})"), format!("BigDecimal({digits})")]));
    cases
}

#[test]
#[ignore = "needs JDKs"]
fn every_rule_holds_on_each_release() {
    for name in ["8", "9", "11", "17", "17-i386", "21", "25", "26", "27", "28"] {
        let probe = Probe::new(name, false);
        // Only with wide references does each length of an array have a size of its own.
        probe.assert_exact(&growth_cases(), if name == "17-i386" { "" } else { "-XX:-UseCompressedOops" });
        probe.assert_exact(&[], "");
    }
}

#[test]
#[ignore = "needs JDKs"]
fn flags_that_change_sizes_are_followed() {
    let probe = Probe::new("25", false);
    for flags in ["-XX:+UseCompactObjectHeaders", "-XX:ObjectAlignmentInBytes=32", "-XX:-CompactStrings"] {
        probe.assert_exact(&[], flags);
    }
}

#[test]
#[ignore = "needs JDKs"]
fn flat_values_are_no_objects() {
    let probe = Probe::new("28", true);
    probe.assert_exact(&growth_cases(), "");
    let no_arrays = "-XX:+UnlockDiagnosticVMOptions -XX:-UseArrayFlattening";
    for flags in ["-XX:-UseCompactObjectHeaders", "-XX:-UseCompressedOops", no_arrays] {
        probe.assert_exact(&[], flags);
    }
}

#[test]
#[ignore = "needs JDKs"]
fn the_recordings_are_what_jvms_print() {
    for (name, has_values) in [("8", false), ("25", false), ("28", true)] {
        let probe = Probe::new(name, has_values);
        let flags = probe.flags("");
        let vm = [&["--jdk", name], &flags[..]].concat().join(" ");
        let recording = format!("{vm}\n{}", probe.measure(&lines("cases.txt", &flags), &flags));
        let path = fixture(&format!("recorded/{name}.txt"));
        if std::env::var_os("OOPSCOPE_RECORD").is_some() {
            std::fs::write(&path, &recording).unwrap();
        }
        assert!(std::fs::read_to_string(&path).unwrap() == recording, "{path} is out of date");
    }
}
