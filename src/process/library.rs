//! The mark word constants that a JDK's `libjvm.so` exports, read from the file alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use byteorder::{ByteOrder, LittleEndian};
use foldhash::HashMap;
use goblin::elf::program_header::PT_LOAD;
use goblin::elf::{Elf, header};

use crate::input::{self, ReadError};

/// The C++ class of the mark word: `markOopDesc` up to JDK 13.
const MARK_CLASSES: [&str; 2] = ["markWord::", "markOopDesc::"];

/// HotSpot's tables have a few hundred constants.
const MAX_ENTRIES: u64 = 100_000;

/// Why a JDK's constants cannot be read from its files.
#[derive(Debug, thiserror::Error)]
pub enum LibraryError {
    #[error("{} has no libjvm.so; give the folder that holds bin/java", .0.display())]
    NotFound(PathBuf),
    #[error("cannot read HotSpot's constants from {}: {cause}", path.display())]
    Unsupported { path: PathBuf, cause: String },
    #[error(transparent)]
    Read(#[from] ReadError),
}

/// What the file says of one constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    Value(u64),
    /// This JDK has no constant of that name.
    NotExported,
    /// The VM fills it in when it starts, so the file cannot tell.
    SetAtStartup,
}

/// The mark word constants of one `libjvm.so`, by bare name: `hash_shift`, `age_bits`.
#[derive(Debug)]
pub struct MarkConstants {
    pub library: PathBuf,
    values: BTreeMap<String, u64>,
}

impl MarkConstants {
    pub fn get(&self, name: &str) -> Constant {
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
    let values = read_constants(&input::read(&library)?);
    match values {
        Ok(values) => Ok(MarkConstants { library, values }),
        Err(cause) => Err(LibraryError::Unsupported { path: library, cause }),
    }
}

/// The VM library under `home`: in `lib/server`, or on JDK 8 in `jre/lib/ARCH/server`.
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

fn read_constants(bytes: &[u8]) -> Result<BTreeMap<String, u64>, String> {
    let image = Image::parse(bytes)?;
    let word = image.word_size();
    // The VM states these offsets only once it runs, so they are the C layout of `{char*, value}`.
    let long_offset = if image.elf.header.e_machine == header::EM_386 { word } else { 8 };
    let tables = [("gHotSpotVMIntConstants", word, 4), ("gHotSpotVMLongConstants", long_offset, 8)];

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

/// A shared library as it would be if it were loaded at address 0.
pub(super) struct Image<'a> {
    bytes: &'a [u8],
    pub(super) elf: Elf<'a>,
    /// The pointers that relative relocations supply. REL and RELR keep theirs in place.
    relocated: HashMap<u64, u64>,
}

impl<'a> Image<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self, String> {
        let foreign = match bytes {
            [0x7f, b'E', b'L', b'F', _, header::ELFDATA2MSB, ..] => Some("a big-endian"),
            [b'M', b'Z', ..] => Some("a Windows (PE)"),
            [0xcf | 0xce, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] => Some("a macOS (Mach-O)"),
            _ => None,
        };
        if let Some(kind) = foreign {
            return Err(format!("it is {kind} library, and only little-endian ELF is read"));
        }
        let elf = Elf::parse(bytes).map_err(|error| format!("it is not a whole ELF library ({error})"))?;
        let relative = elf.dynrelas.iter().filter(|relocation| relocation.r_sym == 0);
        let relocated = relative.filter_map(|it| Some((it.r_offset, it.r_addend? as u64))).collect();
        Ok(Self { bytes, elf, relocated })
    }

    fn word_size(&self) -> u64 {
        if self.elf.is_64 { 8 } else { 4 }
    }

    fn symbol(&self, name: &str) -> Option<u64> {
        let mut symbols = self.elf.dynsyms.iter().filter(|symbol| symbol.st_value != 0);
        symbols.find(|symbol| self.elf.dynstrtab.get_at(symbol.st_name) == Some(name)).map(|symbol| symbol.st_value)
    }

    /// The file's bytes from `address` to the end of its segment.
    fn rest(&self, address: u64) -> Option<&'a [u8]> {
        self.elf.program_headers.iter().filter(|segment| segment.p_type == PT_LOAD).find_map(|segment| {
            let within = address.checked_sub(segment.p_vaddr).filter(|&within| within < segment.p_filesz)?;
            self.bytes.get(segment.file_range())?.get(usize::try_from(within).ok()?..)
        })
    }

    fn number(&self, address: u64, size: u64) -> Option<u64> {
        let bytes = self.rest(address)?.get(..size as usize)?;
        Some(LittleEndian::read_uint(bytes, bytes.len()))
    }

    pub(super) fn pointer(&self, address: u64) -> Option<u64> {
        let pointer = self.relocated.get(&address).copied().or_else(|| self.number(address, self.word_size()));
        pointer.filter(|&pointer| pointer != 0)
    }

    fn text(&self, address: u64) -> Option<&'a str> {
        std::ffi::CStr::from_bytes_until_nul(self.rest(address)?).ok()?.to_str().ok()
    }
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
        assert!(refusal("lib/server/libjvm.dylib", b"\xcf\xfa\xed\xfe").contains("Mach-O"));
        assert!(refusal("bin/server/jvm.dll", b"MZ").contains("Windows"));
        assert!(refusal("jre/lib/amd64/server/libjvm.so", b"\x7fELF\x02\x01").contains("not a whole ELF"));
        assert!(refusal("lib/modules", b"").contains("has no libjvm.so"));
    }

    #[test]
    fn a_zero_is_a_blank_only_in_a_table_that_is_filled_at_startup() {
        let constants = |lock_bits| MarkConstants {
            library: PathBuf::new(),
            values: [("lock_bits".to_owned(), lock_bits), ("lock_shift".to_owned(), 0)].into(),
        };
        assert_eq!(constants(2).get("lock_shift"), Constant::Value(0));
        assert_eq!(constants(0).get("lock_shift"), Constant::SetAtStartup);
        assert_eq!(constants(0).get("klass_shift"), Constant::NotExported);
    }
}
