//! Reports on a real JVM and its objects.

mod json;
mod monitors;
mod object;
mod vm;
mod watch;
mod wording;

pub use json::write_json;
pub use monitors::write_monitors;
pub use object::write_object;
pub use vm::{write_flags, write_vm};
pub use watch::{WatchTable, write_change_json};
