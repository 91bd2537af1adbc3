//! ZGC, of both kinds.
//!
//! A reference has a *colour*: a few bits that say in which phase it was last brought up to date.
//! One with an old colour may lead to a page that has been emptied since. The *forwarding* of such
//! a page is a hash table from the old places of its objects to the new. Places are *offsets* from
//! the start of the heap, and tables of pages have an entry for each *granule* of 2 MB.

use std::ops::Range;

use super::{Location, Tripwire};
use crate::address::Address;
use crate::process::error::{ProcessError, Result};
use crate::process::jvm::Jvm;
use crate::process::memory::{Memory, Snapshot, WORD};

/// In generational ZGC exactly one of these bits is set in a reference, and the address starts
/// right above it. Its place among the four tells the phases of the young generation by the low
/// bit, and those of the old one by the high bit.
const REMAP_BITS: u64 = 0xf000;
/// Both are set in a reference from an old object to an old object that was out of date when the young generation moved.
const REMEMBERED_BITS: u64 = 0x30;
/// A null reference has a colour too.
const COLOUR_BITS: u64 = 0xffff;

/// An entry of a forwarding, from the lowest bit: whether it is used, the new offset, and the index of the old place.
const ENTRY_USED: u64 = 1;
const ENTRY_OFFSET_BITS: u32 = 45;
/// Twice the objects that fit a page.
const MAX_ENTRIES: u64 = 1 << 20;

pub(super) struct Zgc {
    /// What the names of its C++ classes start with: `Z`, or `X` for the older kind beside the newer.
    prefix: &'static str,
    /// The address of offset 0.
    base: Address,
    offset_mask: u64,
    granule_shift: u32,
    pages: Address,
    /// Where the mask is that tells current colours from old ones.
    colours: Address,
    forwardings: Forwardings,
    members: ForwardingMembers,
}

/// The tables from granules to forwardings.
enum Forwardings {
    Single(Address),
    Generational { young: Address, old: Address },
}

/// Offsets in a `ZForwarding`.
struct ForwardingMembers {
    start: u64,
    alignment_shift: u64,
    length: u64,
    entries: u64,
}

impl Zgc {
    pub(super) fn read(jvm: &Jvm, manager: Address) -> Result<Option<Self>> {
        let prefix = if jvm.settings.chooses_older_zgc { "X" } else { "Z" };
        // The names are those of the newer kind, which the older has with its own letter.
        let name = |name: &str| name.replace('Z', prefix);
        let offset = |member| jvm.tables.offset(&name(member));
        if !jvm.tables.has(&name("ZForwarding::_entries")) {
            return Ok(None);
        }
        let globals = Address(jvm.global(&name("ZGlobalsForVMStructs::_instance_p"))?);
        let global = |member| jvm.follow(globals, &name(&format!("ZGlobalsForVMStructs::{member}")));
        let offset_mask = jvm.memory.number(global("_ZAddressOffsetMask")?, WORD)?;
        let granule_shift = jvm.tables.constant(&name("ZGranuleSizeShift"))? as u32;
        let heap = manager + offset("ZCollectedHeap::_heap")?;
        let page_table = heap + offset("ZHeap::_page_table")?;

        let (base, colours, forwardings) = if let Ok(table) = offset("ZHeap::_forwarding_table") {
            let table = heap + table + offset("ZForwardingTable::_map")?;
            let table = jvm.follow(table, &name("ZGranuleMapForForwarding::_map"))?;
            // The third of the heap's three mappings is the one that is in use between collections.
            (offset_mask.wrapping_add(1) << 2, global("_ZAddressWeakBadMask")?, Forwardings::Single(table))
        } else {
            let size = offset_mask.wrapping_add(1);
            let generations = find_generations(jvm, heap, page_table, size.wrapping_shr(granule_shift))?;
            (size, global("_ZPointerLoadGoodMask")?, generations)
        };
        Ok(Some(Self {
            prefix,
            base: Address(base),
            offset_mask,
            granule_shift,
            pages: jvm.follow(page_table + offset("ZPageTable::_map")?, &name("ZGranuleMapForPageTable::_map"))?,
            colours,
            forwardings,
            members: ForwardingMembers {
                start: offset("ZForwarding::_virtual")? + offset("ZVirtualMemory::_start")?,
                alignment_shift: offset("ZForwarding::_object_alignment_shift")?,
                length: offset("ZForwarding::_entries")? + offset("ZAttachedArrayForForwarding::_length")?,
                entries: jvm.tables.size(&name("ZForwarding"))?,
            },
        }))
    }

