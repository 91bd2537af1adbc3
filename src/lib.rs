//! What a Java object looks like in HotSpot's memory, worked out with no JVM running.
//!
//! - [`vm`] names a HotSpot configuration.
//! - [`shape`] reads classes, [`layout`] gives fields their offsets, and [`survey`] joins the two.
//! - [`mark`] decodes and encodes the mark word.
//! - [`lock`] is HotSpot's `synchronized` as a Rust lock.

pub mod layout;
pub mod lock;
pub mod mark;
pub mod shape;
pub mod survey;
pub mod vm;

#[doc(hidden)]
pub mod cli;

mod allocator;
mod check;
mod heap;
mod input;
mod live;
mod parallel;
mod paste;
mod process;
mod report;
mod sites;
#[cfg(test)]
mod testing;
