//! The mark word constants that a JDK's `libjvm.so` or `jvm.dll` exports, read from the file alone.

mod elf;
mod pe;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use byteorder::{ByteOrder, LittleEndian};
use goblin::elf::header::ELFDATA2MSB;

use crate::input::{self, ReadError};

pub(super) use elf::Image;

/// The C++ class of the mark word: `markOopDesc` up to JDK 13.
const MARK_CLASSES: [&str; 2] = ["markWord::", "markOopDesc::"];

/// HotSpot's tables have a few hundred constants.
const MAX_ENTRIES: u64 = 100_000;

/// Why a JDK's constants cannot be read from its files.
#[derive(Debug, thiserror::Error)]
pub enum LibraryError {
    /// The folder has no VM library.
    #[error("{} has no libjvm.so, jvm.dll or libjvm.dylib; give the folder that holds bin/java", .0.display())]
    NotFound(PathBuf),
    /// The library is damaged, or not HotSpot's.
    #[error("cannot read HotSpot's constants from {}: {cause}", path.display())]
    Unsupported {
        /// The library.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The library cannot be opened.
    #[error(transparent)]
    Read(#[from] ReadError),
}

/// What the file says of one constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    /// Its value.
    Value(u64),
    /// This JDK exports no constant of that name.
    NotExported,
    /// The VM fills it in when it starts, so the file cannot tell.
    SetAtStartup,
    /// The library is of this kind, whose constants are not read.
    Unread(&'static str),
}

/// The mark word constants of one VM library, by bare name: `hash_shift`, `age_bits`.
#[derive(Debug)]
pub struct MarkConstants {
    /// The file.
    pub library: PathBuf,
    values: BTreeMap<String, u64>,
    unread_kind: Option<&'static str>,
}

impl MarkConstants {
    /// What the file says of the constant with this bare name.
    pub fn get(&self, name: &str) -> Constant {
        if let Some(kind) = self.unread_kind {
            return Constant::Unread(kind);
        }
        // No VM has zero lock bits. Where the file says so, as JDK 8's does, a zero is a blank.
        let has_blanks = self.values.get("lock_bits").is_none_or(|&bits| bits == 0);
        match self.values.get(name) {
            Some(0) if has_blanks => Constant::SetAtStartup,
            Some(&value) => Constant::Value(value),
            None if self.values.is_empty() => Constant::SetAtStartup,
            None => Constant::NotExported,
        }
    }
}

/// Reads the constants of the JDK or JRE at `home`, which may be of any release.
pub fn mark_constants(home: &Path) -> Result<MarkConstants, LibraryError> {
    let library = find_library(home)?;
    let bytes = input::read(&library)?;
    let unread_kind = unread_kind(&bytes);
    let values = match unread_kind {
        Some(_) => Ok(BTreeMap::new()),
        None if bytes.starts_with(b"MZ") => pe::Image::parse(&bytes).and_then(|image| read_constants(&image)),
        None => Image::parse(&bytes).and_then(|image| read_constants(&image)),
    };
    match values {
        Ok(values) => Ok(MarkConstants { library, values, unread_kind }),
        Err(cause) => Err(LibraryError::Unsupported { path: library, cause }),
    }
}

/// The VM library under `home`: in `lib/server` or `bin/server`, or on JDK 8 in `jre/lib/ARCH/server`.
pub(super) fn find_library(home: &Path) -> Result<PathBuf, LibraryError> {
    let mut folders: Vec<PathBuf> = ["lib", "jre/lib", "bin", "jre/bin"].map(|folder| home.join(folder)).into();
    let mut by_processor: Vec<PathBuf> =
        folders.iter().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path()).collect();
    by_processor.sort();
    folders.extend(by_processor);

    let variants = ["server", "client", "minimal", "zero"].into_iter();
    let places = variants.flat_map(|variant| folders.iter().map(move |folder| folder.join(variant)));
    places
        .flat_map(|place| ["libjvm.so", "libjvm.dylib", "jvm.dll"].map(|name| place.join(name)))
        .find(|path| path.is_file())
        .ok_or_else(|| LibraryError::NotFound(home.to_owned()))
}

/// A library as it would be if it were loaded at address 0.
trait Loaded {
    fn word_size(&self) -> u64;

