//! Where bytecode synchronizes: `synchronized` methods and blocks, and calls to `wait`, `notify` and `Lock.lock`.
//!
//! This is the only reader of method bodies.

mod code;
mod exits;
mod groovy;
mod instruction;
mod model;
mod operands;
mod scan;
#[cfg(test)]
mod tests;
mod types;

pub use model::{ClassSites, Exit, Kind, LockedKind, Place, Site, Totals};
pub use scan::scan;
