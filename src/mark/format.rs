//! Where one VM keeps each field of the word.
//!
//! ```text
//! 64-bit, to 23     unused:25 hash:31          gap:1 age:4 biased:1 lock:2
//! 64-bit, biased    thread:54          epoch:2 gap:1 age:4 1        01
//! 64-bit, from 24   class:22  hash:31          gap:4 age:4 fwd:1    lock:2
//! value classes     class:22  hash:31  gap:1 kind:3 age:4 fwd:1    lock:2
//! 32-bit            hash:25                          age:4 biased:1 lock:2
//! 32-bit, biased    thread:23          epoch:2       age:4 1        01
//! ```

use crate::vm::{Bits, ThinLocking, Vm};

/// A run of bits in the word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct BitField {
    pub(super) shift: u32,
    pub(super) width: u32,
}

impl BitField {
    pub(super) const fn new(shift: u32, width: u32) -> Self {
        Self { shift, width }
    }

    /// The largest value that fits.
    #[inline]
    pub(super) const fn max(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    #[inline]
    pub(super) const fn mask(self) -> u64 {
        self.max() << self.shift
    }

    #[inline]
    pub(super) const fn get(self, word: u64) -> u64 {
        (word >> self.shift) & self.max()
    }

    #[inline]
    pub(super) const fn set(self, word: u64, value: u64) -> u64 {
        (word & !self.mask()) | ((value & self.max()) << self.shift)
    }

    pub(super) const fn end(self) -> u32 {
        self.shift + self.width
    }
}

pub(super) const LOCK: BitField = BitField::new(0, 2);
/// The bias flag to JDK 17, unused to 23, and the collector's self-forwarding flag from 24.
pub(super) const THIRD_BIT: BitField = BitField::new(2, 1);
pub(super) const AGE: BitField = BitField::new(3, 4);
pub(super) const VALUE_OBJECT: BitField = BitField::new(7, 1);
pub(super) const NULL_FREE_ARRAY: BitField = BitField::new(8, 1);
pub(super) const FLAT_ARRAY: BitField = BitField::new(9, 1);
pub(super) const CLASS_ID: BitField = BitField::new(42, 22);

pub(super) const THIN: u64 = 0b00;
pub(super) const UNLOCKED: u64 = 0b01;
pub(super) const INFLATED: u64 = 0b10;
pub(super) const MARKED: u64 = 0b11;
pub(super) const BIAS_PATTERN: u64 = 0b101;

/// How one VM encodes its mark words. VMs with equal formats decode every word alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MarkFormat {
    pub(super) bits: Bits,
    pub(super) hash: BitField,
    pub(super) biased: bool,
    pub(super) self_forwarding: bool,
    pub(super) compact: bool,
    pub(super) thin_locking: ThinLocking,
    pub(super) monitor_table: bool,
    /// Whether the word has the three bits that tell value objects and their arrays from other objects.
    pub(super) values: bool,
}

impl MarkFormat {
    /// The format that `vm` uses.
    pub fn of(vm: &Vm) -> Self {
        let lilliput = vm.release.has_lilliput_word();
        Self {
            bits: vm.bits,
            hash: match vm.bits {
                Bits::B32 => BitField::new(7, 25),
                Bits::B64 if lilliput => BitField::new(11, 31),
                Bits::B64 => BitField::new(8, 31),
            },
            biased: vm.biasing.is_some(),
            self_forwarding: lilliput,
            compact: vm.compact_headers,
            thin_locking: vm.thin_locking,
            monitor_table: vm.monitor_table,
            values: vm.values.is_some() && vm.bits == Bits::B64,
        }
    }

    /// The width of the word.
    pub const fn bits(&self) -> Bits {
        self.bits
    }

    #[inline]
    pub(super) const fn epoch_field(&self) -> BitField {
        match self.bits {
            Bits::B32 => BitField::new(7, 2),
            Bits::B64 => BitField::new(8, 2),
        }
    }

    /// The thread is an aligned address, so it is masked out and never shifted.
    #[inline]
    pub(super) const fn thread_field(&self) -> BitField {
        let shift = self.epoch_field().end();
        BitField::new(shift, self.bits.count() - shift)
    }

    /// The bits that an address can use: 48, as a system maps nothing higher unless it is asked to.
    pub(super) const fn address_field(&self) -> BitField {
        match self.bits {
            Bits::B32 => BitField::new(0, 32),
            Bits::B64 => BitField::new(0, 48),
        }
    }
}
