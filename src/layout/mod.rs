//! From a shape and a VM to offsets and a size. Pure.
//!
//! ```
//! use oopscope::layout::ClassLayout;
//! use oopscope::shape::{ClassShape, FieldShape};
//!
//! let fields = vec![FieldShape::new("id", "long"), FieldShape::new("paid", "boolean")];
//! let order = ClassShape::new("Order", None, fields);
//! let layout = ClassLayout::new(order.into(), None, &"17".parse()?);
//!
//! let offsets: Vec<_> = layout.fields().iter().map(|field| (field.shape.name.as_str(), field.offset)).collect();
//! assert_eq!(offsets, [("paid", 12), ("id", 16)]);
//! assert_eq!(layout.size(), 24);
//! # Ok::<(), oopscope::vm::VmError>(())
//! ```

mod added;
mod array;
mod best_fit;
mod class;
mod grouped;
mod placement;
mod regions;
mod statics;

pub use array::ArrayLayout;
pub use class::{ClassLayout, PlacedField};
pub use regions::{Content, Footprint, Gap, Region};
pub(crate) use statics::mirror_footprint;

#[cfg(test)]
mod tests;
