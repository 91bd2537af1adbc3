//! A Linux core file, as the kernel or `gcore` writes it.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use byteorder::{LittleEndian, ReadBytesExt};
use goblin::elf::program_header::{PT_DYNAMIC, PT_GNU_RELRO, PT_LOAD};
use goblin::elf::{Elf, ProgramHeader, SectionHeader, header, note};

use super::error::{ProcessError, Result};
use super::exports::{ELF64, require_x86_64};
use super::library::{Image, find_library};
use super::memory::{Mapping, Memory, PAGE, WORD};
use crate::address::Address;
use crate::input::{self, Contents};

/// In place of a count of segments that does not fit the header; section 0 then holds it.
const MANY_SEGMENTS: u16 = 0xffff;

pub(super) struct Core {
    contents: Contents,
    /// Where each run of memory starts, and its bytes in the file; by address.
    segments: Vec<(Address, Range<usize>)>,
    mappings: Vec<Mapping>,
    /// Supplies the pages of `libjvm.so` that the core leaves out. Opened only if there are any.
    library: OnceCell<Contents>,
}

impl Core {
    pub(super) fn open(path: &Path, java_home: Option<&Path>) -> Result<(Self, Vec<Mapping>)> {
        let core = Self::parse(input::read(path)?, &input::name_of(path))?;
        if let (Some(home), Some(start)) = (java_home, core.library_start()) {
            let library = if home.is_file() { home.to_owned() } else { find_library(home)? };
            _ = core.library.set(core.open_library(&library, start)?);
        }
        let mappings = core.mappings.clone();
        Ok((core, mappings))
    }

    fn parse(contents: Contents, name: &str) -> Result<Self> {
        let not_core = |cause: &str| ProcessError::NotCore { name: name.to_owned(), cause: cause.to_owned() };
        let malformed = |error: goblin::error::Error| not_core(&error.to_string());
        let require = |start: u64, length: u64| match (contents.len() as u64, start.saturating_add(length)) {
            (actual, needed) if needed > actual => Err(ProcessError::Truncated { name: name.into(), actual, needed }),
            _ => Ok(()),
        };
        if !contents.starts_with(header::ELFMAG) {
            return Err(not_core(describe_other(&contents)));
        }
        require(0, header::Header::size(ELF64) as u64)?;
        let header = Elf::parse_header(&contents).map_err(malformed)?;
        if header.e_type != header::ET_CORE {
            return Err(not_core("it is a program or a library; `gcore PID` writes a core"));
        }
        require_x86_64(&header)?;

        let mut count = usize::from(header.e_phnum);
        if header.e_phnum == MANY_SEGMENTS {
            require(header.e_shoff, SectionHeader::size(ELF64) as u64)?;
            let first = SectionHeader::parse(&contents, header.e_shoff as usize, 1, ELF64).map_err(malformed)?;
            count = first.first().map_or(0, |section| section.sh_info as usize);
        }
        require(header.e_phoff, count as u64 * ProgramHeader::size(ELF64) as u64)?;
        let mut elf = Elf::lazy_parse(header).map_err(malformed)?;
        elf.program_headers =
            ProgramHeader::parse(&contents, header.e_phoff as usize, count, ELF64).map_err(malformed)?;
        let stored = elf.program_headers.iter().filter(|segment| segment.p_filesz > 0);
        require(stored.clone().map(|it| it.p_offset.saturating_add(it.p_filesz)).max().unwrap_or(0), 0)?;

        let mut segments: Vec<_> =
            stored.filter(|it| it.p_type == PT_LOAD).map(|it| (Address(it.p_vaddr), it.file_range())).collect();
        segments.sort_unstable_by_key(|(address, _)| *address);
        let mut notes = elf.iter_note_headers(&contents).into_iter().flatten().map_while(Result::ok);
        let mappings = notes.find(|note| note.n_type == note::NT_FILE).and_then(|note| mapped_files(note.desc));
        let mappings = mappings.ok_or_else(|| not_core("it has no readable list of mapped files (NT_FILE)"))?;
        Ok(Self { contents, segments, mappings, library: OnceCell::new() })
    }

    /// What the core itself holds from `address` on.
    fn stored(&self, address: Address) -> Option<&[u8]> {
        let (start, bytes) = &self.segments[self.segments.partition_point(|it| it.0 <= address).checked_sub(1)?];
        let rest = self.contents[bytes.clone()].get(usize::try_from(address.0 - start.0).ok()?..);
        rest.filter(|rest| !rest.is_empty())
    }

    fn library_start(&self) -> Option<&Mapping> {
        self.mappings.iter().find(|mapping| mapping.starts_libjvm())
    }

