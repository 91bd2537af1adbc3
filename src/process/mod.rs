//! Reading a real JVM from outside: its library, its memory and its own structures.
//!
//! From the bottom up: [`memory`] is one interface over a process or a core file; [`tables`] holds
//! the offsets that the VM exports; [`Jvm`] reads classes, objects, threads and locks with them.
//! Nothing here writes to, signals or stops the target.

mod anchor;
mod classes;
mod core_file;
mod error;
mod exports;
mod fields;
mod jvm;
mod library;
mod locks;
mod memory;
mod model;
mod monitors;
mod objects;
mod resolve;
mod running;
mod settings;
mod spaces;
mod survey;
mod tables;
mod target;
mod threads;
mod watch;

pub use error::ProcessError;
pub use jvm::Jvm;
pub use library::{Constant, LibraryError, MarkConstants, mark_constants};
pub use model::{Body, Holder, Inspected, Lock, Slot, SlotKind, Value};
pub use settings::{FlagValue, Settings};
pub use target::Target;
pub use watch::{Change, Event, Watch};
