//! Files and standard input, as bytes or as text.

mod encoding;
mod mapped;

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Deref;
use std::path::Path;

pub use encoding::Encoding;

/// The path that stands for standard input.
pub const STDIN: &str = "-";

/// The most that is read from a pipe or a device, which cannot be mapped.
const MAX_STREAM: u64 = 2 << 30;

/// Files below this size are cheaper to read than to map.
const MAP_FROM: u64 = 256 << 10;

#[derive(Debug, thiserror::Error)]
#[error("cannot read {name}: {cause}")]
pub struct ReadError {
    pub name: String,
    pub cause: io::Error,
}

/// The whole contents of a file.
pub enum Contents {
    Mapped(memmap2::Mmap),
    Read(Vec<u8>),
}

impl Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Read(bytes) => bytes,
        }
    }
}

/// How messages name an input.
pub fn name_of(path: &Path) -> String {
    if path == Path::new(STDIN) { "standard input".to_owned() } else { path.display().to_string() }
}

/// Maps or reads `path`; `-` is standard input.
pub fn read(path: &Path) -> Result<Contents, ReadError> {
    let contents = if path == Path::new(STDIN) { read_stream(io::stdin().lock(), 0) } else { read_file(path) };
    contents.map_err(|cause| ReadError { name: name_of(path), cause })
}

fn read_file(path: &Path) -> io::Result<Contents> {
    let file = std::fs::File::open(path)?;
    match file.metadata()? {
        metadata if metadata.is_file() && metadata.len() >= MAP_FROM => mapped::map(&file).map(Contents::Mapped),
        metadata => read_stream(file, metadata.len().min(MAP_FROM) as usize),
    }
}

fn read_stream(stream: impl Read, expected: usize) -> io::Result<Contents> {
    let mut bytes = Vec::with_capacity(expected);
    if stream.take(MAX_STREAM + 1).read_to_end(&mut bytes)? as u64 > MAX_STREAM {
        return Err(io::Error::other(format!("a stream may be at most {} GiB; give a file", MAX_STREAM >> 30)));
    }
    Ok(Contents::Read(bytes))
}

/// Decodes `bytes` as `encoding`, unless a byte-order mark names another.
/// Bytes that are not valid in it become U+FFFD.
pub fn text(bytes: &[u8], encoding: Encoding) -> Cow<'_, str> {
    encoding.0.decode(bytes).0
}

/// A whole number as people type it: decimal, or hex after `0x`.
pub fn number(text: &str) -> Option<u64> {
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => text.parse().ok(),
    }
}
