//! The objects of a heap, whatever holds them: a dump, a process or a core.
//!
//! [`Objects`] goes from one object to the next, which is how an [`ObjectName`] is followed and
//! how a running JVM is walked. `Scan` reads all of a heap in the order in which it is stored,
//! which is the only quick way through a dump.
//!
//! A *flat value* is an instance of a value class that lies inside another object. It is presented
//! as an [`Object`] too, so that paths lead through it, but it has no header and is never counted.

mod class;
mod id_map;
mod name;
mod route;
mod scan;
mod stack_chunk;
mod strength;
pub(crate) mod text;

use std::sync::Arc;

pub(crate) use class::{Class, Field, Flat, Form, Place};
pub(crate) use id_map::IdMap;
pub use name::{BadName, ObjectName};
pub(crate) use name::{Start, Step};
pub use route::NoObject;
pub(crate) use route::Route;
pub use scan::Limit;
pub(crate) use scan::{Kind, LOADER_FIELD, Receiver, Record, Role, RootCause, Scan, Values};
pub(crate) use stack_chunk::frames_size;
pub use strength::Follow;
pub(crate) use strength::Strength;

use crate::address::Address;

/// An object or a flat value. In a running JVM its address is good until the next collection.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    /// For a flat value, whatever lets its source find its fields.
    pub(crate) address: Address,
    pub(crate) class: Arc<Class>,
    pub(crate) is_flat: bool,
}

/// A heap in which any object can be looked at.
pub(crate) trait Objects {
    type Error: From<NoObject>;

    /// The class whose [`Class::id`] this is.
    fn class_by_id(&self, id: Address) -> Result<Arc<Class>, Self::Error>;

    /// The interfaces of a class, the nearest first. A dump does not record them.
    fn interfaces_of(&self, _class: &Class) -> Result<Vec<Arc<Class>>, Self::Error> {
        Ok(Vec::new())
    }

    /// The loader of a class, in words that help to tell it from another.
    fn describe_loader(&self, class: &Class) -> Result<String, Self::Error>;

    /// Whether the class's static initializer has run, or may have.
    fn may_be_initialized(&self, _class: &Class) -> Result<bool, Self::Error> {
        Ok(true)
    }

    /// The `Class` object of a class, which holds its static fields.
    fn class_object(&self, class: &Class) -> Result<Object, Self::Error>;

    /// The object at an address that a person gave, and that may be wrong or out of date.
    fn object_at(&self, address: Address) -> Result<Object, Self::Error>;

    /// What a field of a reference type holds; `None` is null. The holder of a static field is its
    /// class's [`Self::class_object`].
    fn field(&self, holder: &Object, field: Field) -> Result<Option<Object>, Self::Error>;

    /// The length of an array.
    fn length(&self, array: &Object) -> Result<u32, Self::Error>;

    /// What an array of a reference type holds at an index within its length; `None` is null.
    fn element(&self, array: &Object, index: u32) -> Result<Option<Object>, Self::Error>;
}
