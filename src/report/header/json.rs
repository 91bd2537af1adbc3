//! A header as JSON.

use serde::Serialize;

use crate::mark::{Header, LockState, MarkWord};
use crate::report::data::Hex;
use crate::vm::Bits;

/// The keys that every command gives for a header.
#[derive(Serialize)]
pub struct HeaderJson<'a> {
    pub mark: Hex,
    pub state: LockState,
    pub age: Option<u8>,
    pub hash: Option<Hex>,
    pub epoch: Option<u8>,
    pub thread: Option<Hex>,
    pub thread_name: Option<&'a str>,
    pub pointer: Option<Hex>,
    pub class_id: Option<u32>,
    pub value_object: Option<bool>,
    pub flat_array: Option<bool>,
    pub null_free_array: Option<bool>,
}

impl HeaderJson<'_> {
    pub fn new(word: MarkWord, header: &Header, bits: Bits) -> Self {
        Self {
            mark: Hex::word(word.0, bits),
            state: header.state,
            age: header.age,
            hash: header.hash.map(Hex::int),
            epoch: header.epoch,
            thread: header.thread.map(|address| Hex::word(address, bits)),
            thread_name: None,
            pointer: header.pointer.map(|address| Hex::word(address, bits)),
            class_id: header.class_id,
            value_object: header.own_bit(header.value_object),
            flat_array: header.own_bit(header.flat_array),
            null_free_array: header.own_bit(header.null_free_array),
        }
    }
}
