//! Every speed target of the commands, as a ratio within one run. `scripts/speed` installs what
//! this needs and runs it; an argument chooses one group.

mod measure;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use measure::{Job, growth, ratio, report};
use support::files::{Folder, class_file, zip};
use support::{jdk, output_of, repo};

const GUAVA: &str = "/usr/share/java/guava.jar";

type Group = fn(&Folder);

fn main() {
    let groups: [(&str, Group); 6] = [
        ("layout", layout),
        ("readers", readers),
        ("decode", decode),
        ("live", live),
        ("inspect", inspect),
        ("heap", heap),
    ];
    let chosen = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    for (name, group) in groups.into_iter().filter(|(name, _)| chosen.as_ref().is_none_or(|chosen| chosen == name)) {
        println!("\n{name}");
        group(&Folder::new());
    }
}

fn empty_program(folder: &Folder, release: &str) -> Job {
    folder.write("Empty.java", "class Empty { public static void main(String[] args) {} }");
    output_of(Command::new(jdk(release).join("bin/javac")).arg(folder.path("Empty.java")));
    Job::new(jdk(release).join("bin/java"), &["-cp", &folder.path(""), "Empty"])
}

fn layout(folder: &Folder) {
    let layout = |release: &str, input: &[&str]| {
        Job::oopscope(&[&["layout", "--format", "json", "--java-home", jdk(release).to_str().unwrap()], input].concat())
    };
    for release in ["8", "17", "25"] {
        let java = empty_program(folder, release);
        ratio(
            &format!("one class of JDK {release} / an empty Java program"),
            &layout(release, &["java.util.HashMap"]),
            &java,
            31,
            0.1,
        );
        if release != "8" {
            ratio(
                &format!("java.base of JDK {release} / an empty Java program"),
                &layout(release, &["--module", "java.base"]),
                &java,
                31,
                1.0,
            );
        }
    }
    let guava = layout("17", &[GUAVA]);
    ratio("guava.jar / unzip -tq", &guava, &Job::new("unzip", &["-tq", GUAVA]), 31, 0.5);
    let vms = ["8", "11", "17", "17 --bits 32", "25 -XX:-UseCompressedOops", "25 -XX:+UseCompactObjectHeaders"];
    for format in ["table", "json"] {
        let options = [GUAVA, "--format", format];
        let compare: Vec<&str> =
            ["compare"].into_iter().chain(options).chain(vms.iter().flat_map(|vm| ["--vm", vm])).collect();
        let layout = Job::oopscope(&[&["layout"], &options[..]].concat());
        ratio(
            &format!("compare of guava.jar on six VMs / layout, as {format}"),
            &Job::oopscope(&compare),
            &layout,
            31,
            2.0,
        );
    }
}

/// Jobs on a file of the usual size and on one ten times as large.
fn at_two_sizes(
    folder: &Folder,
    name: &str,
    command: &str,
    usual: usize,
    contents: impl Fn(usize) -> Vec<u8>,
) -> [Job; 2] {
    [usual, 10 * usual].map(|size| {
        let name = format!("{size}-{name}");
        Job::oopscope(&[command, &folder.write(&name, contents(size)).path(&name), "--format", "json"])
    })
}

fn readers(folder: &Folder) {
    let sample = std::fs::read_to_string(repo("fixtures/layout/Samples.java")).unwrap();
    let (header, body) = sample.split_at(sample.find("/**").unwrap());
    let source = |copies| {
        (0..copies).fold(header.to_owned(), |source, n| {
            source + &body.replace("Samples", &format!("S{n}")).replace(" Node", &format!(" N{n}"))
        })
    };
    let [usual, tenfold] = at_two_sizes(folder, "source.java", "layout", 100, |copies| source(copies).into_bytes());
    growth("source", &usual, &tenfold);

    let jar = |classes| {
        let class = |n: usize| {
            (format!("p/C{n}.class"), class_file(&format!("p/C{n}"), "java/util/HashMap", &[("a", "I"), ("b", "[J")]))
        };
        let classes: Vec<_> = (0..classes).map(class).collect();
        zip(&classes.iter().map(|(path, bytes)| (path.as_str(), bytes.as_slice())).collect::<Vec<_>>())
    };
    let [usual, tenfold] = at_two_sizes(folder, "classes.jar", "layout", 10_000, jar);
    growth("a jar", &usual, &tenfold);
}

