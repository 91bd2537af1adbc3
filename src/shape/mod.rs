//! The class model: what a class declares, whichever kind of input it was read from.

mod archive;
mod builtin;
pub(crate) mod class_file;
mod container;
mod error;
mod image;
mod jdk;
mod manifest;
mod model;
mod outline;
pub(crate) mod parallel;
mod pattern;
mod platform;

pub(crate) use archive::Inflater;
pub(crate) use builtin::Builtin;
pub(crate) use container::{Container, Entry};
pub use error::ShapeError;
pub use jdk::Jdk;
pub use model::{ArrayShape, ClassKind, ClassShape, Contention, FieldShape, ValueKind};
pub(crate) use model::{OBJECT, type_name_of_descriptor};
pub use pattern::ClassPattern;
