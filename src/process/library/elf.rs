//! The libraries of Linux.

use foldhash::HashMap;
use goblin::elf::program_header::PT_LOAD;
use goblin::elf::{Elf, header};

use super::Loaded;

/// A shared library as it would be if it were loaded at address 0.
pub(in crate::process) struct Image<'a> {
    bytes: &'a [u8],
    pub(in crate::process) elf: Elf<'a>,
    /// The pointers that relative relocations supply. REL and RELR keep theirs in place.
    relocated: HashMap<u64, u64>,
}

impl<'a> Image<'a> {
    pub(in crate::process) fn parse(bytes: &'a [u8]) -> Result<Self, String> {
        let elf = Elf::parse(bytes).map_err(|error| format!("it is not a whole ELF library ({error})"))?;
        let relative = elf.dynrelas.iter().filter(|relocation| relocation.r_sym == 0);
        let relocated = relative.filter_map(|it| Some((it.r_offset, it.r_addend? as u64))).collect();
        Ok(Self { bytes, elf, relocated })
    }

    pub(in crate::process) fn pointer(&self, address: u64) -> Option<u64> {
        let pointer = self.relocated.get(&address).copied().or_else(|| self.number(address, self.word_size()));
        pointer.filter(|&pointer| pointer != 0)
    }
}

impl Loaded for Image<'_> {
    fn word_size(&self) -> u64 {
        if self.elf.is_64 { 8 } else { 4 }
    }

    fn long_alignment(&self) -> u64 {
        if self.elf.header.e_machine == header::EM_386 { 4 } else { 8 }
    }

    fn symbol(&self, name: &str) -> Option<u64> {
        let mut symbols = self.elf.dynsyms.iter().filter(|symbol| symbol.st_value != 0);
        symbols.find(|symbol| self.elf.dynstrtab.get_at(symbol.st_name) == Some(name)).map(|symbol| symbol.st_value)
    }

    fn rest(&self, address: u64) -> Option<&[u8]> {
        self.elf.program_headers.iter().filter(|segment| segment.p_type == PT_LOAD).find_map(|segment| {
            let within = address.checked_sub(segment.p_vaddr).filter(|&within| within < segment.p_filesz)?;
            self.bytes.get(segment.file_range())?.get(usize::try_from(within).ok()?..)
        })
    }

    fn pointer(&self, address: u64) -> Option<u64> {
        Image::pointer(self, address)
    }
}
