//! The recognisers: one small file for each form that a header is pasted in.
//!
//! At each token they are asked in turn. One that knows what stands there adds to the
//! [`Findings`] and returns the position after it. To add a form, write such a file and list it
//! in [`scan`].

mod banner;
mod binary;
mod bytes;
mod debugger;
mod dump;
mod frame;
mod hex_dump;
mod jol_bytes;
mod jol_words;
mod oop_fields;
mod printed_hash;
mod row_blocks;
mod thread_dump;
mod words;

use super::findings::Findings;
use super::text::walk;

/// Runs every recogniser over the text of `found`.
pub(super) fn scan(found: &mut Findings) {
    let mut jol_words = jol_words::JolWords::default();
    let mut jol_bytes = jol_bytes::JolBytes::default();
    let mut oop_fields = oop_fields::OopFields::default();
    let mut debugger = debugger::Debugger::default();
    let mut hex_dump = hex_dump::HexDump::default();
    let mut bytes = bytes::Bytes::default();
    let mut words = words::Words::default();
    let tokens = walk(found.text, |at| {
        if at.is_number() {
            None.or_else(|| jol_words.read_value(at, found))
                .or_else(|| oop_fields.read_address(at))
                .or_else(|| debugger.read_line(at, found))
                .or_else(|| hex_dump.read_line(at, found))
                .or_else(|| bytes.read(at, found))
                .or_else(|| jol_bytes.read_value(at, found))
                .or_else(|| binary::read(at, found))
                .or_else(|| words.read(at, found))
        } else {
            None.or_else(|| jol_words.read_row(at, found))
                .or_else(|| jol_bytes.read_row(at, found))
                .or_else(|| frame::read(at, found))
                .or_else(|| banner::read(at, found))
                .or_else(|| oop_fields.read_mark(at, found))
                .or_else(|| debugger.read_command(at, found))
                .or_else(|| hex_dump.read_command(at, found))
                .or_else(|| thread_dump::read(at, found))
                .or_else(|| printed_hash::read(at, found))
        }
    });
    jol_bytes.finish(found);
    debugger.finish(found);
    hex_dump.finish(found);
    words.finish(tokens, found);
}
