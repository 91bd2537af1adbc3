//! The VM's threads: their stacks, what they hold and wait for, and their names.

use std::ops::Range;
use std::time::Instant;

use foldhash::{HashMap, HashSet};

use super::error::{ProcessError, Result, unless_torn};
use super::jvm::Jvm;
use super::memory::{Memory, WORD};
use crate::address::Address;

/// The kernel's own limit on thread ids.
const MAX_THREADS: u64 = 4 << 20;
const MAX_NAME: u64 = 1000;

/// A platform thread at one instant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct JavaThread {
    pub(super) address: Address,
    pub(super) stack: Range<Address>,
    /// The monitor that it is trying to enter.
    pub(super) entering: Option<Address>,
    /// The monitor in whose `wait` it is, until it has the lock again.
    pub(super) waiting_on: Option<Address>,
    /// From JDK 24: the Java id of the thread that runs on it, by which monitors name their owner.
    pub(super) owner_id: Option<u64>,
    /// The objects that it holds with lightweight locks.
    pub(super) lock_stack: Vec<Address>,
}

/// What a thread's `Thread` object says.
pub(super) struct Identity {
    /// This and the name are the virtual thread's, if one is mounted.
    pub(super) id: u64,
    pub(super) name: String,
    pub(super) is_blocked: bool,
}

/// Every thread. Threads come and go, so it is read again whenever it may be out of date.
pub(super) struct Roster {
    threads: Vec<JavaThread>,
    by_monitor: HashMap<Address, Vec<Address>>,
    /// How many times the cost of reading it the roster may be used for.
    lifetime: u32,
    expires: Option<Instant>,
    /// Looked at first, so that a read which a collection spoilt is short the next time.
    last_found: Option<Address>,
}

impl Roster {
    /// One that is read again at each use.
    pub(super) fn fresh() -> Self {
        Self { threads: Vec::new(), by_monitor: HashMap::default(), lifetime: 0, expires: None, last_found: None }
    }

    /// One for going through many monitors, of whose time it takes a fixed share.
    pub(super) fn shared() -> Self {
        Self { lifetime: 4, ..Self::fresh() }
    }

    fn refresh(&mut self, jvm: &Jvm) -> Result<()> {
        let start = Instant::now();
        if self.expires.is_some_and(|expires| start < expires || !jvm.memory.is_live()) {
            return Ok(());
        }
        self.threads = jvm.threads()?;
        self.by_monitor.clear();
        for thread in &self.threads {
            if let Some(monitor) = thread.entering.or(thread.waiting_on) {
                self.by_monitor.entry(monitor).or_default().push(thread.address);
            }
        }
        self.expires = Some(Instant::now() + start.elapsed() * self.lifetime);
        Ok(())
    }

    /// The thread that passes `test`, as it is now.
    pub(super) fn find(&mut self, jvm: &Jvm, test: impl Fn(&JavaThread) -> bool) -> Result<Option<JavaThread>> {
        let as_now = |address: Option<Address>| unless_torn(address.map(|it| jvm.thread(it)).transpose());
        if let Some(thread) = as_now(self.last_found)?.flatten().filter(&test) {
            return Ok(Some(thread));
        }
        self.refresh(jvm)?;
        self.last_found = self.threads.iter().find(|thread| test(thread)).map(|thread| thread.address);
        Ok(as_now(self.last_found)?.flatten().filter(test))
    }

    /// The thread that was found last may have ended, and its memory still pass a test.
    pub(super) fn distrust(&mut self) {
        self.last_found = None;
    }

    /// The threads that were entering `monitor` or waiting on it.
    pub(super) fn at_monitor(&mut self, jvm: &Jvm, monitor: Address) -> Result<Vec<Address>> {
        self.refresh(jvm)?;
        Ok(self.by_monitor.get(&monitor).cloned().unwrap_or_default())
    }
}

impl Jvm {
    fn threads(&self) -> Result<Vec<JavaThread>> {
        let mut threads = Vec::new();
        for address in self.thread_addresses()? {
            // One that has just ended is no longer of interest.
            threads.extend(unless_torn(self.thread(address))?);
        }
        Ok(threads)
    }

