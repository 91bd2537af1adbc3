//! Shenandoah. It empties the regions of a *collection set*, and leaves each object's new address
//! in the mark word of its old copy. The regions are used again only after a further pause.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashMap;

use super::{Epoch, Location, Tripwire};
use crate::address::Address;
use crate::process::error::{ProcessError, Result};
use crate::process::jvm::Jvm;
use crate::process::memory::{Memory, WORD};

/// The lock bits of a mark word that holds a new address.
const FORWARDED: u64 = 0b11;

pub(super) struct Shenandoah {
    reserved: Range<Address>,
    regions: Address,
    region_shift: u32,
    /// The count of safepoints, which grows as one begins, and their time, which grows as one ends.
    /// Most releases do not count Shenandoah's collections, and none counts its pauses elsewhere.
    safepoints: Option<(Address, Address)>,
    /// By the index of a region. Only a pause changes this for a region with live objects.
    is_in_collection_set: RefCell<HashMap<u64, bool>>,
}

impl Shenandoah {
    pub(super) fn read(jvm: &Jvm, manager: Address, reserved: Range<Address>) -> Result<Option<Self>> {
        if !jvm.tables.has("ShenandoahHeapRegion::_state") {
            return Ok(None);
        }
        // A core has no use for the counters, and may leave out their file.
        let counter = |name| if jvm.memory.is_live() { jvm.counter(name) } else { Ok(None) };
        Ok(Some(Self {
            reserved,
            regions: jvm.follow(manager, "ShenandoahHeap::_regions")?,
            region_shift: jvm.global("ShenandoahHeapRegion::RegionSizeBytesShift")? as u32,
            safepoints: counter("sun.rt.safepoints")?.zip(counter("sun.rt.safepointTime")?),
            is_in_collection_set: RefCell::default(),
        }))
    }

    pub(super) fn epoch(&self, jvm: &Jvm) -> Result<Epoch> {
        let number = |counter| jvm.memory.number(counter, WORD);
        match self.safepoints {
            Some((count, time)) => Ok(Epoch { count: number(count)?, phase: number(time)? }),
            None if !jvm.memory.is_live() || jvm.memory.is_stopped() => Ok(Epoch::default()),
            None => Err(ProcessError::PausesNotCounted),
        }
    }

    pub(super) fn forget_regions(&self) {
        self.is_in_collection_set.borrow_mut().clear();
    }

    pub(super) fn locate(&self, jvm: &Jvm, address: Address) -> Result<Location> {
        if !self.reserved.contains(&address) || !self.is_to_move(jvm, address)? {
            return Ok((address, None));
        }
        Ok(match jvm.memory.number(address, WORD)? {
            word if word & FORWARDED == FORWARDED => (Address(word & !FORWARDED), None),
            _ => (address, Some(Tripwire { word: address, bits: FORWARDED })),
        })
    }

    pub(super) fn is_below_top(&self, jvm: &Jvm, address: Address) -> Result<bool> {
        let top = jvm.follow(self.region(jvm, address)?, "ShenandoahHeapRegion::_top")?;
        Ok(address < top && !self.is_in_state(jvm, address, &["_trash"])?)
    }

    fn is_to_move(&self, jvm: &Jvm, address: Address) -> Result<bool> {
        let mut known = self.is_in_collection_set.borrow_mut();
        if let Some(&answer) = known.get(&self.index(address)) {
            return Ok(answer);
        }
        let answer = self.is_in_state(jvm, address, &["_cset", "_pinned_cset"])?;
        known.insert(self.index(address), answer);
        Ok(answer)
    }

    fn is_in_state(&self, jvm: &Jvm, address: Address, states: &[&str]) -> Result<bool> {
        // From JDK 26 the tables give no size for the state.
        let state = u64::from(jvm.get(self.region(jvm, address)?, "ShenandoahHeapRegion::_state")? as u8);
        let values = states.iter().map(|name| jvm.tables.constant(&format!("ShenandoahHeapRegion::{name}")));
        Ok(values.collect::<Result<Vec<_>>>()?.contains(&state))
    }

    fn index(&self, address: Address) -> u64 {
        address.0.wrapping_sub(self.reserved.start.0).wrapping_shr(self.region_shift)
    }

    fn region(&self, jvm: &Jvm, address: Address) -> Result<Address> {
        jvm.memory.pointer(self.regions.element(self.index(address), WORD))
    }
}
