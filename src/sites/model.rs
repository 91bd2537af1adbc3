//! What is found in a class.

use serde::Serialize;

#[derive(Debug)]
pub struct ClassSites {
    /// The binary name.
    pub name: String,
    /// The class file, as messages name it.
    pub file: String,
    /// Those that have a site, in class-file order.
    pub methods: Vec<MethodSites>,
}

#[derive(Debug)]
pub struct MethodSites {
    pub name: String,
    pub descriptor: String,
    /// The types of the parameters, as Java writes them.
    pub parameters: Vec<String>,
    /// In bytecode order, after the method's own.
    pub sites: Vec<Site>,
}

#[derive(Debug)]
pub struct Site {
    pub kind: Kind,
    pub place: Place,
    /// `None` where the bytecode does not make it plain.
    pub locked: Option<Locked>,
    /// A block's `monitorexit` instructions, in bytecode order.
    pub exits: Vec<Exit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Method,
    Block,
    Wait,
    Notify,
    NotifyAll,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Place {
    /// `None` in a class that was compiled without line numbers.
    pub line: Option<u16>,
    /// In the method's bytecode; `None` for the method itself.
    pub offset: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Exit {
    #[serde(flatten)]
    pub place: Place,
    /// Whether it unlocks on the way out of an exception.
    pub exception: bool,
}

/// The expression that gives the object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Locked {
    pub kind: LockedKind,
    /// As in source: `this.lock`, `com.acme.Cache.class`.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LockedKind {
    This,
    Class,
    Field,
    StaticField,
    /// A parameter or a local variable.
    Variable,
    Element,
    Call,
    New,
    String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    pub methods: u64,
    pub blocks: u64,
    pub waits: u64,
    /// Of `notify` and `notifyAll`.
    pub notifies: u64,
}

impl ClassSites {
    pub fn sites(&self) -> impl Iterator<Item = (&MethodSites, &Site)> + Clone {
        self.methods.iter().flat_map(|method| method.sites.iter().map(move |site| (method, site)))
    }
}

impl Totals {
    pub fn of(classes: &[ClassSites]) -> Self {
        let mut totals = Self::default();
        for (_, site) in classes.iter().flat_map(ClassSites::sites) {
            *match site.kind {
                Kind::Method => &mut totals.methods,
                Kind::Block => &mut totals.blocks,
                Kind::Wait => &mut totals.waits,
                Kind::Notify | Kind::NotifyAll => &mut totals.notifies,
            } += 1;
        }
        totals
    }
}
