//! Times commands against each other, and prints each result beside its target.

use std::process::{Command, Stdio};
use std::time::Instant;

/// A program and its arguments.
#[derive(Clone)]
pub struct Job(Vec<String>);

impl Job {
    pub fn new(program: impl AsRef<std::path::Path>, args: &[&str]) -> Self {
        let program = program.as_ref().to_str().unwrap();
        Self([program].iter().chain(args).map(|&word| word.to_owned()).collect())
    }

    pub fn oopscope(args: &[&str]) -> Self {
        Self::new(env!("CARGO_BIN_EXE_oopscope"), args)
    }

    fn seconds(&self) -> f64 {
        // grep stops at the first match when its output is thrown away.
        let output = if self.0[0] == "grep" { Stdio::piped() } else { Stdio::null() };
        let start = Instant::now();
        let done = Command::new(&self.0[0]).args(&self.0[1..]).env_remove("JAVA_HOME").stdout(output).output().unwrap();
        // Status 1 is a result with some classes left out, as in any large body of source.
        assert!(matches!(done.status.code(), Some(0 | 1)), "{:?}: {}", self.0, String::from_utf8_lossy(&done.stderr));
        start.elapsed().as_secs_f64()
    }

    /// The sum of these figures of GNU time, from one run.
    fn usage(&self, figures: &str) -> f64 {
        let done =
            Command::new("/usr/bin/time").args(["-f", figures]).args(&self.0).stdout(Stdio::null()).output().unwrap();
        let errors = String::from_utf8_lossy(&done.stderr);
        let line = errors.lines().last().unwrap();
        line.split(' ').map(|figure| figure.trim_end_matches('%').parse::<f64>().unwrap()).sum()
    }

    /// The peak resident memory.
    pub fn megabytes(&self) -> f64 {
        self.usage("%M") * 1024.0 / 1e6
    }

    /// Processor time in the program's own code, without the kernel's.
    pub fn user_seconds(&self) -> f64 {
        self.usage("%U")
    }

    pub fn processor_seconds(&self) -> f64 {
        self.usage("%U %S")
    }

    pub fn percent_of_a_core(&self) -> f64 {
        self.usage("%P")
    }
}

/// The median times of two jobs that take turns. A turn is a run that warms the caches, then a timed one.
fn medians(jobs: [&Job; 2], turns: usize) -> [f64; 2] {
    let times: Vec<[f64; 2]> = (0..turns).map(|_| jobs.map(|job| [job.seconds(), job.seconds()][1])).collect();
    [0, 1].map(|job| median(times.iter().map(|turn| turn[job]).collect()))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn report(what: &str, value: f64, most: f64, detail: &str) {
    println!("{what:<58} {value:>7.2}  at most {most:<5} {:<6} {detail}", if value <= most { "met" } else { "MISSED" });
}

/// Reports the time of `ours` as a multiple of that of `theirs`.
pub fn ratio(what: &str, ours: &Job, theirs: &Job, turns: usize, most: f64) {
    let [ours, theirs] = medians([ours, theirs], turns);
    report(what, ours / theirs, most, &format!("{:.1} ms, {:.1} ms", ours * 1e3, theirs * 1e3));
}

/// Reports how time and memory grow with ten times the input. Caches make some excess normal.
pub fn growth(what: &str, usual: &Job, tenfold: &Job) {
    ratio(&format!("{what}, ten times the size: time"), tenfold, usual, 3, 12.0);
    let [usual, tenfold] = [usual, tenfold].map(Job::megabytes);
    report(
        &format!("{what}, ten times the size: memory"),
        tenfold / usual,
        10.5,
        &format!("{tenfold:.0} MB, {usual:.0} MB"),
    );
}

/// Reports how the program's own work grows. Wall time also has what fresh memory costs the kernel.
pub fn growth_of_work(what: &str, usual: &Job, tenfold: &Job) {
    let [usual, tenfold] = [usual, tenfold].map(|job| median((0..3).map(|_| job.user_seconds()).collect()));
    let detail = format!("{tenfold:.2} s, {usual:.2} s");
    report(&format!("{what}, ten times the size: user time"), tenfold / usual, 12.0, &detail);
}