    pub(super) fn reserved(&self) -> Range<Address> {
        self.base..self.base + self.offset_mask + 1
    }

    pub(super) fn colours(&self, jvm: &Jvm) -> Result<u64> {
        jvm.memory.number(self.colours, WORD)
    }

    pub(super) fn canonical(&self, address: Address) -> Address {
        let mapping = address.0 & !self.offset_mask;
        let is_mapped = matches!(self.forwardings, Forwardings::Single(_)) && mapping.is_power_of_two();
        if is_mapped && mapping <= self.base.0 { self.base + (address.0 & self.offset_mask) } else { address }
    }

    /// Whether `reference` is a plain address, where one with a colour is needed.
    pub(super) fn is_bare(&self, reference: Address) -> bool {
        matches!(self.forwardings, Forwardings::Generational { .. }) && self.reserved().contains(&reference)
    }

    /// Where the object is that `slot` refers to.
    pub(super) fn load(&self, jvm: &Jvm, slot: Address, colours: u64) -> Result<Location> {
        let mut pointer = jvm.memory.number(slot, WORD)?;
        loop {
            let location = self.locate(jvm, pointer, colours);
            if self.is_current(pointer, colours) {
                return location;
            }
            // Forwardings are thrown away, with no pause, once no reference has their colour. So
            // what was looked up counts only if this one still has it.
            match jvm.memory.number(slot, WORD)? {
                same if same == pointer => return location,
                newer if self.is_current(newer, colours) => pointer = newer,
                _ => return Err(ProcessError::Invalid("reference", slot)),
            }
        }
    }

    fn is_current(&self, pointer: u64, colours: u64) -> bool {
        match self.forwardings {
            Forwardings::Single(_) => pointer & colours == 0,
            Forwardings::Generational { .. } => pointer & colours != 0 || pointer & !COLOUR_BITS == 0,
        }
    }

    pub(super) fn locate(&self, jvm: &Jvm, pointer: u64, colours: u64) -> Result<Location> {
        let offset = match self.forwardings {
            Forwardings::Single(_) if pointer != 0 => pointer & self.offset_mask,
            Forwardings::Generational { .. } if pointer & !COLOUR_BITS != 0 => {
                let address = Address(pointer.wrapping_shr(shift_of(pointer)));
                if !(pointer & REMAP_BITS).is_power_of_two() || !self.reserved().contains(&address) {
                    return Err(ProcessError::Invalid("object", address));
                }
                address.0 & self.offset_mask
            }
            _ => return Ok((Address(0), None)),
        };
        let forwarding = match self.is_current(pointer, colours) {
            true => None,
            false => self.forwarding(jvm, pointer, offset, colours)?,
        };
        forwarding.map_or(Ok((self.base + offset, None)), |forwarding| self.look_up(jvm, forwarding, offset))
    }

    /// The forwarding that applies to an out-of-date `pointer`. An offset can be in both generations' tables.
    fn forwarding(&self, jvm: &Jvm, pointer: u64, offset: u64, colours: u64) -> Result<Option<Address>> {
        let in_table = |table| self.of_granule(jvm, table, offset);
        let (young, old) = match self.forwardings {
            Forwardings::Single(table) => return in_table(table),
            Forwardings::Generational { young, old } => (young, old),
        };
        match (shift_of(pointer) - 1) ^ (shift_of(colours) - 1) {
            0b01 => in_table(young),
            0b10 => in_table(old),
            _ if pointer & REMEMBERED_BITS == REMEMBERED_BITS => in_table(old),
            _ => in_table(young)?.map_or_else(|| in_table(old), |forwarding| Ok(Some(forwarding))),
        }
    }

    fn of_granule(&self, jvm: &Jvm, table: Address, offset: u64) -> Result<Option<Address>> {
        Ok(jvm.memory.pointer(table.element(offset.wrapping_shr(self.granule_shift), WORD))?.non_null())
    }

