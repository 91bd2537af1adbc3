//! The class model: what a class declares, whichever kind of input it was read from.

mod archive;
mod boot_jar;
mod builtin;
mod by_name;
mod catalog;
pub(crate) mod class_file;
mod container;
mod entry;
mod error;
mod image;
mod jdk;
mod loader;
mod manifest;
mod model;
mod outline;
mod pattern;
mod platform;
mod query;
mod request;
mod source;
mod store;
#[cfg(test)]
mod tests;

pub(crate) use archive::Inflater;
pub(crate) use builtin::Builtin;
pub use catalog::Catalog;
pub(crate) use catalog::{Located, Subject};
pub(crate) use container::Container;
pub(crate) use entry::Entry;
pub use error::ShapeError;
pub use jdk::Jdk;
pub use loader::{LoadOptions, Loader};
pub use model::{ArrayShape, ClassKind, ClassShape, Contention, FieldShape, ValueKind};
pub(crate) use model::{EVENT_FIELDS, OBJECT, type_name_of_descriptor};
pub use pattern::ClassPattern;
pub use request::Request;
