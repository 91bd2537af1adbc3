//! Reads and inflates a stream on another thread, ahead of its parser.

use std::io::{self, ErrorKind, Read};
use std::sync::{Mutex, mpsc};
use std::thread;

/// Large enough that the threads seldom wake each other, and small enough for the processor's cache.
const SIZE: usize = 1 << 20;
const WAITING: usize = 2;

/// The free bytes before a chunk's own, for a record that began in the chunk before.
pub(super) const HEADROOM: usize = 128 << 10;

pub(super) struct Chunk {
    pub(super) buffer: Vec<u8>,
    pub(super) end: usize,
    /// What came after these bytes.
    pub(super) failure: Option<io::Error>,
}

/// Takes a buffer that is used up, and gives the next chunk. After the last they are empty.
pub(super) type NextChunk<'a> = &'a mut dyn FnMut(Vec<u8>) -> Chunk;

pub(super) fn read_ahead<T>(stream: impl Read + Send, parse: impl FnOnce(NextChunk) -> T) -> T {
    let stream = Mutex::new(stream);
    let fill = |buffer| Chunk::read(&mut *stream.lock().unwrap_or_else(std::sync::PoisonError::into_inner), buffer);
    thread::scope(|scope| {
        let (send, filled) = mpsc::sync_channel(WAITING);
        let (give_back, spare) = mpsc::channel();
        let run = move || {
            let mut is_full = true;
            while is_full {
                let chunk = fill(spare.try_recv().unwrap_or_default());
                is_full = chunk.end == chunk.buffer.len();
                is_full &= send.send(chunk).is_ok();
            }
        };
        if thread::Builder::new().spawn_scoped(scope, run).is_err() {
            return parse(&mut { fill });
        }
        parse(&mut move |used| {
            _ = give_back.send(used);
            filled.recv().unwrap_or_else(|_| Chunk::read(&mut io::empty(), Vec::new()))
        })
    })
}

impl Chunk {
    fn read(stream: &mut impl Read, spare: Vec<u8>) -> Self {
        let buffer = if spare.len() == HEADROOM + SIZE { spare } else { vec![0; HEADROOM + SIZE] };
        let mut chunk = Self { buffer, end: HEADROOM, failure: None };
        while chunk.end < chunk.buffer.len() && chunk.failure.is_none() {
            match stream.read(&mut chunk.buffer[chunk.end..]) {
                Ok(0) => break,
                Ok(count) => chunk.end += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => chunk.failure = Some(error),
            }
        }
        chunk
    }
}