    fn look_up(&self, jvm: &Jvm, forwarding: Address, offset: u64) -> Result<Location> {
        let members = &self.members;
        let copy = Snapshot::take(&jvm.memory, forwarding, members.entries)?;
        let member = |member| copy.number(forwarding + member, WORD);
        let index = offset.wrapping_sub(member(members.start)?).wrapping_shr(member(members.alignment_shift)? as u32);
        let length = Some(member(members.length)?).filter(|&it| it.is_power_of_two() && it <= MAX_ENTRIES);
        let length = length.ok_or(ProcessError::Invalid("forwarding", forwarding))?;
        for probe in (u64::from(scramble(index as u32))..).take(length as usize) {
            let word = (forwarding + members.entries).element(probe % length, WORD);
            let entry = jvm.memory.number(word, WORD)?;
            if entry & ENTRY_USED == 0 {
                // It has not moved yet. Its entry will go here, unless another takes the place first.
                return Ok((self.base + offset, Some(Tripwire { word, bits: ENTRY_USED })));
            } else if entry >> (1 + ENTRY_OFFSET_BITS) == index {
                return Ok((self.base + (entry >> 1 & ((1 << ENTRY_OFFSET_BITS) - 1)), None));
            }
        }
        Err(ProcessError::Invalid("forwarding", forwarding))
    }

    pub(super) fn is_below_top(&self, jvm: &Jvm, address: Address) -> Result<bool> {
        let offset = address.0 & self.offset_mask;
        let Some(page) = self.of_granule(jvm, self.pages, offset)? else { return Ok(false) };
        Ok(offset < jvm.get(page, &format!("{}Page::_top", self.prefix))?)
    }
}

/// How far above bit 0 the address starts in a generational reference of this colour.
fn shift_of(colour: u64) -> u32 {
    (colour & REMAP_BITS).trailing_zeros() + 1
}

/// The generational reference to `address` that has `colour`.
pub(super) fn coloured(address: Address, colour: Option<u64>) -> Result<u64> {
    let colour = colour.filter(|colour| (colour & REMAP_BITS).is_power_of_two());
    let colour = colour.ok_or(ProcessError::Invalid("reference on a stack", address))?;
    Ok(address.0 << shift_of(colour) | colour & COLOUR_BITS)
}

/// A thread's colour is not exported. It is among its first words, right before the mask of the other three.
pub(super) fn colour_of_thread(thread: &Snapshot) -> Option<u64> {
    let is_colour =
        |pair: &&[u64]| pair[0].is_power_of_two() && pair[0] ^ pair[1] == REMAP_BITS && pair[1] < REMAP_BITS;
    thread.words().windows(2).find(is_colour).map(|pair| pair[0])
}

/// The generations are not exported either. Each lies in the heap's own structure, and starts with
/// its number, pointers to the page allocator and the page table, and its table of forwardings,
/// which starts with its length: the heap's `granules`, or from JDK 25 fewer.
fn find_generations(jvm: &Jvm, heap: Address, page_table: Address, granules: u64) -> Result<Forwardings> {
    let allocator = heap + jvm.tables.offset("ZHeap::_page_allocator")?;
    let signature = [allocator.0, page_table.0];
    let words = jvm.record(heap, "ZHeap")?.bytes.words();
    let table = |number: u8| {
        let fits = |words: &&[u64]| words[1..3] == signature && (1..=granules).contains(&words[3]);
        let generation = words.windows(5).filter(fits).find(|words| words[0] as u8 == number);
        generation.map(|words| Address(words[4])).ok_or_else(|| ProcessError::NotExported("ZGeneration".to_owned()))
    };
    Ok(Forwardings::Generational { young: table(0)?, old: table(1)? })
}

/// Thomas Wang's 32-bit integer hash, by which a forwarding places its entries.
fn scramble(mut key: u32) -> u32 {
    for (factor, addend, shift) in [(32_767, u32::MAX, 12), (5, 0, 4), (2057, 0, 16)] {
        key = key.wrapping_mul(factor).wrapping_add(addend);
        key ^= key >> shift;
    }
    key
}