    pub(super) fn thread_addresses(&self) -> Result<Vec<Address>> {
        if self.tables.has("ThreadsSMRSupport::_java_thread_list") {
            let current = || self.global("ThreadsSMRSupport::_java_thread_list").map(Address);
            let list = current()?;
            let length = Some(self.get(list, "ThreadsList::_length")?).filter(|&length| length <= MAX_THREADS);
            let length = length.ok_or(ProcessError::Invalid("list of threads", list))?;
            let addresses = self.memory.pointers(self.follow(list, "ThreadsList::_threads")?, length)?;
            // The VM replaces the list at each change, and frees the old one.
            return if current()? == list {
                Ok(addresses)
            } else {
                Err(ProcessError::Invalid("list of threads", list))
            };
        }
        let (mut addresses, mut seen) = (Vec::new(), HashSet::default());
        let mut next = Address(self.global("Threads::_thread_list")?);
        while let Some(thread) = next.non_null() {
            if !seen.insert(thread) || seen.len() as u64 > MAX_THREADS {
                return Err(ProcessError::Invalid("list of threads", thread));
            }
            addresses.push(thread);
            next = self.follow(thread, "JavaThread::_next")?;
        }
        Ok(addresses)
    }

    pub(super) fn thread(&self, address: Address) -> Result<JavaThread> {
        let thread = self.record(address, "JavaThread")?;
        let base = thread.pointer("JavaThread::_stack_base")?;
        let mut lock_stack = Vec::new();
        if let Ok(offset) = self.tables.offset("JavaThread::_lock_stack") {
            // The top is an offset from the start of the thread.
            let top = self.tables.get(&thread.bytes, address + offset, "LockStack::_top")?;
            let first = offset.wrapping_add(self.tables.offset("LockStack::_base[0]")?);
            let size = top.checked_sub(first).filter(|&size| self.tables.size("LockStack").is_ok_and(|it| size <= it));
            let count = size.ok_or(ProcessError::Invalid("thread", address))? / WORD;
            lock_stack = thread.bytes.pointers(address + first, count)?;
        }
        Ok(JavaThread {
            address,
            stack: Address(base.0.saturating_sub(thread.get("JavaThread::_stack_size")?))..base,
            entering: thread.pointer("JavaThread::_current_pending_monitor")?.non_null(),
            waiting_on: thread.pointer("JavaThread::_current_waiting_monitor")?.non_null(),
            owner_id: thread.optional("JavaThread::_monitor_owner_id")?,
            lock_stack,
        })
    }

    /// Who runs on `thread`. This must run inside [`Jvm::steadily`].
    pub(super) fn identity(&self, thread: Address) -> Result<Identity> {
        let invalid = || ProcessError::Invalid("thread", thread);
        let platform = self.object(self.referent(thread, "JavaThread::_threadObj")?)?;
        // A `Thread` points back to the VM's structure for as long as it is alive.
        if self.number_in(&platform, "eetop")? != Some(thread.0) {
            return Err(invalid());
        }
        let holder = self.object_in(&platform, "holder")?.filter(|it| it.class.name == "java.lang.Thread$FieldHolder");
        let status = self.number_in(holder.as_ref().unwrap_or(&platform), "threadStatus")?.ok_or_else(invalid)?;
        let running = match self.tables.has("JavaThread::_vthread") {
            true => self.object(self.referent(thread, "JavaThread::_vthread")?)?,
            false => platform,
        };
        let id = self.number_in(&running, "tid")?.ok_or_else(invalid)?;
        let name = self.object_in(&running, "name")?.map(|name| self.text(&name, MAX_NAME)).transpose()?;
        Ok(Identity {
            id,
            name: name.filter(|name| !name.is_empty()).unwrap_or_else(|| format!("#{id}")),
            is_blocked: status == self.tables.constant("JavaThreadStatus::BLOCKED_ON_MONITOR_ENTER")?,
        })
    }
}
