//! Keeps many threads within a modest address space.

use std::sync::Once;
use std::thread::Builder;

/// Our threads run a loop a few calls deep.
const STACK_SIZE: usize = 128 << 10;

/// A builder for a thread that reserves little memory.
pub(super) fn small_thread(name: &str) -> Builder {
    static ONCE: Once = Once::new();
    ONCE.call_once(crate::allocator::share_one_arena);
    Builder::new().name(name.to_owned()).stack_size(STACK_SIZE)
}