    /// Where C puts a 64-bit member that follows a pointer.
    fn long_alignment(&self) -> u64;

    /// The address of an exported variable.
    fn symbol(&self, name: &str) -> Option<u64>;

    /// The file's bytes from `address` to the end of its segment.
    fn rest(&self, address: u64) -> Option<&[u8]>;

    /// The address that is stored at `address`, unless it is null.
    fn pointer(&self, address: u64) -> Option<u64>;

    fn number(&self, address: u64, size: u64) -> Option<u64> {
        let bytes = self.rest(address)?.get(..size as usize)?;
        Some(LittleEndian::read_uint(bytes, bytes.len()))
    }

    fn text(&self, address: u64) -> Option<&str> {
        std::ffi::CStr::from_bytes_until_nul(self.rest(address)?).ok()?.to_str().ok()
    }
}

/// The kinds of library whose constants are not read.
fn unread_kind(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x7f, b'E', b'L', b'F', _, ELFDATA2MSB, ..] => Some("a big-endian library"),
        // Its tables are filled in when it is loaded.
        [0xcf | 0xce, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] => Some("a macOS library"),
        _ => None,
    }
}

fn read_constants(image: &dyn Loaded) -> Result<BTreeMap<String, u64>, String> {
    let word = image.word_size();
    // The VM states these offsets only once it runs, so they are the C layout of `{char*, value}`.
    let tables = [("gHotSpotVMIntConstants", word, 4), ("gHotSpotVMLongConstants", image.long_alignment(), 8)];

    let mut values = BTreeMap::new();
    for (symbol, value_offset, value_size) in tables {
        let pointer = image.symbol(symbol).ok_or("it exports no table of constants, so it is not HotSpot")?;
        let Some(table) = image.pointer(pointer) else { continue };
        let stride = (value_offset + value_size).next_multiple_of(word);
        for entry in (0..MAX_ENTRIES).map(|index| table.wrapping_add(index * stride)) {
            let Some(name) = image.pointer(entry).and_then(|address| image.text(address)) else { break };
            if let Some(bare) = MARK_CLASSES.iter().find_map(|class| name.strip_prefix(class)) {
                let value = image.number(entry.wrapping_add(value_offset), value_size);
                values.insert(bare.to_owned(), value.ok_or("its table of constants is cut short")?);
            }
        }
    }
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(path: &str, contents: &[u8]) -> String {
        let home = tempfile::tempdir().unwrap();
        let library = home.path().join(path);
        std::fs::create_dir_all(library.parent().unwrap()).unwrap();
        std::fs::write(library, contents).unwrap();
        mark_constants(home.path()).unwrap_err().to_string()
    }

    #[test]
    fn names_the_libraries_that_it_cannot_read() {
        assert!(refusal("bin/server/jvm.dll", b"MZ").contains("not a whole Windows library"));
        assert!(refusal("jre/lib/amd64/server/libjvm.so", b"\x7fELF\x02\x01").contains("not a whole ELF"));
        assert!(refusal("lib/modules", b"").contains("has no libjvm.so"));
    }

    #[test]
    fn a_zero_is_a_blank_only_in_a_table_that_is_filled_at_startup() {
        let constants = |lock_bits| MarkConstants {
            library: PathBuf::new(),
            values: [("lock_bits".to_owned(), lock_bits), ("lock_shift".to_owned(), 0)].into(),
            unread_kind: None,
        };
        assert_eq!(constants(2).get("lock_shift"), Constant::Value(0));
        assert_eq!(constants(0).get("lock_shift"), Constant::SetAtStartup);
        assert_eq!(constants(0).get("klass_shift"), Constant::NotExported);
    }
}
