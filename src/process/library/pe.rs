//! The libraries of Windows.

use goblin::pe::PE;
use goblin::pe::options::ParseOptions;

use super::Loaded;

pub(super) struct Image<'a> {
    bytes: &'a [u8],
    pe: PE<'a>,
}

impl<'a> Image<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self, String> {
        let mut exports_only =
            ParseOptions::default().with_parse_imports(false).with_parse_resources(false).with_parse_tls_data(false);
        exports_only.parse_attribute_certificates = false;
        let pe = PE::parse_with_opts(bytes, &exports_only);
        Ok(Self { bytes, pe: pe.map_err(|error| format!("it is not a whole Windows library ({error})"))? })
    }
}

impl Loaded for Image<'_> {
    fn word_size(&self) -> u64 {
        if self.pe.is_64 { 8 } else { 4 }
    }

    fn long_alignment(&self) -> u64 {
        8
    }

    fn symbol(&self, name: &str) -> Option<u64> {
        self.pe.exports.iter().find(|export| export.name == Some(name)).map(|export| export.rva as u64)
    }

    fn rest(&self, address: u64) -> Option<&[u8]> {
        self.pe.sections.iter().find_map(|section| {
            let stored =
                self.bytes.get(section.pointer_to_raw_data as usize..)?.get(..section.size_of_raw_data as usize)?;
            let within = usize::try_from(address.checked_sub(section.virtual_address.into())?).ok()?;
            stored.get(within..).filter(|rest| !rest.is_empty())
        })
    }

    /// The file holds each pointer as it would be at the library's preferred address.
    fn pointer(&self, address: u64) -> Option<u64> {
        self.number(address, self.word_size())?.checked_sub(self.pe.image_base).filter(|&pointer| pointer != 0)
    }
}
