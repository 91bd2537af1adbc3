//! What every command shares: help, completions, colour and pipes.

use std::process::Stdio;

use crate::support::files::Folder;
use crate::support::{command, oopscope, run};

const COMMANDS: [&str; 12] = [
    "layout",
    "compare",
    "footprint",
    "decode",
    "encode",
    "check",
    "live",
    "sites",
    "inspect",
    "heap",
    "completions",
    "man",
];

#[test]
fn every_help_fits_80_columns_and_ends_with_examples() {
    for args in COMMANDS.map(|name| vec![name, "--help"]).into_iter().chain([vec!["--help"]]) {
        let help = run(command().env("COLUMNS", "80").args(&args), b"").exits(0).stdout;
        let (_, examples) = help.rsplit_once("Examples:\n").unwrap();
        assert!(examples.lines().all(|line| line.contains("oopscope")), "{args:?}: {examples}");
        assert!(help.lines().all(|line| line.chars().count() <= 80), "{args:?}");
    }
}

#[test]
fn every_help_quotes_as_cmd_exe_does() {
    for name in COMMANDS {
        let help = oopscope(&[name, "--help"]).exits(0).stdout.replace("(see a summary with '-h')", "");
        let quoted = help.lines().find(|line| line.contains(" '") || line.contains("('") || line.ends_with('\\'));
        assert_eq!(quoted, None, "{name}");
    }
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        oopscope(&["completions", shell]).exits(0).prints("java-home").prints("inspect");
    }
    oopscope(&["man"]).exits(0).prints(".TH oopscope 1");
    let folder = Folder::new();
    folder.oopscope(&["man", "--dir", "pages"]).exits(0);
    assert!(COMMANDS.iter().all(|name| folder.read(&format!("pages/oopscope-{name}.1")).contains(".SH OPTIONS")));
}

#[test]
fn colour_is_off_in_a_pipe_unless_asked_for_and_never_in_data() {
    let is_coloured =
        |options: &[&str]| oopscope(&[&["layout", "String"], options].concat()).exits(0).stdout.contains('\x1b');
    assert!(
        !is_coloured(&[])
            && is_coloured(&["--color", "always"])
            && !is_coloured(&["--color", "always", "--format", "json"])
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_table_without_colour_is_written_in_large_pieces() {
    // Each write to such a socket is one datagram.
    let (reader, writer) = std::os::unix::net::UnixDatagram::pair().unwrap();
    let end = writer.try_clone().unwrap();
    let writes = std::thread::spawn(move || (0..).take_while(|_| reader.recv(&mut [0]).unwrap() > 0).count());
    let args = ["layout", "--module", "java.sql", "--verbose"];
    assert!(command().args(args).stdout(std::os::fd::OwnedFd::from(writer)).status().unwrap().success());
    end.send(&[]).unwrap();
    assert!(writes.join().unwrap() * 50 < oopscope(&args).stdout.lines().count());
}

#[test]
fn a_closed_pipe_ends_quietly_and_keeps_the_exit_status() {
    let commands: [(&[&str], i32); 3] = [
        (&["layout", "--module", "java.base", "--format", "csv"], 0),
        (&["live"], 0),
        (&["check", "fixtures/check/failing.json"], 1),
    ];
    for (args, code) in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command().args(args).stdin(Stdio::null()).stdout(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{args:?}");
        assert!(!String::from_utf8_lossy(&output.stderr).contains("error"), "{args:?}");
    }
}
