//! Results as tables, JSON and other formats. Nothing here computes a result.
//!
//! Terminal reports always write colour; the stream that they are given strips it where it is
//! not wanted. Text from an input goes through [`text::printable`] first.

pub mod check;
pub mod data;
pub mod figures;
pub mod footprint;
pub mod graph;
pub mod header;
pub mod heap;
pub mod layout;
pub mod live;
pub mod palette;
pub mod process;
pub mod sites;
pub mod table;
pub mod text;
