//! Addresses in another process.

use std::fmt;
use std::ops::Add;

/// An address in a JVM's memory, which is also an object's id in a heap dump.
/// Sums wrap, because a torn read can yield any number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address(pub u64);

impl Address {
    pub(crate) fn non_null(self) -> Option<Self> {
        (self.0 != 0).then_some(self)
    }

    /// The address of element `index` of an array that starts here.
    pub(crate) fn element(self, index: u64, size: u64) -> Self {
        self + index.wrapping_mul(size)
    }
}

impl Add<u64> for Address {
    type Output = Self;

    fn add(self, offset: u64) -> Self {
        Self(self.0.wrapping_add(offset))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#018x}", self.0)
    }
}
