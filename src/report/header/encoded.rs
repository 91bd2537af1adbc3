//! What `encode` prints.

use std::io::{self, Write};

use serde::Serialize;

use super::diagram::{memory_bytes, write_diagram};
use super::jol::{write_jol_banner, write_jol_rows, write_rows};
use super::json::HeaderJson;
use super::wording::painted_state;
use crate::mark::{Header, MarkFormat, MarkWord};
use crate::report::data::{self, Hex};
use crate::report::palette::{self, paint};
use crate::report::text::paragraph;
use crate::vm::Vm;

/// A word that was built for a VM, with the fields that it decodes to.
pub struct Encoded {
    pub vm: Vm,
    pub word: MarkWord,
    pub header: Header,
}

impl Encoded {
    pub fn write_table(&self, out: &mut dyn Write, width: usize) -> io::Result<()> {
        let Self { vm, word, header } = self;
        paragraph(out, width, &paint("VM: ", palette::TITLE), &vm.describe_locking())?;
        writeln!(out, "\n{}  {}", paint(Hex::word(word.0, vm.bits), palette::TITLE), painted_state(header.state))?;
        write_diagram(out, width, *word, header, &MarkFormat::of(vm), None)?;
        writeln!(out)?;
        // JOL's annotation would repeat the fields, and pass 80 columns.
        write_rows(out, *word, vm, "")
    }

    pub fn write_jol(&self, out: &mut dyn Write) -> io::Result<()> {
        write_jol_banner(out, &self.vm)?;
        write_jol_rows(out, "java.lang.Object", self.word, &self.header, &self.vm)
    }

    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Report<'a> {
            vm: &'a Vm,
            headers: [WordJson<'a>; 1],
        }
        #[derive(Serialize)]
        struct WordJson<'a> {
            #[serde(flatten)]
            header: HeaderJson<'a>,
            readings: &'a [()],
            bytes: String,
        }

        let header = HeaderJson::new(self.word, &self.header, self.vm.bits);
        let word = WordJson { header, readings: &[], bytes: memory_bytes(self.word, self.vm.bits) };
        data::json(out, &Report { vm: &self.vm, headers: [word] })
    }
}
