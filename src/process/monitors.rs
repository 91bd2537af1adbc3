//! Inflated monitors: reading one, listing them all, and who is queued at one.

use foldhash::HashSet;

use super::error::{ProcessError, Result, unless_torn};
use super::jvm::Jvm;
use super::model::{Holder, Queues};
use super::threads::Roster;
use crate::address::Address;
use crate::vm::introspection::DEFLATER_MARKERS;

const MAX_MONITORS: usize = 50_000_000;

/// Who a monitor says its owner is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    Nobody,
    /// A `JavaThread`, or a lock record on its stack.
    Pointer(Address),
    /// A Java thread id.
    Id(u64),
    /// Whoever has the object on its lock stack: another thread inflated the lock.
    Anonymous,
}

pub(super) struct Monitor {
    /// Null if the monitor is free or its object has died.
    pub(super) object: Address,
    pub(super) owner: Owner,
    /// The threads that are entering it; negative once it has been deflated.
    contentions: i32,
    waiters: i32,
}

impl Jvm {
    pub(super) fn monitor(&self, address: Address) -> Result<Monitor> {
        let monitor = self.record(address, "ObjectMonitor")?;
        let raw = monitor.get("ObjectMonitor::_owner")?;
        let owner = if raw == 0 || DEFLATER_MARKERS.contains(&raw) {
            Owner::Nobody
        } else if self.tables.constant("ObjectMonitor::ANONYMOUS_OWNER").is_ok_and(|anonymous| raw == anonymous) {
            let lock_record = monitor.optional("ObjectMonitor::_stack_locker")?.and_then(|it| Address(it).non_null());
            lock_record.map_or(Owner::Anonymous, Owner::Pointer)
        } else if self.owners_are_ids() {
            Owner::Id(raw)
        } else {
            Owner::Pointer(Address(raw))
        };
        // The releases that keep monitors in blocks point straight to the object, the others through a weak handle.
        let object = match monitor.pointer("ObjectMonitor::_object")?.non_null() {
            Some(handle) if !self.keeps_monitors_in_blocks() => self.memory.pointer(handle)?,
            direct => direct.unwrap_or(Address(0)),
        };
        let contentions = monitor.get("ObjectMonitor::_contentions")? as i32;
        Ok(Monitor { object, owner, contentions, waiters: monitor.get("ObjectMonitor::_waiters")? as i32 })
    }

    /// JEP 491, which also lets a virtual thread leave its carrier while it holds or awaits a lock.
    pub(super) fn owners_are_ids(&self) -> bool {
        self.tables.has("JavaThread::_monitor_owner_id")
    }

    fn keeps_monitors_in_blocks(&self) -> bool {
        self.tables.has("ObjectSynchronizer::gBlockList")
    }

    /// Every monitor that may be in use. The walk needs no pause between collections.
    pub(super) fn monitor_addresses(&self) -> Result<Vec<Address>> {
        if !self.keeps_monitors_in_blocks() {
            let list = self.tables.address("ObjectSynchronizer::_in_use_list")?;
            return self.chain(self.follow(list, "MonitorList::_head")?, "ObjectMonitor::_next_om", MAX_MONITORS);
        }
        let size = self.tables.size("PaddedObjectMonitor")?;
        let count = self.tables.constant("ObjectSynchronizer::_BLOCKSIZE")?.clamp(1, 4096);
        let first = Address(self.global("ObjectSynchronizer::gBlockList")?);
        let blocks = self.chain(first, "ObjectMonitor::FreeNext", MAX_MONITORS / count as usize)?;
        // The first monitor of a block only links it to the next.
        Ok(blocks.into_iter().flat_map(|block| (1..count).map(move |index| block.element(index, size))).collect())
    }

    fn chain(&self, mut next: Address, link: &str, limit: usize) -> Result<Vec<Address>> {
        let (mut chain, mut seen) = (Vec::new(), HashSet::default());
        while let Some(address) = next.non_null() {
            if !seen.insert(address) || seen.len() > limit {
                return Err(ProcessError::Invalid("list of monitors", address));
            }
            chain.push(address);
            next = self.follow(address, link)?;
        }
        Ok(chain)
    }

    /// The monitor of an object whose word does not point to it. The VM's table is not exported,
    /// but each monitor in it keeps its object's hash.
    pub(super) fn monitor_in_table(&self, object: Address, hash: u32) -> Result<Option<Address>> {
        let has_hash = |address| Ok::<_, ProcessError>(self.get(address, "ObjectMonitor::_header")? == u64::from(hash));
        let is_ours = |address| -> Result<bool> {
            let monitor = unless_torn(self.monitor(address))?;
            Ok(monitor.is_some_and(|monitor| monitor.object == object && monitor.contentions >= 0))
        };
        let last_seen = self.monitors_by_hash.borrow().get(&hash).copied();
        if last_seen.map_or(Ok(false), is_ours)? {
            return Ok(last_seen);
        }
        for address in self.monitor_addresses()? {
            if has_hash(address)? {
                // Kept even if a collection has spoilt this try, so that the next one is short.
                self.monitors_by_hash.borrow_mut().insert(hash, address);
                if is_ours(address)? {
                    return Ok(Some(address));
                }
            }
        }
        Ok(None)
    }

    /// The VM does not export a monitor's queues, but each thread says which monitor it is at.
    /// Each is named between collections by itself, so that thousands need no long quiet spell.
    pub(super) fn queues(&self, address: Address, holder: &Holder, roster: &mut Roster) -> Result<Queues> {
        let before = self.monitor(address)?;
        let mut queues = Queues::default();
        let (mut entering, mut in_wait) = (0, 0);
        for thread in self.retrying(|| roster.at_monitor(self, address))? {
            let seen = self.steadily(|_| {
                let (first, identity) = (self.thread(thread)?, self.identity(thread)?);
                let unchanged = self.thread(thread)? == first;
                Ok(Some((first, identity)).filter(|_| unchanged))
            });
            let Some((thread, identity)) = unless_torn(seen)?.flatten() else { continue };
            let (enters, waits) = (thread.entering == Some(address), thread.waiting_on == Some(address));
            (entering, in_wait) = (entering + i64::from(enters), in_wait + i64::from(waits));
            // The holder has not yet cleared its note of the monitor, or has queued up again since.
            if matches!(holder, Holder::Thread { address, .. } if *address == thread.address.0) {
                continue;
            }
            // A thread that has been notified is still in `wait`, but Java calls it blocked.
            if enters || (waits && identity.is_blocked) {
                queues.blocked.push(identity.name);
            } else if waits {
                queues.waiting.push(identity.name);
            }
        }
        queues.blocked.sort_unstable();
        queues.waiting.sort_unstable();
        if self.owners_are_ids() {
            let after = self.monitor(address)?;
            let unnamed = |before: i32, after: i32, named: i64| (i64::from(before.min(after)) - named).max(0) as u64;
            queues.unnamed_blocked = unnamed(before.contentions, after.contentions, entering);
            queues.unnamed_waiting = unnamed(before.waiters, after.waiters, in_wait);
        }
        Ok(queues)
    }
}
