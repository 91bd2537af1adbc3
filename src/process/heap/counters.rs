//! The VM's performance counters, which `jstat` shows.

use crate::address::Address;
use crate::process::error::Result;
use crate::process::jvm::Jvm;
use crate::process::memory::Memory;

/// A VM has some 250.
const MAX_COUNTERS: u64 = 100_000;

impl Jvm {
    /// Where the counter with this name is; `None` with `-XX:-UsePerfData`.
    pub(super) fn counter(&self, name: &str) -> Result<Option<Address>> {
        let Some(start) = Address(self.global("PerfMemory::_prologue")?).non_null() else { return Ok(None) };
        let mut entry = start + self.get(start, "PerfDataPrologue::entry_offset")?;
        for _ in 0..self.get(start, "PerfDataPrologue::num_entries")?.min(MAX_COUNTERS) {
            if self.memory.c_string(entry + self.get(entry, "PerfDataEntry::name_offset")?)? == name {
                return Ok(Some(entry + self.get(entry, "PerfDataEntry::data_offset")?));
            }
            entry = entry + self.get(entry, "PerfDataEntry::entry_length")?;
        }
        Ok(None)
    }
}
