//! The mark word: the only module that knows which bit means what. Pure.
//!
//! ```
//! use oopscope::mark::{LockState, MarkFormat, MarkWord};
//!
//! let format = MarkFormat::of(&"8".parse()?);
//! let header = format.decode(MarkWord(0x0000_7fda_1900_0805))?;
//! assert_eq!(header.state, LockState::Biased);
//! assert_eq!(header.thread, Some(0x7fda_1900_0800));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod constants;
mod decode;
mod encode;
mod format;
mod header;
mod jol;
mod parts;
mod word;

pub use decode::ImpossibleWord;
pub use encode::EncodeError;
pub use format::MarkFormat;
pub use header::{Header, LockState};
pub(crate) use parts::{Part, Segment};
pub use word::MarkWord;

#[cfg(test)]
pub(crate) mod tests;
