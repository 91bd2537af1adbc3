//! Where a dump's bytes come from.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::time::SystemTime;

use super::packing::{self, Stream, ZIP_MAGIC, ZipMember};

pub(super) trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

pub(super) enum Source {
    Stored(Stored),
    /// A pipe; `None` once it has been read.
    Stream(Option<Stream<'static>>),
}

/// A file or bytes in memory, which can be read again.
pub(super) struct Stored {
    bytes: Box<dyn Seekable>,
    /// Every pass reads this many bytes, so all agree on a dump that is still being written.
    length: u64,
    /// A file, with the time of its last change before it was opened.
    file: Option<(File, Option<SystemTime>)>,
    /// The dump, if this is a zip archive.
    pub(super) member: Option<ZipMember>,
}

impl Source {
    pub(super) fn of_file(file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Ok(Self::Stream(Some(Box::new(file))));
        }
        let watched = Some((file.try_clone()?, metadata.modified().ok()));
        Ok(Self::Stored(Stored { bytes: Box::new(file), length: metadata.len(), file: watched, member: None }))
    }

    pub(super) fn of_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Self {
        let length = bytes.as_ref().len() as u64;
        Self::Stored(Stored { bytes: Box::new(io::Cursor::new(bytes)), length, file: None, member: None })
    }
}

impl Stored {
    /// If this is a zip archive, finds the dump in it. An error is as for [`ZipMember::only_dump`].
    pub(super) fn look_into_archive(&mut self) -> Result<(), String> {
        if packing::start_of(&mut self.bytes, ZIP_MAGIC.len()).is_ok_and(|start| start == ZIP_MAGIC) {
            self.member = Some(ZipMember::only_dump(&mut self.bytes)?);
        }
        Ok(())
    }

    /// The bytes that a pass takes.
    pub(super) fn range(&self) -> Range<u64> {
        self.member.as_ref().map_or(0..self.length, |member| member.range.clone())
    }

    /// Those bytes from their start, and the member that they are the packed form of.
    pub(super) fn rewound(&mut self) -> io::Result<(Stream<'_>, Option<&ZipMember>)> {
        let Range { start, end } = self.range();
        self.bytes.seek(SeekFrom::Start(start))?;
        Ok((Box::new(self.bytes.by_ref().take(end - start)), self.member.as_ref()))
    }

    /// Whether the file was shortened or overwritten. One that grows is still being dumped.
    pub(super) fn has_changed(&self) -> bool {
        let Some((file, modified)) = &self.file else { return false };
        file.metadata()
            .is_ok_and(|now| now.len() < self.length || (now.len() == self.length && now.modified().ok() != *modified))
    }
}
