//! Heap dumps: what their objects take, on the VM that wrote them and on others.
//!
//! An [`Inventory`] counts a [`Dump`] in one pass, works out its VM and lays its classes out. That
//! gives a [`Histogram`] for any number of VMs, and two inventories give their [`Growth`].
//! [`Duplicates`] and a [`HeapGraph`] read the dump again.
//!
//! ```
//! use oopscope::heap::{Dump, Inventory, Order};
//! use oopscope::vm::VmSpec;
//!
//! let mut dump = Dump::open("fixtures/heap/shop.hprof")?;
//! let inventory = Inventory::read(&mut dump, &VmSpec::default())?;
//! assert_eq!(inventory.vm().to_string(), "25");
//!
//! let mut classes = inventory.classes_on(&["25 -XX:+UseCompactObjectHeaders".parse()?])?;
//! classes.select(|name| name == "java.lang.Long", Order::Bytes, 1);
//! let longs = &classes.rows[0].amount;
//! assert_eq!((longs.instances, longs.bytes.total(), longs.projected[0].total()), (40, 960, 640));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address_set;
mod blanking;
mod census;
mod class_table;
mod duplicates;
mod evidence;
mod fillers;
mod graph;
mod growth;
mod histogram;
mod inventory;
mod mode;
mod referents;
mod shapes;
mod sizes;
mod spacing;
mod tally;
mod values;
mod version;

pub use crate::graph::{Contents, Dominator, Holder, Waste, WasteKind, Weight};
pub use crate::hprof::{Dump, DumpError, Flaw, Limit, Unsupported, is_dump};
pub use crate::objects::{BadName, Follow, NoObject, ObjectName};
pub use duplicates::{Duplicates, Group, Kind, Saving, Subtotal, Value};
pub use evidence::Shortfall;
pub use graph::{Apart, Footprint, HeapGraph, Held, Leftovers, Retained, RetainedClass, RetainedRows, Subject};
pub use growth::Growth;
pub use histogram::{Amount, Histogram, Order, Row};
pub use inventory::Inventory;
pub use sizes::Bytes;
pub(crate) use spacing::{Measured, Unrecorded};
