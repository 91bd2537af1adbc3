//! Tells the collector's filler arrays from the program's `int[]`.
//!
//! A collector plugs unused space with an array, so that the heap can be walked: the rest of a G1
//! region after a huge object, the rest of a thread's allocation buffer, and dead objects that are
//! not worth compacting. A dump has these as `int[]`, and nothing refers to them.

use super::census::Census;
use crate::hprof::{Array, Elements, Id};
use crate::layout::ArrayLayout;
use crate::shape::ValueKind;
use crate::vm::Vm;
use crate::vm::dumps::{FILLER_ARRAYS, SMALLEST_REGION};

/// The row of fillers where the VM has no class for them.
const NAMELESS: &str = "int[] (filler)";

pub(super) const INTS: Elements = Elements::Primitives(ValueKind::Int);

/// The `int[]` that nothing refers to, sorted out.
#[derive(Default)]
pub(super) struct Fillers {
    /// In the order of their ids.
    pub(super) arrays: Vec<Array>,
    /// The bytes of those that might be fillers and might be the program's.
    pub(super) doubtful_bytes: u64,
}

impl Fillers {
    pub(super) fn of(census: &Census, vm: &Vm) -> Self {
        let mut fillers = Self::default();
        if !vm.release.dumps_filler_arrays() || !census.tally.is_in_address_order() {
            return fillers;
        }
        let hides_frames = !vm.release.dumps_virtual_thread_frames() && !census.tally.stack_sizes.is_empty();
        let is_only_explanation = census.has_all_references() && !census.has_garbage() && !hides_frames;
        let layout = ArrayLayout::new(ValueKind::Int, vm);
        for &(id, length) in census.int_arrays.objects() {
            let size = layout.size(length);
            let has_padding = size != layout.elements_offset() + layout.element_size() * u64::from(length);
            // An empty one is far more often the lock of a class that is archived and not loaded.
            if has_padding || length == 0 {
                continue;
            }
            if is_only_explanation || id.wrapping_add(size).is_multiple_of(SMALLEST_REGION) {
                fillers.arrays.push(Array { id, elements: INTS, length });
            } else {
                fillers.doubtful_bytes += size;
            }
        }
        fillers.arrays.sort_unstable_by_key(|array| array.id);
        fillers
    }

    pub(super) fn contains(&self, id: Id) -> bool {
        self.arrays.binary_search_by_key(&id, |array| array.id).is_ok()
    }
}

/// What the VM's own histogram calls them.
pub(super) fn name(census: &Census) -> &'static str {
    let known = FILLER_ARRAYS.into_iter().find(|(class, _)| census.table.boot_class(class).is_some());
    known.map_or(NAMELESS, |(_, name)| name)
}
