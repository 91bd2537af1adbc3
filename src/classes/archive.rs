//! Zip archives: jars, wars and jmods. Nothing is inflated past a stated limit.

use std::ops::Range;
use std::sync::Arc;

use libdeflater::{DecompressionError, Decompressor};
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};

use super::ShapeError;
use crate::input::Contents;

/// The bytes of an archive: a whole file, or an entry that is stored in another archive.
#[derive(Clone)]
pub(super) struct Slice {
    whole: Arc<Contents>,
    range: Range<usize>,
}

impl From<Contents> for Slice {
    fn from(contents: Contents) -> Self {
        Self { range: 0..contents.len(), whole: Arc::new(contents) }
    }
}

impl AsRef<[u8]> for Slice {
    fn as_ref(&self) -> &[u8] {
        &self.whole[self.range.clone()]
    }
}

/// Where an entry is, and what it should come to.
#[derive(Clone, Copy)]
pub(super) struct Item {
    wayfinder: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    encrypted: bool,
    crc: u32,
}

impl Item {
    pub(super) fn size(&self) -> u64 {
        self.wayfinder.uncompressed_size_hint()
    }
}

/// A decompressor and its buffer, which are costly to make for each entry. On streams as short as
/// class files, libdeflate is much faster than the streaming decompressor that heap dumps need.
#[derive(Default)]
pub struct Inflater {
    state: Option<Decompressor>,
    output: Vec<u8>,
}

impl Inflater {
    /// Inflates a raw deflate stream that must come to exactly `size` bytes.
    pub(super) fn inflate(&mut self, input: &[u8], size: usize) -> Result<&[u8], String> {
        // The fast loop of the decompressor needs some room beyond the end.
        let room = size + 512;
        if self.output.len() < room {
            self.output
                .try_reserve_exact(room - self.output.len())
                .map_err(|_| format!("no memory for its {size} bytes"))?;
            self.output.resize(room, 0);
        }
        match self.state.get_or_insert_with(Decompressor::new).deflate_decompress(input, &mut self.output[..room]) {
            Ok(inflated) if inflated == size => Ok(&self.output[..size]),
            Err(DecompressionError::BadData) => Err("damaged: it is no deflate stream".to_owned()),
            _ => Err(format!("damaged: it does not inflate to the {size} bytes that it declares")),
        }
    }

    /// Keeps `bytes`, to lend them out like inflated ones.
    pub(super) fn hold(&mut self, bytes: Vec<u8>) -> &[u8] {
        self.output = bytes;
        &self.output
    }
}

pub(super) struct Archive {
    /// As messages name it: `app.jar!/BOOT-INF/lib/core.jar`.
    pub(super) name: String,
    zip: ZipSliceArchive<Slice>,
}

impl Archive {
    pub(super) fn open(name: String, bytes: Slice) -> Result<Self, ShapeError> {
        match ZipArchive::from_slice(bytes) {
            Ok(zip) => Ok(Self { name, zip }),
            Err(error) => Err(ShapeError::new(name, format_args!("broken or truncated archive: {error}"))),
        }
    }

    pub(super) fn is_jmod(&self) -> bool {
        self.zip.get_ref().as_ref().starts_with(b"JM")
    }

    /// Calls `visit` with the path of each file, in the directory's order.
    pub(super) fn list<'a>(&'a self, mut visit: impl FnMut(&'a [u8], Item)) -> Result<(), ShapeError> {
        let mut entries = self.zip.entries();
        let broken = |error| ShapeError::new(&self.name, format_args!("broken archive directory: {error}"));
        while let Some(entry) = entries.next_entry().map_err(broken)? {
            let (method, encrypted) = (entry.compression_method(), entry.flags().is_encrypted());
            visit(
                entry.file_path().as_bytes(),
                Item { wayfinder: entry.wayfinder(), method, encrypted, crc: entry.crc32() },
            );
        }
        Ok(())
    }

    /// The entry's bytes, checked against its CRC.
    pub(super) fn read<'a>(&'a self, item: &Item, limit: u64, inflater: &'a mut Inflater) -> Result<&'a [u8], String> {
        if item.size() > limit {
            return Err(format!("it inflates to {} bytes, above the limit of {} MiB", item.size(), limit >> 20));
        }
        let data = self.zip.get_entry(item.wayfinder).map_err(|error| format!("damaged: {error}"))?.data();
        let bytes = match item.method {
            _ if item.encrypted => return Err("it is encrypted".to_owned()),
            CompressionMethod::STORE => data,
            CompressionMethod::DEFLATE => inflater.inflate(data, item.size() as usize)?,
            other => return Err(format!("it is compressed with {other}, which Java does not read")),
        };
        if libdeflater::crc32(bytes) == item.crc { Ok(bytes) } else { Err("damaged: its checksum is wrong".to_owned()) }
    }

    /// An entry that is itself an archive. A stored one is not copied.
    pub(super) fn nested(&self, item: &Item, limit: u64) -> Result<Slice, String> {
        if item.method == CompressionMethod::STORE && !item.encrypted {
            let entry = self.zip.get_entry(item.wayfinder).map_err(|error| format!("damaged: {error}"))?;
            let (outer, (start, end)) = (self.zip.get_ref(), entry.compressed_data_range());
            let range = outer.range.start + start as usize..outer.range.start + end as usize;
            return Ok(Slice { whole: Arc::clone(&outer.whole), range });
        }
        let mut inflater = Inflater::default();
        let size = self.read(item, limit, &mut inflater)?.len();
        inflater.output.truncate(size);
        Ok(Contents::Read(inflater.output).into())
    }
}
