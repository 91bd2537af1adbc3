//! What the source reader must know of a class in order to resolve names as javac does.

/// Who can see a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Private,
    Package,
    /// Public or protected: inherited by a subclass in any package.
    Open,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Storage {
    Instance,
    Static,
    /// A field whose value javac copies to where it is used.
    Constant,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Member {
    pub(super) name: String,
    pub(super) access: Access,
    pub(super) storage: Storage,
}

#[derive(Clone, Debug)]
pub(super) struct Outline {
    pub(super) is_interface: bool,
    pub(super) access: Access,
    /// The superclass, then the interfaces.
    pub(super) supertypes: Vec<String>,
    pub(super) fields: Vec<Member>,
    pub(super) methods: Vec<Member>,
}
