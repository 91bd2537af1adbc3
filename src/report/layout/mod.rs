//! Reports on layouts, for `layout` and `compare`.

mod byte_map;
pub mod comparison;
pub mod detail;
pub mod jol;
pub mod json;
mod parts;
pub mod ranking;
pub mod svg;
mod words;
