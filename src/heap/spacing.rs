//! Holds predicted sizes against the distances between objects, whose ids are their addresses.

use super::census::Census;
use super::sizes::{Corrections, Sizes};
use super::tally::Bucket;
use crate::vm::Vm;

/// Fewer instances than this could be spaced alike by chance.
const MIN_WITNESSES: u64 = 8;
/// No class has this much padding, so a greater distance is free space.
const MAX_CORRECTION: u64 = 1 << 20;

/// How many kinds of object, a kind being a class or a length of an array, bear out a VM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fit {
    /// Kinds that were seen with a neighbour above them.
    pub measured: u64,
    /// The nearest neighbour starts just where the object would end.
    pub exact: u64,
    /// It starts before that, which cannot be.
    pub overlapping: u64,
}

impl Fit {
    pub(super) fn of(census: &Census, sizes: &Sizes) -> Self {
        let instances = (census.tally.instances())
            .filter_map(|(class, bucket)| Some((bucket.spacing.least, sizes.instance(class)?.total())));
        let arrays = census.tally.arrays().flat_map(|(elements, buckets)| {
            let used = (0..).zip(buckets).filter(|(_, bucket)| bucket.count > 0);
            used.map(move |(length, bucket)| (bucket.spacing.least, sizes.array(elements, length).total()))
        });
        let mut fit = Self::default();
        for (gap, size) in instances.chain(arrays).filter(|&(gap, _)| gap != u64::MAX) {
            fit.measured += 1;
            fit.exact += u64::from(gap == size);
            fit.overlapping += u64::from(gap < size);
        }
        fit
    }

    pub(super) fn score(self) -> i64 {
        self.exact as i64 - self.overlapping as i64
    }

    /// Whether the VM is right, but for a few classes at most.
    pub(super) fn is_good(self) -> bool {
        self.exact > 10 * self.overlapping
    }
}

/// The classes whose addresses prove another size than their layout's, as they do under
/// `@Contended` flags that the dump does not record.
pub(super) fn corrections(census: &Census, sizes: &Sizes, vm: &Vm) -> Corrections {
    // Only a collector that walks the heap in address order shows what lies between two objects.
    let in_address_order = census.tally.descents * 100 <= census.tally.objects();
    // `@Contended` pads on both sides.
    let least_padding = (2 * u64::from(vm.contended_padding)).saturating_sub(vm.alignment.into()).max(64);
    let correction = |(class, bucket): (_, &Bucket)| {
        let (spacing, size) = (bucket.spacing, sizes.instance(class)?.total());
        let is_padded = || {
            in_address_order
                && (least_padding..=MAX_CORRECTION).contains(&(spacing.least - size))
                && spacing.times >= MIN_WITNESSES.max(bucket.count - bucket.count / 10)
                // `Class` objects are listed apart, so one may fill the distance unseen.
                && census.table.class(spacing.witness + size).is_none()
        };
        (spacing.least < size || is_padded()).then(|| (class, spacing.least as i64 - size as i64))
    };
    census.tally.instances().filter_map(correction).collect()
}
