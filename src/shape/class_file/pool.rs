//! The constant pool (JVMS 4.4), indexed in one pass and read on demand.

use std::borrow::Cow;

use super::cursor::{ClassFileError, Cursor, Result};

pub const UTF8: u8 = 1;
pub const CLASS: u8 = 7;

/// The size of the constant with this tag, for all but `UTF8`.
#[inline]
pub const fn body_size(tag: u8) -> Option<usize> {
    match tag {
        7 | 8 | 16 | 19 | 20 => Some(2),
        15 => Some(3),
        3 | 4 | 9..=12 | 17 | 18 => Some(4),
        5 | 6 => Some(8),
        _ => None,
    }
}

pub struct ConstantPool<'a> {
    bytes: &'a [u8],
    /// Where each constant's tag is; 0 for the unusable slots.
    starts: Vec<u32>,
}

impl<'a> ConstantPool<'a> {
    /// Reads the pool that `cursor`, a cursor over all of `bytes`, is at.
    pub(super) fn read(bytes: &'a [u8], cursor: &mut Cursor<'a>) -> Result<Self> {
        let mut starts = vec![0; cursor.u16()?.into()];
        let mut index = 1;
        while index < starts.len() {
            let at = cursor.position();
            starts[index] = at as u32;
            let size = match cursor.u8()? {
                UTF8 => cursor.u16()?.into(),
                tag => {
                    let size = body_size(tag).ok_or(ClassFileError::UnknownTag { tag, at })?;
                    // A long or a double takes two slots.
                    index += usize::from(size == 8);
                    size
                }
            };
            cursor.take(size)?;
            index += 1;
        }
        Ok(Self { bytes, starts })
    }

    /// The tag of a constant, and a cursor at its body.
    #[inline]
    pub fn entry(&self, index: u16) -> Option<(u8, Cursor<'a>)> {
        let start = *self.starts.get(usize::from(index)).filter(|&&start| start != 0)? as usize;
        Some((self.bytes[start], Cursor::new(self.bytes, start + 1)))
    }

    /// The undecoded bytes of a string constant, for comparing with ASCII.
    #[inline]
    pub fn raw_text(&self, index: u16) -> Result<&'a [u8]> {
        match self.entry(index) {
            Some((UTF8, mut body)) => body.u16().and_then(|length| body.take(length.into())),
            _ => Err(ClassFileError::BadConstant { index, expected: "a string" }),
        }
    }

    pub fn text(&self, index: u16) -> Result<Cow<'a, str>> {
        let raw = self.raw_text(index)?;
        // The JVM allows lone surrogates, which no Rust string can hold.
        Ok(cesu8::from_java_cesu8(raw).unwrap_or_else(|_| String::from_utf8_lossy(raw)))
    }

    /// The binary name, with dots, of a class constant.
    pub fn class_name(&self, index: u16) -> Result<String> {
        match self.entry(index) {
            Some((CLASS, mut body)) => Ok(self.text(body.u16()?)?.replace('/', ".")),
            _ => Err(ClassFileError::BadConstant { index, expected: "a class" }),
        }
    }
}
