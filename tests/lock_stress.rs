//! Eight threads in each locking mode, with events off so that the fast paths run.
//!
//! `cargo test --release --test lock_stress` does ten million operations in each; a debug build does fewer.

#[path = "support/mod.rs"]
mod support;

const OPERATIONS: u64 = if cfg!(debug_assertions) { 400_000 } else { 10_000_000 };

fn survives(vm: &str) {
    let command = format!("live --stress --no-events --threads 8 --operations {OPERATIONS} --format json --jdk {vm}");
    let report = support::oopscope(&command.split(' ').collect::<Vec<_>>()).exits(0).json();
    assert!(report["increments"].as_u64().unwrap() >= OPERATIONS, "{report}");
    assert_eq!(report["total"], report["increments"], "an update was lost");
    assert_eq!(report["changed_hashes"], 0);
    assert_eq!(report["lost_wakeups"], 0);
}

#[test]
fn biased_with_safepoints() {
    survives("8");
}

#[test]
fn biased_with_handshakes() {
    survives("17 -XX:+UseBiasedLocking");
}

#[test]
fn stack_locking() {
    survives("21");
}

#[test]
fn lightweight_locking_without_reentry() {
    survives("22 -XX:LockingMode=2");
}

#[test]
fn lightweight_locking() {
    survives("25");
}

#[test]
fn compact_headers() {
    survives("25 -XX:+UseCompactObjectHeaders");
}

#[test]
fn monitors_only() {
    survives("25 -XX:LockingMode=0");
}
