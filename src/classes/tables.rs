//! The classes that the JOL tables of a text describe.

use std::sync::Arc;

use super::platform::Platform;
use crate::paste::{self, Tables};
use crate::shape::OBJECT;

/// The JDK's own classes tell the order and the packages of a table's superclasses.
pub(super) fn read(text: &str, platform: &Platform) -> Tables {
    paste::tables(text, |name| platform.shape(name).ok().flatten().map(Arc::unwrap_or_clone))
}

/// A class's name without its package and its enclosing classes. A snippet and its table often differ in those.
pub(super) fn bare_name(name: &str) -> &str {
    if name == OBJECT { name } else { name.rsplit(['.', '$']).next().unwrap_or(name) }
}
