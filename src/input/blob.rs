//! Bytes that are read in parts, as those of an archive or a JDK image are.
//!
//! A file is not mapped, since a map of a file that shrinks kills the process. Nor is it held open,
//! since a job may have more jars than a process may have files. Each read opens it again, and fails
//! if it is no longer as it first was.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{ReadError, STDIN, Stamp, changed, name_of};

/// How much a [`Window`] reads at a time once it has been used: a look-up needs little, and a scan all.
const FIRST_READ: u64 = 8 << 10;
const LATER_READS: u64 = 128 << 10;

/// A file or bytes in memory, or a stretch of either. Clones share them.
#[derive(Clone)]
pub struct Blob {
    whole: Arc<Whole>,
    range: Range<u64>,
}

enum Whole {
    File(PathBuf, Stamp),
    Memory(Vec<u8>),
}

/// The part of a file that was read last.
#[derive(Default)]
pub struct Window {
    of: Option<Arc<Whole>>,
    range: Range<u64>,
    bytes: Vec<u8>,
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len() as u64, whole: Arc::new(Whole::Memory(bytes)) }
    }
}

impl Blob {
    /// A pipe, a device or standard input (`-`) is read whole.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let failed = |cause| ReadError { name: name_of(path), cause };
        let metadata = if path == Path::new(STDIN) { None } else { Some(super::metadata(path)?) };
        let Some(stamp) = metadata.filter(|file| file.is_file() && file.len() > 0).map(|file| Stamp::of(&file)) else {
            return super::read(path).map(Self::from);
        };
        let path = std::path::absolute(path).map_err(failed)?;
        Ok(Self { range: 0..stamp.length, whole: Arc::new(Whole::File(path, stamp)) })
    }

    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// `None` if it does not lie inside.
    pub fn part(&self, offset: u64, length: u64) -> Option<Self> {
        Some(Self { whole: Arc::clone(&self.whole), range: self.in_whole(offset, length).ok()? })
    }

    fn in_whole(&self, offset: u64, length: u64) -> io::Result<Range<u64>> {
        let end = offset.checked_add(length).filter(|&end| end <= self.len()).ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(self.range.start + offset..self.range.start + end)
    }

    /// Fills `buffer` from `offset`.
    pub fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        self.whole.read_exact_at(buffer, self.in_whole(offset, buffer.len() as u64)?.start)
    }

    /// These bytes, which the caller has checked against its own limit.
    pub fn bytes<'a>(&'a self, offset: u64, length: u64, window: &'a mut Window) -> io::Result<&'a [u8]> {
        let wanted = self.in_whole(offset, length)?;
        if let Whole::Memory(bytes) = &*self.whole {
            return Ok(&bytes[wanted.start as usize..wanted.end as usize]);
        }
        let is_same_file = window.of.as_ref().is_some_and(|whole| Arc::ptr_eq(whole, &self.whole));
        if !is_same_file || wanted.start < window.range.start || wanted.end > window.range.end {
            let ahead = if is_same_file { LATER_READS } else { FIRST_READ };
            let range = wanted.start..(wanted.start + ahead).clamp(wanted.end, self.range.end);
            let size = usize::try_from(range.end - range.start).map_err(io::Error::other)?;
            if window.bytes.len() < size {
                window.bytes = vec![0; size];
            }
            window.of = None;
            self.whole.read_exact_at(&mut window.bytes[..size], range.start)?;
            (window.of, window.range) = (Some(Arc::clone(&self.whole)), range);
        }
        Ok(&window.bytes[(wanted.start - window.range.start) as usize..][..length as usize])
    }
}

impl Whole {
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        match self {
            Self::Memory(bytes) => (&bytes[offset as usize..]).read_exact(buffer),
            Self::File(path, stamp) => {
                let mut file = File::open(path)?;
                let read = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(buffer));
                if Stamp::of(&file.metadata()?) == *stamp { read } else { Err(changed()) }
            }
        }
    }
}
