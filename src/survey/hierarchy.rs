//! Lays out each class below its superclass, and each only once.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use crate::classes::{Catalog, Located};
use crate::layout::ClassLayout;
use crate::shape::{ClassKind, ClassShape};
use crate::vm::Vm;

/// A JVM loads superclasses by recursion, and overflows its stack well before this.
const MAX_DEPTH: u32 = 20_000;

#[derive(Clone)]
pub(super) struct Placed {
    pub(super) layout: Arc<ClassLayout>,
    /// Whether the class or a superclass has caveats.
    pub(super) has_caveats: bool,
    depth: u32,
}

/// A layout, or why there is none.
type Outcome = Result<Placed, Rc<str>>;

pub(super) struct Hierarchy<'a> {
    catalog: &'a Catalog<'a>,
    vm: &'a Vm,
    /// By the shape's address, which the catalog keeps alive. `None` while its superclasses are sought.
    done: HashMap<*const ClassShape, Option<Outcome>>,
}

impl<'a> Hierarchy<'a> {
    pub(super) fn new(catalog: &'a Catalog<'a>, vm: &'a Vm) -> Self {
        Self { catalog, vm, done: HashMap::with_capacity(catalog.subjects.len()) }
    }

    pub(super) fn place(&mut self, class: &Located) -> Outcome {
        let mut chain = Vec::new();
        let mut above = self.climb(class.clone(), &mut chain);
        for shape in chain.into_iter().rev() {
            let key = Arc::as_ptr(&shape);
            let outcome = above.and_then(|superclass| self.extend(superclass, shape));
            self.done.insert(key, Some(outcome.clone()));
            above = outcome.map(Some);
        }
        above?.ok_or_else(|| "it has no definition".into())
    }

    /// Collects the classes from `class` up to one that is done, and returns what that came to.
    fn climb(&mut self, mut class: Located, chain: &mut Vec<Arc<ClassShape>>) -> Result<Option<Placed>, Rc<str>> {
        loop {
            match self.done.get(&Arc::as_ptr(&class.shape)) {
                Some(Some(outcome)) => return outcome.clone().map(Some),
                Some(None) => return Err(describe_cycle(chain, &class.shape).into()),
                None => self.done.insert(Arc::as_ptr(&class.shape), None),
            };
            chain.push(Arc::clone(&class.shape));
            let Some(name) = &class.shape.superclass else { return Ok(None) };
            class = match self.catalog.find(name, class.input) {
                Ok(Some(found)) if found.shape.kind != ClassKind::Interface => found,
                Ok(Some(_)) => return Err(format!("the superclass {name} is an interface").into()),
                Ok(None) => {
                    return Err(format!(
                        "the superclass {name} was not found; {}",
                        self.catalog.advice_on_missing(name)
                    )
                    .into());
                }
                Err(problem) => return Err(format!("the superclass {name} cannot be read: {problem}").into()),
            };
        }
    }

    fn extend(&self, superclass: Option<Placed>, shape: Arc<ClassShape>) -> Outcome {
        let depth = superclass.as_ref().map_or(0, |superclass| superclass.depth + 1);
        if depth > MAX_DEPTH {
            return Err(format!("the hierarchy is deeper than the limit of {MAX_DEPTH} classes").into());
        }
        let has_caveats =
            !shape.caveats.is_empty() || superclass.as_ref().is_some_and(|superclass| superclass.has_caveats);
        let layout = ClassLayout::new(shape, superclass.map(|superclass| superclass.layout), self.vm);
        Ok(Placed { layout: Arc::new(layout), has_caveats, depth })
    }
}

fn describe_cycle(chain: &[Arc<ClassShape>], again: &Arc<ClassShape>) -> String {
    const SHOWN: usize = 6;
    let cycle: Vec<&str> =
        chain.iter().skip_while(|shape| !Arc::ptr_eq(shape, again)).map(|shape| shape.name.as_str()).collect();
    let elided = if cycle.len() > SHOWN { " extends ..." } else { "" };
    format!("inheritance cycle: {}{elided} extends {}", cycle[..cycle.len().min(SHOWN)].join(" extends "), again.name)
}
