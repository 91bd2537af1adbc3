//! The classes of the inputs by name, where a name may be defined more than once.
//!
//! Two inputs may define one name, as two versions of a jar do. So may one input, if it is a post that
//! changes its class as it goes; each change starts a new *revision* of that input. A class sees its own
//! input first, as that stood at its own revision.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;

use super::catalog::Located;
use crate::shape::ClassShape;

/// An input and a revision of it. They are ordered as they are read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    pub(super) input: usize,
    pub(super) revision: usize,
}

type Definition = (Position, Arc<ClassShape>);

pub(super) struct Definitions {
    /// The first definition of each name, and any later ones in order.
    by_name: HashMap<String, (Definition, Vec<Definition>)>,
    inputs: usize,
}

impl Definitions {
    pub(super) fn new(inputs: usize) -> Self {
        Self { by_name: HashMap::default(), inputs }
    }

    pub(super) fn reserve(&mut self, more: usize) {
        self.by_name.reserve(more);
    }

    /// Adds a class after all earlier ones. If its name is taken at that position, that class is the error.
    pub(super) fn add(&mut self, position: Position, shape: Arc<ClassShape>) -> Result<Located, Arc<ClassShape>> {
        let definition = (position, shape);
        let located = self.located(&definition);
        match self.by_name.entry(definition.1.name.clone()) {
            Entry::Vacant(free) => _ = free.insert((definition, Vec::new())),
            Entry::Occupied(taken) => {
                let (first, later) = taken.into_mut();
                match later.last().unwrap_or(first) {
                    (last, earlier) if *last == position => return Err(Arc::clone(earlier)),
                    _ => later.push(definition),
                }
            }
        }
        Ok(located)
    }

    /// `near` is the [`Located::input`] of the class that needs this one.
    pub(super) fn find(&self, name: &str, near: Option<usize>) -> Option<Located> {
        let (first, later) = self.by_name.get(name)?;
        let in_own_input = near.and_then(|near| {
            let near = Position { input: near % self.inputs, revision: near / self.inputs };
            let (so_far, ahead) = later.split_at(later.partition_point(|(position, _)| *position <= near));
            let nearest = [so_far.last(), Some(first), ahead.first()];
            nearest.into_iter().flatten().find(|(position, _)| position.input == near.input)
        });
        Some(self.located(in_own_input.unwrap_or(first)))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    /// The number is the same in each catalog, so that a comparison can match their classes.
    fn located(&self, (position, shape): &Definition) -> Located {
        Located { shape: Arc::clone(shape), input: Some(position.input + position.revision * self.inputs) }
    }
}
