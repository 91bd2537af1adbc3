//! The one place that maps files.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;

use memmap2::Mmap;

pub(super) fn map(file: &File) -> io::Result<Mmap> {
    // SAFETY: the map is read-only, and every reader checks each length against it. What is left
    // is another process changing the file while we read it, which docs/limits.md rules out.
    unsafe { Mmap::map(file) }
}
