//! The word cut into named runs of bits, for showing.

use super::format::{
    AGE, BIAS_PATTERN, BitField, CLASS_ID, FLAT_ARRAY, INFLATED, LOCK, MARKED, NULL_FREE_ARRAY, THIN, THIRD_BIT,
    UNLOCKED, VALUE_OBJECT,
};
use super::{LockState, MarkFormat, MarkWord};
use crate::vm::ThinLocking;

/// What a run of bits holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    ClassId,
    Hash,
    FlatArray,
    NullFreeArray,
    ValueObject,
    Thread,
    Epoch,
    Age,
    BiasFlag,
    SelfForwarded,
    LockRecord,
    Monitor,
    /// A forwarding address, or whatever else the collector keeps.
    Collector,
    Lock,
    Unused,
}

/// One run of bits in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Segment {
    pub part: Part,
    /// The number of its lowest bit.
    pub shift: u32,
    pub width: u32,
    /// Its value, where the state fixes it.
    pub fixed: Option<u64>,
}

impl Segment {
    /// The segment's bits of `word`, shifted down.
    pub fn of(&self, word: MarkWord) -> u64 {
        BitField::new(self.shift, self.width).get(word.0)
    }
}

impl MarkFormat {
    /// Whether this VM has words in `state`.
    pub(crate) fn has_state(&self, state: LockState) -> bool {
        match state {
            LockState::Biasable | LockState::Biased => self.biased,
            LockState::Thin => self.thin_locking != ThinLocking::Never,
            LockState::Unlocked | LockState::Inflated | LockState::Marked => true,
        }
    }

    /// Whether a word in `state` still holds the hash and the age, and not an address.
    pub(crate) fn keeps_contents(&self, state: LockState) -> bool {
        match state {
            LockState::Unlocked => true,
            LockState::Thin => self.thin_locking == ThinLocking::Lightweight,
            LockState::Inflated => self.monitor_table,
            LockState::Biasable | LockState::Biased | LockState::Marked => false,
        }
    }

    /// Where the hash starts, if a word in `state` has one.
    pub(crate) fn hash_shift_in(&self, state: LockState) -> Option<u32> {
        self.keeps_contents(state).then_some(self.hash.shift)
    }

    /// Every bit of a word in `state`, most significant first.
    pub(crate) fn segments(&self, state: LockState) -> Vec<Segment> {
        let rest = BitField::new(LOCK.end(), self.bits.count() - LOCK.end());
        let tag = match state {
            LockState::Unlocked | LockState::Biasable | LockState::Biased => UNLOCKED,
            LockState::Thin => THIN,
            LockState::Inflated => INFLATED,
            LockState::Marked => MARKED,
        };
        let mut used = vec![(Part::Lock, LOCK, Some(tag))];
        match state {
            _ if self.keeps_contents(state) => {
                used.extend(self.biased.then_some((Part::BiasFlag, THIRD_BIT, Some(0))));
                used.extend(self.self_forwarding.then_some((Part::SelfForwarded, THIRD_BIT, None)));
                used.push((Part::Age, AGE, None));
                if self.values {
                    used.extend([
                        (Part::ValueObject, VALUE_OBJECT, (state != LockState::Unlocked).then_some(0)),
                        (Part::NullFreeArray, NULL_FREE_ARRAY, None),
                        (Part::FlatArray, FLAT_ARRAY, None),
                    ]);
                }
                used.push((Part::Hash, self.hash, None));
                used.extend(self.compact.then_some((Part::ClassId, CLASS_ID, None)));
            }
            LockState::Biasable | LockState::Biased => used.extend([
                (Part::BiasFlag, THIRD_BIT, Some(THIRD_BIT.get(BIAS_PATTERN))),
                (Part::Age, AGE, None),
                (Part::Epoch, self.epoch_field(), None),
                (Part::Thread, self.thread_field(), (state == LockState::Biasable).then_some(0)),
            ]),
            LockState::Thin => used.push((Part::LockRecord, rest, None)),
            LockState::Inflated => used.push((Part::Monitor, rest, None)),
            _ => used.push((Part::Collector, rest, None)),
        }

        let unused = |from: u32, to: u32| {
            (from < to).then(|| Segment { part: Part::Unused, shift: from, width: to - from, fixed: None })
        };
        let mut segments = Vec::new();
        let mut top = self.bits.count();
        for (part, field, fixed) in used.into_iter().rev() {
            segments.extend(unused(field.end(), top));
            segments.push(Segment { part, shift: field.shift, width: field.width, fixed });
            top = field.shift;
        }
        segments
    }
}
