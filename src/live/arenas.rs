//! Keeps many small threads within a modest address space.
#![allow(unsafe_code)]

use std::thread::Builder;

/// Our threads run a loop a few calls deep.
const STACK_SIZE: usize = 128 << 10;

/// A builder for a thread that reserves little memory.
pub(super) fn small_thread(name: &str) -> Builder {
    share_one_arena();
    Builder::new().name(name.to_owned()).stack_size(STACK_SIZE)
}

/// glibc would reserve 64 MiB for each thread that allocates, which soon exhausts a `ulimit -v`.
fn share_one_arena() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        static ONCE: std::sync::Once = std::sync::Once::new();
        // SAFETY: this sets one of the allocator's tuning values, under the allocator's own lock.
        ONCE.call_once(|| _ = unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) });
    }
}
