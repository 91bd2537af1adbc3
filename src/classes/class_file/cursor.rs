//! Big-endian reads that cannot leave the file.

use byteorder::{BigEndian, ByteOrder};

/// What is wrong with a class file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
#[non_exhaustive]
pub enum ClassFileError {
    #[error("not a class file: it does not start with CAFEBABE")]
    NotAClassFile,
    #[error("truncated class file: it ends at byte {end}, inside an item that starts at byte {at}")]
    Truncated { at: usize, end: usize },
    #[error("broken class file: unknown constant pool tag {tag} at byte {at}")]
    UnknownTag { tag: u8, at: usize },
    #[error("broken class file: constant #{index} is not {expected}")]
    BadConstant { index: u16, expected: &'static str },
    #[error("broken class file: {what} at byte {at}")]
    Malformed { what: &'static str, at: usize },
}

pub type Result<T> = std::result::Result<T, ClassFileError>;

/// A position in a class file. Offsets in errors count from the start of the file.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], at: usize) -> Self {
        Self { bytes, at }
    }

    pub fn position(&self) -> usize {
        self.at
    }

    /// The bytes not yet read.
    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken =
            self.rest().get(..length).ok_or(ClassFileError::Truncated { at: self.at, end: self.bytes.len() })?;
        self.at += length;
        Ok(taken)
    }

    /// Takes `length` bytes as a cursor of their own.
    #[inline]
    pub fn section(&mut self, length: usize) -> Result<Self> {
        let at = self.at;
        self.take(length)?;
        Ok(Self { bytes: &self.bytes[..self.at], at })
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16> {
        self.take(2).map(BigEndian::read_u16)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        self.take(4).map(BigEndian::read_u32)
    }
}
