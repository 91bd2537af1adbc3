//! Questions about the objects of a heap: reach, dominators, holders and waste. Nothing here knows a
//! dump or a process.
//!
//! A [`Walk`] reads only what one object reaches. Every other question is put to a [`Graph`] of the
//! whole heap.
#![cfg_attr(not(feature = "heap"), allow(dead_code, unused_imports))]

mod build;
mod dominators;
mod holders;
mod index;
mod links;
mod lookup;
mod model;
mod numbering;
mod paths;
mod pending;
mod reach;
mod retained;
mod slots;
mod sums;
mod walk;
mod waste;
mod weight;

pub(crate) use build::BuildError;
pub use holders::Holder;
pub(crate) use holders::Holders;
pub(crate) use model::{Graph, Node, Sizes};
pub(crate) use reach::{Reach, Standing, Standings};
pub use retained::{Contents, Dominator};
pub(crate) use retained::{FirstLevel, Groups, NO_GROUP, Retention};
pub(crate) use walk::Walk;
pub(crate) use waste::{Change, Layouts, Measurements};
pub use waste::{Waste, WasteKind};
pub use weight::Weight;
