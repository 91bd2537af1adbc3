//! A buffer that slides over a stream.

use std::io::{self, ErrorKind, Read};

use super::Stop;

/// Small enough to stay in the processor's cache between the read and the parse.
const SIZE: usize = 256 << 10;

/// The longest record that is held whole. Arrays are not: they pass through in parts.
const MAX_RECORD: usize = 16 << 20;

pub(super) struct Window<'a> {
    stream: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    offset: u64,
    /// An error that is due once the bytes read before it are used up.
    failure: Option<io::Error>,
    has_failed: bool,
}

impl<'a> Window<'a> {
    pub(super) fn new(stream: Box<dyn Read + 'a>) -> Self {
        Self { stream, buffer: vec![0; SIZE], start: 0, end: 0, offset: 0, failure: None, has_failed: false }
    }

    /// The place in the stream of the first byte in view.
    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    pub(super) fn consume(&mut self, count: usize) {
        self.start += count;
        self.offset += count as u64;
    }

    /// Brings at least one more byte into view. The buffer grows only when real data has filled
    /// it, never on the word of a length in the file.
    pub(super) fn extend(&mut self) -> Result<(), Stop> {
        self.buffer.copy_within(self.start..self.end, 0);
        let held = self.end - self.start;
        (self.start, self.end) = (0, held);
        if held >= MAX_RECORD {
            return Err(Stop::Damaged(format!("a record is longer than {} MiB", MAX_RECORD >> 20)));
        } else if held == self.buffer.len() {
            self.buffer.resize(2 * held, 0);
        }
        while self.end < self.buffer.len() && self.failure.is_none() {
            match self.stream.read(&mut self.buffer[self.end..]) {
                Ok(0) => break,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => (self.failure, self.has_failed) = (Some(error), true),
            }
        }
        if self.end > held {
            return Ok(());
        }
        Err(self.failure.take().map_or(Stop::Truncated, |error| match error.kind() {
            ErrorKind::UnexpectedEof => Stop::Truncated,
            _ => Stop::Damaged(error.to_string()),
        }))
    }

    /// Whether the stream has ended as it should, and not in the middle of a compressed block.
    pub(super) fn has_ended_cleanly(&self) -> bool {
        !self.has_failed
    }

    /// The next `count` bytes, which stay in view.
    pub(super) fn peek(&mut self, count: usize) -> Result<&[u8], Stop> {
        while self.end - self.start < count {
            self.extend()?;
        }
        Ok(&self.bytes()[..count])
    }

    pub(super) fn take(&mut self, count: usize) -> Result<&[u8], Stop> {
        self.peek(count)?;
        self.consume(count);
        Ok(&self.buffer[self.start - count..self.start])
    }

    pub(super) fn skip(&mut self, mut count: u64) -> Result<(), Stop> {
        while count > 0 {
            self.peek(1)?;
            let step = count.min(self.bytes().len() as u64);
            self.consume(step as usize);
            count -= step;
        }
        Ok(())
    }
}