    /// What `libjvm.so` holds from `address` on, which the core leaves out.
    fn left_out(&self, address: Address) -> Result<&[u8]> {
        let mapping = self.mappings.iter().find(|mapping| mapping.range.contains(&address));
        let mapping = mapping.ok_or(ProcessError::Unreadable(address))?;
        let start = self.library_start().filter(|start| start.path == mapping.path);
        let start = start.ok_or_else(|| ProcessError::LeftOut(mapping.path.clone()))?;
        let library = match self.library.get() {
            Some(library) => library,
            None => {
                let library = self.open_library(&PathBuf::from(&start.path), start)?;
                self.library.get_or_init(|| library)
            }
        };
        let offset = usize::try_from(mapping.file_offset.saturating_add(address.0 - mapping.range.start.0));
        let rest = offset.ok().and_then(|offset| library.get(offset..)).filter(|rest| !rest.is_empty());
        let rest = rest.ok_or(ProcessError::Unreadable(address))?;
        Ok(&rest[..(rest.len() as u64).min(mapping.range.end.0 - address.0) as usize])
    }

    fn open_library(&self, path: &Path, start: &Mapping) -> Result<Contents> {
        if !path.is_file() {
            return Err(ProcessError::LibraryMissing(format!("there is none at {}", path.display())));
        }
        let library = input::read(path)?;
        if self.was_loaded(&library, start.range.start) {
            return Ok(library);
        }
        Err(ProcessError::WrongLibrary { given: path.display().to_string(), loaded: start.path.clone() })
    }

    /// Many builds have no build id. But a core has the pages that the loader relocated, and
    /// their thousands of pointers into the code differ between any two builds.
    fn was_loaded(&self, library: &[u8], base: Address) -> bool {
        let Ok(image) = Image::parse(library) else { return false };
        let same_start =
            self.stored(base).is_none_or(|page| page.iter().zip(library).take(PAGE as usize).all(|(a, b)| a == b));
        let agrees = |offset: u64| {
            let found = self.stored(base + offset).and_then(|mut bytes| bytes.read_u64::<LittleEndian>().ok())?;
            image.pointer(offset).map(|value| found == value || Address(found) == base + value)
        };
        // The loader fills these with the addresses of other libraries' functions.
        let imports: foldhash::HashSet<u64> = image.elf.pltrelocs.iter().map(|slot| slot.r_offset).collect();
        let frozen = image.elf.program_headers.iter().filter(|it| matches!(it.p_type, PT_GNU_RELRO | PT_DYNAMIC));
        let offsets = frozen.flat_map(|it| {
            (0..it.p_filesz.min(library.len() as u64) / WORD).map(|n| it.p_vaddr.wrapping_add(n * WORD))
        });
        let mut verdicts = offsets.filter(|offset| !imports.contains(offset)).filter_map(agrees).peekable();
        same_start && verdicts.peek().is_some() && verdicts.all(|agrees| agrees)
    }
}

/// Files that people take for a core.
fn describe_other(bytes: &[u8]) -> &'static str {
    match bytes {
        [] => "it is empty; check `ulimit -c`",
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x04, 0x22, 0x4d, 0x18, ..] | [0xfd, b'7', b'z', ..] => {
            "it is compressed; unpack it, as `coredumpctl dump -o FILE` does"
        }
        _ if bytes.starts_with(b"JAVA PROFILE") => "it is a heap dump, which `oopscope heap` reads",
        _ if bytes.starts_with(b"ProblemType:") => "it is an Apport report; `apport-unpack` takes the core out",
        [b'M', b'D', b'M', b'P', ..] => "it is a Windows minidump, and only Linux cores are read",
        [0xcf, 0xfa, 0xed, 0xfe, ..] => "it is from macOS, and only Linux cores are read",
        _ => "it is not an ELF file; `gcore PID` writes a core",
    }
}

/// The `NT_FILE` note: a count, a page size, three words for each mapping, then their paths.
fn mapped_files(mut note: &[u8]) -> Option<Vec<Mapping>> {
    let word = |bytes: &mut &[u8]| bytes.read_u64::<LittleEndian>().ok();
    let (count, page_size) = (word(&mut note)?, word(&mut note)?);
    let (mut ranges, paths) = note.split_at_checked(usize::try_from(count.checked_mul(3 * WORD)?).ok()?)?;
    let mappings = paths.split(|&byte| byte == 0).take(count as usize).map(|path| {
        let range = Address(word(&mut ranges)?)..Address(word(&mut ranges)?);
        Some(Mapping::new(range, word(&mut ranges)?.checked_mul(page_size)?, &String::from_utf8_lossy(path)))
    });
    mappings.collect()
}

impl Memory for Core {
    fn read(&self, mut address: Address, mut into: &mut [u8]) -> Result<()> {
        while !into.is_empty() {
            let source = self.stored(address).map_or_else(|| self.left_out(address), Ok)?;
            let (head, tail) = into.split_at_mut(into.len().min(source.len()));
            head.copy_from_slice(&source[..head.len()]);
            (address, into) = (address + head.len() as u64, tail);
        }
        Ok(())
    }

    fn is_live(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests;
