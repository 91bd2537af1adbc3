//! Reading a real JVM from outside: its library, its memory and its own structures.

mod library;

pub use library::{Constant, LibraryError, MarkConstants, mark_constants};
