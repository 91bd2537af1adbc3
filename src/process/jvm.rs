//! One JVM, and how to get a consistent answer from it while it runs.

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::core_file::Core;
use super::error::{ProcessError, Result, unless_torn};
use super::exports::hotspot_exports;
use super::memory::{Mapping, Memory, Paged, WORD};
use super::model::Class;
use super::running::Running;
use super::settings::Settings;
use super::tables::{Record, Tables};
use crate::address::Address;
use crate::mark::{MarkFormat, MarkWord};

/// How long a read waits for a moment between collections.
const PATIENCE: Duration = Duration::from_secs(20);
const PAUSE: Duration = Duration::from_micros(100);
/// How often a read that does not hold together is tried, with no collection to blame.
const MAX_TRIES: u32 = 40;
const MAX_LONG_TRIES: u32 = 8;

/// A running JVM or its core file.
pub struct Jvm {
    pub settings: Settings,
    pub(super) memory: Box<dyn Memory>,
    pub(super) tables: Tables,
    pub(super) format: MarkFormat,
    /// Classes by the address of their `Klass`.
    pub(super) classes: RefCell<HashMap<Address, Rc<Class>>>,
    /// The monitors last seen for objects by their hash, where the word does not point to them.
    pub(super) monitors_by_hash: RefCell<HashMap<u32, Address>>,
    /// `None` under a collector whose objects are not read.
    heap: Option<Heap>,
}

/// What never changes about the heap once the VM has started.
pub(super) struct Heap {
    /// The `CollectedHeap`.
    pub(super) manager: Address,
    pub(super) reserved: Range<Address>,
    pub(super) references: Compression,
    pub(super) classes: Compression,
}

#[derive(Clone, Copy)]
pub(super) struct Compression {
    base: Address,
    shift: u32,
}

impl Compression {
    pub(super) fn expand(self, narrow: u64) -> Address {
        if narrow == 0 { Address(0) } else { self.base + narrow.wrapping_shl(self.shift) }
    }
}

/// Which try of a read this is.
#[derive(Clone, Copy)]
pub(super) struct Try {
    /// The earlier tries that did not hold together.
    pub(super) failures: u32,
    /// Whether the try just before was one of them.
    pub(super) follows_failure: bool,
    /// Whether to settle for an answer with unknown parts.
    pub(super) is_last: bool,
}

impl Try {
    /// On the last try, a part that does not hold still is left unknown.
    pub(super) fn settle<T>(self, part: Result<T>) -> Result<Option<T>> {
        if self.is_last { unless_torn(part) } else { part.map(Some) }
    }
}

impl Jvm {
    pub fn of_process(pid: u32) -> Result<Self> {
        let (memory, mappings) = Running::open(pid)?;
        Self::new(Box::new(memory), &mappings, &format!("process {pid}"))
    }

    /// `java_home` supplies `libjvm.so` where the core leaves it out and it is not where it was.
    pub fn of_core(path: &Path, java_home: Option<&Path>) -> Result<Self> {
        let (memory, mappings) = Core::open(path, java_home)?;
        Self::new(Box::new(memory), &mappings, &format!("the process of {}", path.display()))
    }

    pub(super) fn new(memory: Box<dyn Memory>, mappings: &[Mapping], name: &str) -> Result<Self> {
        let fixed = Paged::new(&*memory);
        let tables = Tables::read(&fixed, &hotspot_exports(&fixed, mappings, name)?)?;
        // The VM sets this after it has settled its flags, made its heap and loaded its first classes.
        if tables.get(&*memory, Address(0), "java_lang_Class::_klass_offset")? == 0 {
            return Err(ProcessError::Starting);
        }
        let fixed = Paged::new(&*memory);
        let settings = Settings::read(&fixed, &tables)?;
        let format = MarkFormat::of(&settings.vm);
        require_known_word(&tables, &format, &settings)?;
        let heap = (!settings.collector.moves_objects_concurrently()).then(|| Heap::read(&fixed, &tables));
        let heap = heap.transpose()?;
        Ok(Self { settings, memory, tables, format, heap, classes: <_>::default(), monitors_by_hash: <_>::default() })
    }

    pub(super) fn heap(&self) -> Result<&Heap> {
        self.heap.as_ref().ok_or(ProcessError::ConcurrentCollector(self.settings.collector.name()))
    }

    pub(super) fn get(&self, owner: Address, member: &str) -> Result<u64> {
        self.tables.get(&*self.memory, owner, member)
    }

