//! What is read from a JVM.

use std::rc::Rc;

use crate::address::Address;
use crate::mark::{Header, MarkWord};
use crate::shape::ValueKind;

/// A loaded class.
#[derive(Debug)]
pub(super) struct Class {
    /// Its `Klass`.
    pub(super) address: Address,
    /// The `Symbol` of its name, which tells it from a later class at the same address.
    pub(super) symbol: Address,
    /// The binary name; `int[]` for an array.
    pub(super) name: String,
    pub(super) form: Form,
    /// Its own fields, the static ones included.
    pub(super) fields: Vec<Field>,
    pub(super) superclass: Option<Rc<Class>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    Instance { size: u64 },
    Array { element: ValueKind, elements_offset: u64 },
}

#[derive(Debug)]
pub(super) struct Field {
    pub(super) name: String,
    pub(super) type_name: String,
    pub(super) kind: ValueKind,
    /// In an instance; for a static field, in the class's `Class` object.
    pub(super) offset: u64,
    pub(super) is_static: bool,
    pub(super) injected: bool,
}

impl Class {
    pub(super) fn ancestry(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |class| class.superclass.as_deref())
    }

    /// The fields of an instance with the classes that declare them, the subclass's first.
    pub(super) fn instance_fields(&self) -> impl Iterator<Item = (&Self, &Field)> {
        let fields = self.ancestry().flat_map(|class| class.fields.iter().map(move |field| (class, field)));
        fields.filter(|(_, field)| !field.is_static)
    }

    pub(super) fn static_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| field.is_static)
    }
}

/// Unlinks the chain in a loop, because a deep hierarchy would overflow the stack.
impl Drop for Class {
    fn drop(&mut self) {
        let mut next = self.superclass.take();
        while let Some(mut class) = next.and_then(Rc::into_inner) {
            next = class.superclass.take();
        }
    }
}

/// An object, whose address is good until the next collection.
#[derive(Clone, Debug)]
pub(super) struct Object {
    pub(super) address: Address,
    pub(super) class: Rc<Class>,
}

/// One object, with its lock.
#[derive(Clone, Debug)]
pub struct Inspected {
    pub address: u64,
    pub class: String,
    /// For a `Class` object, the class that it stands for.
    pub mirror_of: Option<String>,
    pub lock: Lock,
    /// Left out where only the lock was asked for.
    pub body: Option<Body>,
}

/// An object's bytes, as the VM has laid them out.
#[derive(Clone, Debug)]
pub struct Body {
    /// `None` for a virtual thread's stack chunk, which has frames after its fields.
    pub size: Option<u64>,
    pub array: Option<ArrayExtent>,
    /// In order, covering every byte.
    pub slots: Vec<Slot>,
}

#[derive(Clone, Copy, Debug)]
pub struct ArrayExtent {
    pub length: u32,
    pub elements_offset: u64,
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub offset: u64,
    pub size: u64,
    pub kind: SlotKind,
}

#[derive(Clone, Debug)]
pub enum SlotKind {
    Mark,
    ClassWord(u64),
    ArrayLength(u32),
    Field {
        owner: String,
        name: String,
        type_name: String,
        is_static: bool,
        injected: bool,
        value: Value,
    },
    Element {
        index: u32,
        value: Value,
    },
    /// This many elements that were not read.
    MoreElements(u32),
    Gap,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Boolean(bool),
    Integer(i64),
    Char(u16),
    Float(f32),
    Double(f64),
    Null,
    Reference {
        address: u64,
        /// As `int[5]` for an array. `None` if no valid object is there.
        class: Option<String>,
        /// The start of a string.
        text: Option<String>,
    },
}

/// An object's header, and what lies behind it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lock {
    pub word: MarkWord,
    pub header: Header,
    /// The header that the lock record or the monitor keeps, where the word points to one.
    pub displaced: Option<Header>,
    pub bias: Option<Bias>,
    pub holder: Holder,
    pub monitor: Option<u64>,
    pub queues: Queues,
}

impl Lock {
    /// The word's fields, with the hash and age from wherever they are kept.
    pub fn recovered(&self) -> Header {
        let kept = self.displaced.unwrap_or(self.header);
        Header { hash: kept.hash, age: kept.age, ..self.header }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bias {
    /// `None` if the thread has ended.
    pub thread: Option<String>,
    /// Whether a bulk rebias or revocation of the class has ended it.
    pub expired: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holder {
    Nobody,
    Thread {
        name: String,
        /// The `JavaThread` that it runs on.
        address: u64,
    },
    /// It is held by the thread with this Java id, which is on no platform thread now.
    Unmounted(u64),
    /// It is held, by a thread that could not be found.
    Unknown,
    /// Nothing outside the biased thread's frames says whether it is held.
    PerhapsBiasOwner,
}

impl Holder {
    /// A thread with no name that we can read goes by its id, as in a thread dump.
    pub fn name(&self) -> Option<String> {
        match self {
            Self::Thread { name, .. } => Some(name.clone()),
            Self::Unmounted(id) => Some(format!("#{id}")),
            Self::Nobody | Self::Unknown | Self::PerhapsBiasOwner => None,
        }
    }

    pub fn is_held(&self) -> Option<bool> {
        (*self != Self::PerhapsBiasOwner).then_some(*self != Self::Nobody)
    }
}

/// The threads at a monitor, sorted by name: the VM does not export their order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Queues {
    pub blocked: Vec<String>,
    pub waiting: Vec<String>,
    /// Unmounted virtual threads, which the monitor counts and does not name.
    pub unnamed_blocked: u64,
    pub unnamed_waiting: u64,
}

impl Queues {
    pub fn blocked_count(&self) -> u64 {
        self.blocked.len() as u64 + self.unnamed_blocked
    }

    pub fn waiting_count(&self) -> u64 {
        self.waiting.len() as u64 + self.unnamed_waiting
    }
}
