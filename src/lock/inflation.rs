//! Giving an object a monitor, finding it again, and taking it away.

use std::sync::Arc;

use hashbrown::HashTable;

use super::event::{Event, EventKind, InflationCause};
use super::heap::Head;
use super::link::Link;
use super::monitor::{Monitor, Owner};
use super::runtime::Shared;
use super::safepoint::{Operation, Stop};
use super::sync::{Cell, Mutex, lock};
use super::thread::Thread;
use crate::mark::MarkWord;

const CACHE_SIZE: usize = 8;

/// Owns every monitor. Where the word has no room for a pointer, it is also how a monitor is found.
///
/// A word becomes inflated only under this mutex, so taking it is how a thread waits for an inflation.
pub(super) struct MonitorTable(Mutex<HashTable<Arc<Monitor>>>);

/// The monitors that a thread last found in the table.
pub(super) struct MonitorCache([Cell<Option<Link<Monitor>>>; CACHE_SIZE]);

impl MonitorCache {
    pub(super) fn new() -> Self {
        Self(std::array::from_fn(|_| Cell::new(None)))
    }

    #[inline]
    fn entry(&self, object: &Head) -> &Cell<Option<Link<Monitor>>> {
        &self.0[object.id.0 % CACHE_SIZE]
    }
}

impl MonitorTable {
    pub(super) fn new() -> Self {
        Self(Mutex::new(HashTable::new()))
    }

    /// Frees the monitors that `is_unwanted` picks.
    pub(super) fn remove(&self, everybody: &Stop, mut is_unwanted: impl FnMut(&Monitor) -> bool) {
        everybody.threads().flat_map(|thread| &thread.monitors.0).for_each(|entry| entry.set(None));
        let mut table = lock(&self.0);
        table.retain(|monitor| !is_unwanted(monitor));
        // Each deflation walks the whole table, however empty.
        let room = 2 * table.len();
        table.shrink_to(room, |monitor| monitor.key);
    }
}

impl Shared {
    /// The monitor of an object whose `word` is inflated.
    #[inline]
    pub(super) fn monitor_of(&self, object: &Head, word: MarkWord) -> Link<Monitor> {
        let monitor = if self.vm.monitor_table {
            let table = lock(&self.monitors.0);
            let found = table.find(self.table_key(object, word), |monitor| monitor.object == Link::to(object));
            found.map(|monitor| Link::to(&**monitor))
        } else {
            Link::at(word.pointer())
        };
        monitor.expect("an inflated object has a monitor")
    }

    /// The identity hash where the table is searched, spread over all 64 bits.
    fn table_key(&self, object: &Head, word: MarkWord) -> u64 {
        let hash = self.format.hash(word).filter(|_| self.vm.monitor_table);
        hash.map_or(object.id.0 as u64, u64::from).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// With every thread stopped, none can be between reading a word and using its monitor.
    pub(super) fn deflate_idle(&self, everybody: &Stop) {
        self.monitors.remove(everybody, |monitor| {
            let idle = monitor.is_idle();
            if idle {
                let object = &monitor.object;
                let contents = if self.vm.monitor_table { &object.word } else { &monitor.displaced };
                object.word.store(contents.load().unlocked());
                self.report(Event { thread: None, object: Some(object.id), kind: EventKind::Deflated });
            }
            idle
        });
    }
}

impl Thread {
    /// The object's monitor, if it has one that can be found without the table. For use in an operation.
    #[inline]
    pub(super) fn known_monitor(&self, object: &Head, word: MarkWord) -> Option<Link<Monitor>> {
        match word.is_inflated() {
            false => None,
            true if self.shared.vm.monitor_table => {
                self.state.monitors.entry(object).get().filter(|monitor| monitor.object == Link::to(object))
            }
            true => Link::at(word.pointer()),
        }
    }
}

impl Operation<'_> {
    /// The monitor of an object that has no bias, made now if need be.
    #[inline]
    pub(super) fn inflate(&self, object: &Head, cause: InflationCause) -> Link<Monitor> {
        let word = object.word.load();
        self.claimed_monitor(object, if word.is_inflated() { word } else { self.install_monitor(object, cause) })
    }

    /// The monitor of an inflated `word`, after moving this thread's lock stack entries for it there.
    #[inline]
    pub(super) fn claimed_monitor(&self, object: &Head, word: MarkWord) -> Link<Monitor> {
        let monitor = self.known_monitor(object, word).unwrap_or_else(|| {
            let found = self.shared.monitor_of(object, word);
            self.state.monitors.entry(object).set(Some(found));
            found
        });
        if let Some(recursions) = self.state.lock_stack.remove(object).checked_sub(1) {
            monitor.claim(self, recursions);
        }
        monitor
    }

    /// Returns the inflated word, whether this thread wrote it or another did first.
    #[cold]
    fn install_monitor(&self, object: &Head, cause: InflationCause) -> MarkWord {
        let shared = &*self.shared;
        if shared.vm.monitor_table {
            self.hash_for_table(object);
        }
        let mut table = lock(&shared.monitors.0);
        loop {
            let word = object.word.load();
            if word.is_inflated() {
                return word;
            }
            let (expected, displaced, owner) = match shared.stack_lock_record(word) {
                // Until the word has changed, the owner may unlock and use the record for something else.
                Some(_) if !object.word.replace(word, MarkWord::INFLATING) => continue,
                Some(record) => (MarkWord::INFLATING, record.displaced.get(), Owner::Thread(record.thread)),
                None if word.is_thin() => (word, word.unlocked(), Owner::Anonymous),
                None => (word, word, Owner::Nobody),
            };
            let monitor = Arc::new(Monitor::new(object, shared.table_key(object, word), displaced, owner));
            let inflated = if shared.vm.monitor_table { word.inflated() } else { monitor.as_word() };
            if object.word.replace(expected, inflated) {
                table.insert_unique(monitor.key, monitor, |monitor| monitor.key);
                self.report(object, EventKind::Inflated(cause));
                return inflated;
            }
        }
    }
}