    pub(super) fn follow(&self, owner: Address, member: &str) -> Result<Address> {
        self.get(owner, member).map(Address)
    }

    pub(super) fn global(&self, member: &str) -> Result<u64> {
        self.get(Address(0), member)
    }

    pub(super) fn record(&self, address: Address, type_name: &str) -> Result<Record<'_>> {
        self.tables.record(&*self.memory, address, type_name)
    }

    /// The object that a member of a VM structure refers to, directly or through a handle.
    pub(super) fn referent(&self, owner: Address, member: &str) -> Result<Address> {
        match self.follow(owner, member)?.non_null() {
            Some(slot) if self.tables.is_handle(member)? => self.memory.pointer(slot),
            direct => Ok(direct.unwrap_or(Address(0))),
        }
    }

    /// How many collections have begun.
    pub(super) fn collections(&self) -> Result<u64> {
        self.get(self.heap()?.manager, "CollectedHeap::_total_collections")
    }

    fn is_collecting(&self) -> Result<bool> {
        Ok(self.get(self.heap()?.manager, "CollectedHeap::_is_gc_active")? != 0)
    }

    /// Runs `read` until it runs with no collection under way, so that no object moves during it,
    /// and until what it reads holds together.
    ///
    /// A collection counts itself while its flag is up. So one that overlaps `read` either shows
    /// its flag at one end, or changes the count that is read outside both.
    pub(super) fn steadily<T>(&self, mut read: impl FnMut(Try) -> Result<T>) -> Result<T> {
        if !self.memory.is_live() {
            return match self.is_collecting()? {
                true => Err(ProcessError::CoreInCollection),
                false => read(Try { failures: 0, follows_failure: false, is_last: true }),
            };
        }
        let (start, mut failures, mut has_failed) = (Instant::now(), 0, false);
        while start.elapsed() < PATIENCE {
            let collections = self.collections()?;
            if self.is_collecting()? {
                std::thread::sleep(PAUSE);
                continue;
            }
            let is_last = failures + 1 == MAX_TRIES;
            let result = read(Try { failures, follows_failure: std::mem::take(&mut has_failed), is_last });
            match result {
                _ if self.is_collecting()? || self.collections()? != collections => {}
                Err(error) if error.may_be_torn() && !is_last => (failures, has_failed) = (failures + 1, true),
                result => return result,
            }
        }
        Err(ProcessError::AlwaysCollecting(PATIENCE.as_secs()))
    }

    /// Runs a long `read`, which collections do not disturb, until what it reads holds together.
    pub(super) fn retrying<T>(&self, mut read: impl FnMut() -> Result<T>) -> Result<T> {
        for _ in 1..if self.memory.is_live() { MAX_LONG_TRIES } else { 0 } {
            match read() {
                Err(error) if error.may_be_torn() => {}
                result => return result,
            }
        }
        read()
    }
}

impl Heap {
    fn read(memory: &dyn Memory, tables: &Tables) -> Result<Self> {
        let get = |owner, member: &str| tables.get(memory, owner, member);
        let compression = |class: &str| -> Result<Compression> {
            let (base, shift) = (format!("{class}::_base"), format!("{class}::_shift"));
            Ok(Compression { base: Address(get(Address(0), &base)?), shift: get(Address(0), &shift)? as u32 })
        };
        let manager = Address(get(Address(0), "Universe::_collectedHeap")?);
        let region = manager + tables.offset("CollectedHeap::_reserved")?;
        let start = Address(get(region, "MemRegion::_start")?);
        Ok(Self {
            manager,
            reserved: start..start.element(get(region, "MemRegion::_word_size")?, WORD),
            references: compression("CompressedOops")?,
            classes: compression("CompressedKlassPointers")?,
        })
    }
}

/// A vendor's backport or a new release may move the fields of the word. The VM's own shifts tell.
fn require_known_word(tables: &Tables, format: &MarkFormat, settings: &Settings) -> Result<()> {
    let one_at = |shift| tables.constant(shift).map(|shift| 1u64.wrapping_shl(shift as u32));
    let word = one_at("markWord::hash_shift")? | one_at("markWord::age_shift")?;
    let header = format.decode(MarkWord(word | tables.constant("markWord::unlocked_value")?));
    if header.is_ok_and(|header| (header.hash, header.age) == (Some(1), Some(1))) {
        return Ok(());
    }
    let (version, release) = (&settings.version, settings.vm.release);
    Err(ProcessError::Unsupported(format!("VM {version}, whose mark word is not that of JDK {release},")))
}
