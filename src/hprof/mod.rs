//! The HPROF format, read as a stream through one small buffer.

mod objects;
mod records;
mod visitor;
mod window;

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use flate2::read::MultiGzDecoder;

pub use visitor::{Array, ClassDump, Elements, Field, Id, Limit, Root, RootKind, Static, Visitor, number};
use window::Window;

use crate::input;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Why nothing can be said about a file.
#[derive(Debug, thiserror::Error)]
pub enum DumpError {
    #[error(transparent)]
    Read(#[from] input::ReadError),
    #[error("{name} is not an HPROF heap dump of HotSpot: {cause}; 'jcmd PID GC.heap_dump FILE' writes one")]
    NoDump { name: String, cause: String },
    #[error("{name} {flaw}; take the dump again, or copy it again as binary")]
    Unreadable { name: String, flaw: Flaw },
    #[error("{name} is a stream, and this report reads the dump more than once; give a file")]
    NotRewindable { name: String },
    #[error("{name} has more than {} {}, which is the limit", limit.most, limit.of)]
    TooLarge { name: String, limit: Limit },
}

/// Where and why reading stopped before the end of the dump.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    /// Bytes from the start of the dump, after inflation.
    pub offset: u64,
    /// What is wrong there; `None` if the data simply ends.
    pub damage: Option<String>,
}

/// As the predicate of a sentence about the dump.
impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.damage {
            None => write!(f, "is cut short after {} bytes", self.offset),
            Some(damage) => write!(f, "is damaged at byte {} ({damage})", self.offset),
        }
    }
}

/// Why the parser cannot go on.
#[derive(Debug)]
enum Stop {
    Truncated,
    Damaged(String),
    NoDump(String),
    TooLarge(Limit),
    Io(io::Error),
}

/// How a pass over a dump went.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    /// The size of an object id: 4 or 8.
    pub id_size: u32,
    pub flaw: Option<Flaw>,
    /// Whether more data follows the end of the dump.
    pub has_trailer: bool,
}

enum Source {
    /// Every pass reads this many bytes, so all agree on a dump that is still being written.
    File(File, u64),
    Stream(Option<Box<dyn Read>>),
}

/// A dump, plain or gzipped.
pub struct Dump {
    name: String,
    source: Source,
    progress: Box<dyn Fn(u64)>,
}

impl Dump {
    /// Opens `path`; `-` is standard input.
    pub fn open(path: &Path) -> Result<Self, DumpError> {
        let name = input::name_of(path);
        let open_file = || {
            let file = File::open(path)?;
            Ok(match file.metadata()? {
                metadata if metadata.is_file() => Source::File(file, metadata.len()),
                _ => Source::Stream(Some(Box::new(file))),
            })
        };
        let is_stdin = path == Path::new(input::STDIN);
        match if is_stdin { Ok(Source::Stream(Some(Box::new(io::stdin())))) } else { open_file() } {
            Ok(source) => Ok(Self { name, source, progress: Box::new(|_| {}) }),
            Err(cause) => Err(input::ReadError { name, cause }.into()),
        }
    }

    /// How messages name the dump.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The bytes that one pass takes from the file; `None` for a stream, which allows one pass.
    pub fn length(&self) -> Option<u64> {
        match &self.source {
            Source::File(_, length) => Some(*length),
            Source::Stream(_) => None,
        }
    }

    /// Has `progress` told of every run of bytes that is taken from the file.
    pub fn on_progress(&mut self, progress: impl Fn(u64) + 'static) {
        self.progress = Box::new(progress);
    }

    /// Shows `visitor` every record that can be read, in order.
    pub(super) fn scan(&mut self, visitor: &mut impl Visitor) -> Result<Pass, DumpError> {
        let name = self.name.clone();
        let unreadable = |cause| DumpError::Read(input::ReadError { name: name.clone(), cause });
        let raw: Box<dyn Read> = match &mut self.source {
            Source::File(file, length) => {
                file.rewind().map_err(unreadable)?;
                Box::new(file.take(*length))
            }
            Source::Stream(stream) => stream.take().ok_or_else(|| DumpError::NotRewindable { name: name.clone() })?,
        };
        let mut window = Window::new(inflated(Counted(raw, &self.progress)).map_err(unreadable)?);
        let mut pass = Pass::default();
        let damage = match records::read(&mut window, &mut pass, visitor) {
            Ok(()) => return Ok(pass),
            Err(Stop::Io(cause)) => return Err(unreadable(cause)),
            Err(Stop::NoDump(cause)) => return Err(DumpError::NoDump { name, cause }),
            Err(Stop::TooLarge(limit)) => return Err(DumpError::TooLarge { name, limit }),
            Err(Stop::Truncated) => None,
            Err(Stop::Damaged(damage)) => Some(damage),
        };
        let unread = if damage.is_none() { window.bytes().len() as u64 } else { 0 };
        let flaw = Flaw { offset: window.offset() + unread, damage };
        match pass.id_size {
            0 => Err(DumpError::Unreadable { name, flaw }),
            _ => Ok(Pass { flaw: Some(flaw), ..pass }),
        }
    }
}

/// HotSpot gzips each block of a dump by itself, so the file has many members.
fn inflated<'a>(mut raw: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut magic = Vec::new();
    raw.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut magic)?;
    let is_gzip = magic == GZIP_MAGIC;
    let whole = io::Cursor::new(magic).chain(raw);
    Ok(if is_gzip { Box::new(MultiGzDecoder::new(whole)) } else { Box::new(whole) })
}

struct Counted<'a, R>(R, &'a dyn Fn(u64));

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1(count as u64))
    }
}
