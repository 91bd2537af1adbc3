//! From fields to a word.

use std::mem::take;

use super::format::{
    AGE, BIAS_PATTERN, BitField, CLASS_ID, FLAT_ARRAY, INFLATED, MARKED, NULL_FREE_ARRAY, THIN, UNLOCKED, VALUE_OBJECT,
};
use super::{Header, LockState, MarkFormat, MarkWord};
use crate::vm::ThinLocking;

/// Why a VM cannot hold a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum EncodeError {
    #[error("this VM has no {0} state")]
    NoSuchState(LockState),
    #[error("on this VM a word in the {state} state holds no {field}")]
    NotHeld { state: LockState, field: &'static str },
    #[error("on this VM a word in the {state} state needs a {field}")]
    Missing { state: LockState, field: &'static str },
    #[error("{field} {value} ({value:#x}) does not fit: the largest is {max} ({max:#x})")]
    TooLarge { field: &'static str, value: u64, max: u64 },
    #[error("hash 0 is how the word says that there is no hash")]
    ZeroHash,
    #[error("{field} {address:#x} is not a multiple of {alignment}, so its low bits would change other fields")]
    Misaligned { field: &'static str, address: u64, alignment: u64 },
    #[error("{field} {address:#x} is not an address that this VM can have")]
    BadAddress { field: &'static str, address: u64 },
    #[error("this VM has no value classes")]
    NoValueClasses,
    #[error("a value object is no array, and is never locked")]
    NoValueObject,
}

impl MarkFormat {
    /// Builds the word for `header`. An age, epoch or class id that is left out is 0.
    pub fn encode(&self, header: &Header) -> Result<MarkWord, EncodeError> {
        let state = header.state;
        if !self.values && (header.value_object || header.is_value_array()) {
            return Err(EncodeError::NoValueClasses);
        }
        if header.is_impossible_value() {
            return Err(EncodeError::NoValueObject);
        }
        // Each field that goes into the word is taken out of this copy; one left over is an error.
        let mut rest = *header;
        let word = match (state, self.thin_locking) {
            (LockState::Biasable | LockState::Biased, _) if !self.biased => Err(EncodeError::NoSuchState(state)),
            (LockState::Thin, ThinLocking::Never) => Err(EncodeError::NoSuchState(state)),
            (LockState::Biasable | LockState::Biased, _) => self.encode_bias(&mut rest),
            (LockState::Unlocked, _) => self.encode_contents(UNLOCKED, &mut rest),
            (LockState::Thin, ThinLocking::Lightweight) => self.encode_contents(THIN, &mut rest),
            (LockState::Thin, ThinLocking::Stack) => self.encode_pointer(THIN, &mut rest),
            (LockState::Inflated, _) if self.monitor_table => self.encode_contents(INFLATED, &mut rest),
            (LockState::Inflated, _) => self.encode_pointer(INFLATED, &mut rest),
            (LockState::Marked, _) if rest.pointer.is_none() => Ok(MARKED),
            (LockState::Marked, _) => self.encode_pointer(MARKED, &mut rest),
        }?;
        let left_over = [
            ("age", rest.age.is_some()),
            ("hash", rest.hash.is_some()),
            ("epoch", rest.epoch.is_some()),
            ("thread", rest.thread.is_some()),
            ("pointer", rest.pointer.is_some()),
            ("class id", rest.class_id.is_some()),
            ("flat array", rest.flat_array),
            ("null-free array", rest.null_free_array),
        ];
        match left_over.into_iter().find(|(_, given)| *given) {
            Some((field, _)) => Err(EncodeError::NotHeld { state, field }),
            None => Ok(MarkWord(word)),
        }
    }

    fn encode_contents(&self, tag: u64, rest: &mut Header) -> Result<u64, EncodeError> {
        if rest.hash == Some(0) {
            return Err(EncodeError::ZeroHash);
        }
        let class = if self.compact { place("class id", CLASS_ID, rest.class_id.take())? } else { 0 };
        let kind = VALUE_OBJECT.set(0, rest.value_object.into())
            | FLAT_ARRAY.set(0, take(&mut rest.flat_array).into())
            | NULL_FREE_ARRAY.set(0, take(&mut rest.null_free_array).into());
        Ok(tag | class | kind | place("age", AGE, rest.age.take())? | place("hash", self.hash, rest.hash.take())?)
    }

    fn encode_bias(&self, rest: &mut Header) -> Result<u64, EncodeError> {
        let thread = match rest.state {
            LockState::Biased => {
                self.address("thread", rest.state, rest.thread.take(), 1 << self.thread_field().shift)?
            }
            _ => 0,
        };
        Ok(BIAS_PATTERN
            | thread
            | place("age", AGE, rest.age.take())?
            | place("epoch", self.epoch_field(), rest.epoch.take())?)
    }

    fn encode_pointer(&self, tag: u64, rest: &mut Header) -> Result<u64, EncodeError> {
        Ok(tag | self.address("pointer", rest.state, rest.pointer.take(), self.bits.bytes().into())?)
    }

    fn address(
        &self,
        field: &'static str,
        state: LockState,
        address: Option<u64>,
        alignment: u64,
    ) -> Result<u64, EncodeError> {
        let address = address.ok_or(EncodeError::Missing { state, field })?;
        if !address.is_multiple_of(alignment) {
            return Err(EncodeError::Misaligned { field, address, alignment });
        }
        self.require_address(state, address).map_err(|_| EncodeError::BadAddress { field, address })
    }
}

fn place(field: &'static str, bits: BitField, value: Option<impl Into<u64>>) -> Result<u64, EncodeError> {
    match value.map_or(0, Into::into) {
        value if value > bits.max() => Err(EncodeError::TooLarge { field, value, max: bits.max() }),
        value => Ok(bits.set(0, value)),
    }
}
