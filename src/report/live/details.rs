//! What `--verbose` adds: lock records, the lock stack, the monitor's queues and the class's counters.

use serde::Serialize;

use crate::live::Names;
use crate::lock::{MonitorSnapshot, ObjectId, Snapshot, ThreadId};
use crate::report::data::Hex;
use crate::report::text::counted;
use crate::vm::Bits;

/// How many of a deep nest of records are shown at each end.
const RECORDS_AT_EACH_END: usize = 4;

#[derive(Serialize)]
pub(super) struct Details<'a> {
    #[serde(skip)]
    holder: &'a str,
    records: Vec<Record>,
    lock_stack: Vec<&'a str>,
    monitor: Option<Monitor<'a>>,
    class: Option<Class<'a>>,
}

#[derive(Serialize)]
struct Record {
    address: Hex,
    displaced: Option<Hex>,
}

#[derive(Serialize)]
struct Monitor<'a> {
    address: Hex,
    displaced: Option<Hex>,
    anonymous_owner: bool,
    recursions: usize,
    entry_list: Vec<&'a str>,
    contention_queue: Vec<&'a str>,
    wait_set: Vec<&'a str>,
}

#[derive(Serialize)]
struct Class<'a> {
    name: &'a str,
    epoch: Option<u8>,
    revocations: u64,
}

fn hex(value: u64) -> Hex {
    Hex::word(value, Bits::B64)
}

impl<'a> Details<'a> {
    pub(super) fn new(object: ObjectId, snapshot: &Snapshot, names: &'a Names) -> Self {
        let records = snapshot.records.iter();
        let name = names.class_of(object);
        Self {
            holder: snapshot.holder.map_or("nobody", |thread| names.thread(thread)),
            records: records
                .map(|record| Record {
                    address: hex(record.address),
                    displaced: record.displaced.map(|word| hex(word.0)),
                })
                .collect(),
            lock_stack: snapshot.lock_stack.iter().map(|&object| names.object(object)).collect(),
            monitor: snapshot.monitor.as_ref().map(|monitor| Monitor::new(monitor, names)),
            class: snapshot.class.map(|class| Class { name, epoch: class.epoch, revocations: class.revocations }),
        }
    }

    pub(super) fn lines(&self) -> Vec<String> {
        let holder = self.holder;
        let mut lines: Vec<_> = self.records.iter().map(|record| record.line(holder)).collect();
        if let Some(hidden) = lines.len().checked_sub(2 * RECORDS_AT_EACH_END).filter(|&hidden| hidden > 1) {
            let middle = RECORDS_AT_EACH_END..RECORDS_AT_EACH_END + hidden;
            lines.splice(middle, [format!("... {}", counted(hidden as u64, "more record"))]);
        }
        if !self.lock_stack.is_empty() {
            lines.push(format!("lock stack of {holder}: {}", self.lock_stack.join(", ")));
        }
        lines.extend(self.monitor.iter().flat_map(|monitor| monitor.lines(holder)));
        lines.extend(self.class.iter().map(|class| {
            let epoch = class.epoch.map_or("not biasable".to_owned(), |epoch| format!("epoch {epoch}"));
            format!("class {}: {epoch}, {}", class.name, counted(class.revocations, "revocation"))
        }));
        lines
    }
}

impl Record {
    fn line(&self, holder: &str) -> String {
        let displaced = match self.displaced {
            Some(word) if word == hex(0) => "null".to_owned(),
            Some(word) => word.to_string(),
            None => "unused".to_owned(),
        };
        format!("record {} of {holder}: {displaced}", self.address)
    }
}

impl<'a> Monitor<'a> {
    fn new(monitor: &MonitorSnapshot, names: &'a Names) -> Self {
        let named = |queue: &[ThreadId]| queue.iter().map(|&thread| names.thread(thread)).collect();
        Self {
            address: hex(monitor.address),
            displaced: monitor.displaced.map(|word| hex(word.0)),
            anonymous_owner: monitor.anonymous_owner,
            recursions: monitor.recursions,
            entry_list: named(&monitor.entry_list),
            contention_queue: named(&monitor.contention_queue),
            wait_set: named(&monitor.wait_set),
        }
    }

    fn lines(&self, holder: &str) -> [String; 3] {
        let place = self.displaced.map_or("is in the table".to_owned(), |word| format!("keeps {word}"));
        let owner = if self.anonymous_owner { format!("anonymous ({holder})") } else { holder.to_owned() };
        let [entry, contention, waiting] =
            [&self.entry_list, &self.contention_queue, &self.wait_set].map(|queue| queue.join(", "));
        [
            format!("monitor {} {place}", self.address),
            format!("owner {owner}, recursions {}", self.recursions),
            format!("entry list [{entry}], contention queue [{contention}], wait set [{waiting}]"),
        ]
    }
}
