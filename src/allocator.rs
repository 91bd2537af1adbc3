//! Tunes glibc's allocator for the command. Other allocators are left as they are.
#![allow(unsafe_code)]

/// glibc grows a thread's heap a page at a time, with a system call for each.
pub fn grow_in_large_steps() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tune(libc::M_TOP_PAD, 4 << 20);
}

/// glibc would reserve 64 MiB for each thread that allocates, which soon exhausts a `ulimit -v`.
pub fn share_one_arena() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tune(libc::M_ARENA_MAX, 1);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn tune(parameter: libc::c_int, value: libc::c_int) {
    // SAFETY: this sets one of the allocator's tuning values, under the allocator's own lock.
    unsafe { libc::mallopt(parameter, value) };
}