fn decode(folder: &Folder) {
    let blocks = ["old-trailing-comments", "new-lifecycle"]
        .map(|name| std::fs::read_to_string(repo(&format!("fixtures/pastes/{name}.txt"))).unwrap())
        .concat();
    let log = |megabytes: usize| blocks.repeat(megabytes * 1_000_000 / blocks.len());
    let [usual, tenfold] = at_two_sizes(folder, "jol.log", "decode", 10, |megabytes| log(megabytes).into_bytes());
    ratio(
        "a 100 MB log / grep -c",
        &tenfold,
        &Job::new("grep", &["-c", "object header", &folder.path("100-jol.log")]),
        5,
        10.0,
    );
    report("a 100 MB log: memory / input", tenfold.megabytes() / 100.0, 2.0, "");
    growth("a log", &usual, &tenfold);
    let [usual, tenfold] =
        at_two_sizes(folder, "line.log", "decode", 10, |megabytes| log(megabytes).replace('\n', " ").into_bytes());
    growth("a log on one line", &usual, &tenfold);
}

fn live(folder: &Folder) {
    let scenario =
        |objects| format!("new a[{objects}] A\nt1 sync a[0..{objects}]\nt2 sync a[0..{objects}]\n").into_bytes();
    let [usual, tenfold] = at_two_sizes(folder, "many.scenario", "live", 1000, scenario);
    growth("a scenario", &usual, &tenfold);
}

/// A JVM that has filled its heap, and ends when its input closes.
fn heap_fill(folder: &Folder, orders: usize) -> Child {
    let tools = jdk("17").join("bin");
    output_of(
        Command::new(tools.join("javac")).args(["-d", &folder.path("")]).arg(repo("fixtures/heap/HeapFill.java")),
    );
    let mut java = Command::new(tools.join("java"));
    java.args(["-Xmx8g", "-XX:+UseParallelGC", "-cp", &folder.path(""), "HeapFill", &orders.to_string()]);
    let mut jvm = java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(jvm.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    jvm
}

fn inspect(folder: &Folder) {
    let mut jvm = heap_fill(folder, 1000);
    let inspect = Job::oopscope(&["inspect", "--pid", &jvm.id().to_string(), "HeapFill#ROOTS", "--format", "json"]);
    ratio("one object of a live JVM / an empty Java program", &inspect, &empty_program(folder, "17"), 31, 1.0);
    jvm.wait().unwrap();
}

fn heap(folder: &Folder) {
    let [usual, tenfold] = [700_000, 7_000_000].map(|orders| {
        let (mut jvm, dump) = (heap_fill(folder, orders), folder.path(&format!("{orders}.hprof")));
        output_of(Command::new(jdk("17").join("bin/jcmd")).args([&jvm.id().to_string(), "GC.heap_dump", &dump]));
        jvm.wait().unwrap();
        dump
    });
    let slurp = Job::new("hprof-slurp", &[&usual]);
    let histogram = |dump: &str| Job::oopscope(&["heap", dump, "--format", "json"]);
    let duplicates = |dump: &str| Job::oopscope(&["heap", dump, "--duplicates"]);
    ratio("histogram of 490 MB / hprof-slurp", &histogram(&usual), &slurp, 7, 0.33);
    report("histogram of 490 MB: memory in MB", histogram(&usual).megabytes(), 100.0, "");
    ratio("duplicates of 490 MB / hprof-slurp", &duplicates(&usual), &slurp, 5, 3.0);
    report("duplicates of 490 MB: memory in MB", duplicates(&usual).megabytes(), 500.0, "");
    growth("histogram", &histogram(&usual), &histogram(&tenfold));
    growth("duplicates", &duplicates(&usual), &duplicates(&tenfold));
}
