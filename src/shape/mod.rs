//! The class model: what a class declares, whichever kind of input it was read from.

mod jdk;
mod model;

pub use jdk::{Jdk, JdkError};
pub(crate) use model::type_name_of_descriptor;
pub use model::{ArrayShape, ClassKind, ClassShape, Contention, FieldShape, ValueKind};
