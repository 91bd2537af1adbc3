//! Java source, read as javac would compile it for one release.
//!
//! Each file is parsed by itself into a [`Unit`]. Names are then resolved across all units and the
//! class path, which settles superclasses and the fields that javac adds.

mod annotations;
mod constants;
mod declarations;
mod hidden;
mod members;
mod names;
mod shapes;
mod syntax;
mod text;
mod types;
mod unit;
mod walk;

use std::path::Path;

use crate::input::Encoding;

use super::ShapeError;
use super::container::SourceFile;
use crate::input;

pub(super) use shapes::shapes_of;
pub(super) use types::{Compiled, Types};
pub(super) use unit::Unit;

/// The name of source that has no file.
pub(super) const SNIPPET: &str = "Snippet";

/// Far above any source file that a person or a generator writes.
const MAX_SOURCE_SIZE: usize = 32 << 20;

pub(super) fn parse(file: &SourceFile, encoding: Encoding) -> Result<Unit, ShapeError> {
    match file {
        SourceFile::At(path) => parse_bytes(path, &input::read(path)?, encoding),
        SourceFile::Loaded { path, bytes } => parse_bytes(path, bytes, encoding),
    }
}

fn parse_bytes(path: &Path, bytes: &[u8], encoding: Encoding) -> Result<Unit, ShapeError> {
    let name = input::name_of(path);
    if bytes.len() > MAX_SOURCE_SIZE {
        return Err(ShapeError::new(
            name,
            format_args!(
                "not a class file or an archive, and above the limit of {} MiB for source",
                MAX_SOURCE_SIZE >> 20
            ),
        ));
    }
    let decoded = input::text(bytes, encoding);
    if decoded.chars().take(1024).any(|c| c == '\0') {
        return Err(ShapeError::new(
            name,
            "not a class file, an archive or text; for UTF-16 with no byte-order mark, give --encoding UTF-16LE",
        ));
    }
    let text = text::as_javac_reads(&decoded);
    let stem = path.file_stem().and_then(|stem| stem.to_str()).filter(|&stem| stem != input::STDIN);
    let walked = syntax::parse(&text).and_then(|tree| walk::unit(&tree, &text, stem.unwrap_or(SNIPPET)));
    walked.map_err(|fault| fault.explain(&name, &text))
}
