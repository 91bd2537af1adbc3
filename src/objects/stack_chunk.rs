//! The size of the object in which a virtual thread keeps its frames.

use crate::vm::Vm;

/// What a stack chunk holds after its fields: `words` of frames, and a bit for each place in them
/// that could be a reference.
pub(crate) fn frames_size(words: u32, vm: &Vm) -> u64 {
    let word = u64::from(vm.word_size());
    let frames = u64::from(words) * word;
    frames + (frames / u64::from(vm.reference_size())).div_ceil(8).next_multiple_of(word)
}
