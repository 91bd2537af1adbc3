//! What threads are stuck on, as JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::{HolderJson, QueuesJson, write_report};
use crate::process::{LockKind, Locks, Settings, StuckLock, Wait};
use crate::report::data::Hex;
use crate::report::process::wording::address;

#[derive(Serialize)]
struct Findings<'a> {
    deadlocks: Vec<Vec<&'a str>>,
    locks: Vec<Lock<'a>>,
    idle_threads: u64,
}

#[derive(Serialize)]
struct Lock<'a> {
    kind: &'static str,
    object: Option<String>,
    address: Hex,
    class: &'a str,
    mirror_of: Option<&'a str>,
    #[serde(flatten)]
    holder: HolderJson<'a>,
    #[serde(flatten)]
    queues: QueuesJson<'a>,
}

pub fn write_locks_json(out: impl Write, settings: &Settings, found: &Locks, listed: &[&StuckLock]) -> io::Result<()> {
    let locks = listed.iter().map(|lock| Lock {
        kind: match lock.kind {
            LockKind::Monitor => "monitor",
            LockKind::Synchronizer => "synchronizer",
            LockKind::Blocker => "blocker",
        },
        object: lock.name.as_ref().map(ToString::to_string),
        address: address(lock.address),
        class: &lock.class,
        mirror_of: lock.mirror_of.as_deref(),
        holder: HolderJson::new(&lock.holder),
        queues: QueuesJson::new(&lock.queues),
    });
    let deadlocks = found.deadlocks.iter().map(|cycle| cycle.iter().map(|Wait { thread, .. }| &*thread.name).collect());
    let findings =
        Findings { deadlocks: deadlocks.collect(), locks: locks.collect(), idle_threads: found.idle_threads };
    write_report(out, settings, findings)
}
