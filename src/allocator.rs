//! Tunes glibc's allocator for the command. Other allocators are left as they are.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, with huge pages for large blocks: a heap's graph is read all over, and a
/// large file would take a page fault for every 4 KiB.
pub struct Allocator;

// SAFETY: each call goes to the system's allocator as it came, and its result comes back unchanged.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller has made the same promises to this function.
        with_huge_pages(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        with_huge_pages(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`, and the block is the system's.
        with_huge_pages(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn with_huge_pages(block: *mut u8, size: usize) -> *mut u8 {
    const LARGE: usize = 8 << 20;
    if size >= LARGE && !block.is_null() {
        // glibc maps such a block by itself. Advice on a part would split the mapping, which could then not grow in place.
        // SAFETY: the block has just come from `malloc`, and this advice changes no memory's contents.
        unsafe {
            let before = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let length = before + libc::malloc_usable_size(block.cast());
            libc::madvise(block.wrapping_sub(before).cast(), length, libc::MADV_HUGEPAGE);
        }
    }
    block
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn with_huge_pages(block: *mut u8, _: usize) -> *mut u8 {
    block
}

/// glibc grows a thread's heap a page at a time, with a system call for each. Once that is changed, it also
/// maps and unmaps every block above 128 KiB, such as each batch of output.
pub fn grow_in_large_steps() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for parameter in [libc::M_TOP_PAD, libc::M_MMAP_THRESHOLD] {
        tune(parameter, 4 << 20);
    }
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
