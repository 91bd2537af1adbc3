//! `oopscope sites` against javap.

use std::collections::BTreeMap;
use std::process::Command;

use crate::support::{jdk, oopscope, output_of};

/// From Debian's libguava-java.
const GUAVA: &str = "/usr/share/java/guava.jar";

/// How often each kind of site occurs in each class.
type Counts = BTreeMap<(String, &'static str), u32>;

fn by_javap(jar: &str) -> Counts {
    let tool = |name: &str| Command::new(jdk("17").join("bin").join(name));
    let listing = output_of(tool("jar").args(["tf", jar]));
    let classes = listing.lines().filter_map(|path| path.strip_suffix(".class")).filter(|it| *it != "module-info");
    let text = output_of(tool("javap").args(["-J-Xmx128m", "-p", "-c", "-cp", jar]).args(classes));

    let (mut counts, mut class) = (Counts::new(), "");
    for line in text.lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        let method = words.last().unwrap_or(&"").rsplit('.').next().unwrap();
        let kind = match words.get(1).copied().filter(|_| words[0].ends_with(':')) {
            None if !line.starts_with(' ') => {
                let name = words.iter().skip_while(|word| !matches!(**word, "class" | "interface")).nth(1);
                class = name.map_or(class, |name| name.split('<').next().unwrap());
                continue;
            }
            None if words.contains(&"synchronized") => "method",
            Some("monitorenter") => "block",
            Some("monitorexit") => "exit",
            Some(_) if matches!(method, "wait:()V" | "wait:(J)V" | "wait:(JI)V") => "wait",
            Some(_) if method == "notify:()V" => "notify",
            Some(_) if method == "notifyAll:()V" => "notifyAll",
            _ => continue,
        };
        *counts.entry((class.to_owned(), kind)).or_default() += 1;
    }
    counts
}

#[test]
#[ignore = "needs real JDKs"]
fn agrees_with_javap_on_guava() {
    let report = oopscope(&["sites", GUAVA, "--format", "json"]).exits(0).json();
    let mut counts = Counts::new();
    for site in report["sites"].as_array().unwrap() {
        let kind = ["method", "block", "wait", "notify", "notifyAll"].into_iter().find(|kind| site["kind"] == *kind);
        let exits = site["exits"].as_array().unwrap();
        for kind in exits.iter().map(|_| "exit").chain(kind) {
            *counts.entry((site["class"].as_str().unwrap().to_owned(), kind)).or_default() += 1;
        }
        // javac gives each block one handler.
        let handlers = exits.iter().filter(|exit| exit["exception"] == true).count();
        assert_eq!(handlers, usize::from(kind == Some("block")), "{site}");
    }
    assert!(report["totals"]["blocks"].as_u64() > Some(100));
    assert_eq!(counts, by_javap(GUAVA));
}
