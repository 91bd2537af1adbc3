//! Where bytecode synchronizes: `synchronized` methods and blocks, and calls to `wait` and `notify`.
//!
//! This is the only reader of method bodies.

mod code;
mod exits;
mod instruction;
mod model;
mod operands;
mod scan;
#[cfg(test)]
mod tests;

pub use model::{ClassSites, Exit, Kind, LockedKind, Place, Site, Totals};
pub use scan::survey;
