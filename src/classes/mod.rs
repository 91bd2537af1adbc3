//! The readers of classes: source, class files, archives, JDK images and the built-in shapes.
//! Each gives the one class model of [`crate::shape`], where the public ones are exported.

mod advice;
mod archive;
mod boot_jar;
mod builtin;
mod by_name;
mod catalog;
pub(crate) mod class_file;
mod container;
mod definitions;
mod entry;
mod error;
mod generics;
mod image;
mod intake;
mod jdk;
mod loader;
mod manifest;
mod outline;
mod platform;
mod query;
mod request;
mod search_path;
mod source;
mod store;
mod tables;
#[cfg(test)]
mod tests;

pub(crate) use archive::Inflater;
pub(crate) use builtin::Builtin;
pub use catalog::Catalog;
pub(crate) use catalog::{Located, Subject};
pub use class_file::ClassFileError;
pub(crate) use container::Container;
pub(crate) use entry::Entry;
pub use error::{Cause, Limit, Place, ShapeError};
pub(crate) use generics::{GenericType, Generics};
pub use jdk::Jdk;
pub use loader::{LoadOptions, Loader};
pub use request::Request;
pub(crate) use source::SNIPPET;
