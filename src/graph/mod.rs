//! Questions about a graph of objects: reach, dominators, holders and waste.

mod walk;

pub(crate) use walk::{Reached, Via, Walk};
