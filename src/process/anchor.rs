//! A path from a static field to an address, so that its object can be followed when it moves.

use foldhash::HashSet;

use super::error::{Result, unless_torn};
use super::jvm::Jvm;
use super::model::{Form, Object};
use super::resolve::Route;
use super::target::{Start, Step, Target};
use crate::address::Address;
use crate::shape::ValueKind;

/// The references that a search reads before it gives up: a few seconds' worth.
const MAX_REFERENCES: usize = 2_000_000;

/// How the search came to an object.
enum Origin {
    Root(Start),
    /// From the object with this index.
    From(usize, Step),
}

/// A breadth-first search, so that the path is a shortest one.
struct Search<'a> {
    jvm: &'a Jvm,
    found: Vec<(Address, Origin)>,
    seen: HashSet<Address>,
    references: usize,
}

impl Jvm {
    /// A route from a class to the object that `by_address` leads to now.
    pub(super) fn anchored(&self, by_address: &Route, loaded: &[(Address, String)]) -> Result<Option<Route>> {
        let place = |route: &Route| self.steadily(|_| self.locate(route)).map(|it| (it.address, it.class.address));
        let goal = place(by_address)?;
        let Some(path) = self.path_to(goal.0, loaded)? else { return Ok(None) };
        let route = self.route(&path, loaded)?;
        // A collection during the search can make the path wrong.
        let arrives = place(&route).is_ok_and(|found| found == goal);
        Ok(arrives.then_some(route))
    }

    fn path_to(&self, goal: Address, loaded: &[(Address, String)]) -> Result<Option<Target>> {
        let mut search = Search { jvm: self, found: Vec::new(), seen: HashSet::default(), references: 0 };
        for (class, _) in loaded {
            unless_torn(search.add_roots(*class))?;
        }
        let mut next = 0;
        while !search.seen.contains(&goal) && next < search.found.len() && search.references < MAX_REFERENCES {
            unless_torn(self.object(search.found[next].0).and_then(|object| search.add_children(next, &object)))?;
            next += 1;
        }
        let Some(mut index) = search.found.iter().position(|(address, _)| *address == goal) else { return Ok(None) };
        let mut steps = Vec::new();
        loop {
            match &search.found[index].1 {
                Origin::From(parent, step) => {
                    steps.push(step.clone());
                    index = *parent;
                }
                Origin::Root(start) => {
                    steps.reverse();
                    return Ok(Some(Target { start: without_needless_address(start.clone(), loaded), steps }));
                }
            }
        }
    }
}

fn without_needless_address(mut start: Start, loaded: &[(Address, String)]) -> Start {
    if let Start::Class { name, which, .. } = &mut start {
        which.take_if(|_| loaded.iter().filter(|(_, known)| known == name).count() == 1);
    }
    start
}

impl Search<'_> {
    fn add(&mut self, object: Option<Address>, origin: impl FnOnce() -> Origin) {
        self.references += 1;
        if let Some(object) = object.filter(|&object| self.seen.insert(object)) {
            self.found.push((object, origin()));
        }
    }

    fn add_roots(&mut self, address: Address) -> Result<()> {
        let (class, mirror) = (self.jvm.class(address)?, self.jvm.mirror(address)?);
        let root = |field| Origin::Root(Start::Class { name: class.name.clone(), which: Some(address), field });
        self.add(Some(mirror), || root(None));
        for field in class.static_fields().filter(|field| field.kind == ValueKind::Reference) {
            self.add(self.jvm.reference(mirror + field.offset)?, || root(Some(field.name.clone())));
        }
        Ok(())
    }

    fn add_children(&mut self, index: usize, object: &Object) -> Result<()> {
        match object.class.form {
            Form::Instance { .. } => {
                // A path cannot name a field that a subclass hides, and the collector rewrites `discovered`.
                let mut names = HashSet::from_iter(["discovered"]);
                for (_, field) in object.class.instance_fields() {
                    if names.insert(&field.name) && field.kind == ValueKind::Reference {
                        let child = self.jvm.reference(object.address + field.offset)?;
                        self.add(child, || Origin::From(index, Step::Field(field.name.clone())));
                    }
                }
            }
            Form::Array { element: element @ ValueKind::Reference, elements_offset } => {
                let left = MAX_REFERENCES.saturating_sub(self.references);
                for place in (0..self.jvm.array_length(object)?).take(left) {
                    let slot = (object.address + elements_offset).element(place.into(), self.jvm.size_of(element));
                    self.add(self.jvm.reference(slot)?, || Origin::From(index, Step::Index(place)));
                }
            }
            Form::Array { .. } => {}
        }
        Ok(())
    }
}
