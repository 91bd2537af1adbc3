//! Heap dumps: what their objects take, on the VM that wrote them and on others.
//!
//! A [`Census`] counts a [`Dump`] in one pass, without knowing any size. An [`Inventory`] then works
//! out the VM and lays the classes out, which gives a [`Histogram`] for any number of VMs.
//! [`Duplicates`] and [`Reach`] read the dump again.

mod census;
mod class_table;
mod duplicates;
mod histogram;
mod index;
mod inventory;
mod mode;
mod reach;
mod shapes;
mod sizes;
mod spacing;
mod tally;
mod version;

pub use crate::hprof::{Dump, DumpError};
pub use census::Census;
pub use duplicates::{Duplicates, Group, Kind, Value};
pub use histogram::{Amount, Histogram, Order, Row};
pub use inventory::{Inventory, Shortfall};
pub use reach::Reach;
pub use sizes::Bytes;
