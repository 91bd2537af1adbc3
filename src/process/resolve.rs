//! From the name of an object to where it is now.

use std::rc::Rc;

use super::error::{ProcessError, Result, unless_torn};
use super::jvm::Jvm;
use super::model::{Class, Field, Form, Object};
use super::target::{Start, Step, Target};
use crate::address::Address;
use crate::mark::LockState;
use crate::shape::ValueKind;
use crate::suggest;

/// The most names that a message lists.
const MAX_LISTED: usize = 12;

/// A target whose class has been found, so that following it takes a few reads.
pub(super) struct Route {
    pub(super) target: Target,
    /// The class that declares the static field, or whose `Class` object is meant.
    class: Option<Rc<Class>>,
}

impl Jvm {
    pub(super) fn route(&self, target: &Target, loaded: &[(Address, String)]) -> Result<Route> {
        let Start::Class { name, which, field } = &target.start else {
            return Ok(Route { target: target.clone(), class: None });
        };
        let named = loaded.iter().filter(|(address, known)| known == name && which.is_none_or(|it| it == *address));
        let candidates: Vec<Address> = named.map(|(address, _)| *address).collect();
        let class = match candidates[..] {
            [] => return Err(not_loaded(name, *which, loaded)),
            [address] => self.steadily(|_| self.declaring_class(self.class(address)?, field.as_deref()))?,
            _ => return Err(self.ambiguity(name, &candidates)?),
        };
        Ok(Route { target: target.clone(), class: Some(class) })
    }

    /// As in Java, a class has the static fields of its superclasses and interfaces too.
    fn declaring_class(&self, class: Rc<Class>, field: Option<&str>) -> Result<Rc<Class>> {
        let Some(name) = field else { return Ok(class) };
        let superclasses = std::iter::successors(Some(Rc::clone(&class)), |class| class.superclass.clone());
        let declares = |class: &Rc<Class>| class.static_fields().any(|field| field.name == name);
        if let Some(class) = superclasses.into_iter().find(declares) {
            return Ok(class);
        }
        self.interfaces(&class)?.into_iter().rev().find(declares).ok_or_else(|| {
            ProcessError::NoObject(match class.instance_fields().any(|(_, field)| field.name == name) {
                true => format!("{name} is not static; reach an instance of {} through a static field", class.name),
                false => format!("{} has no static field '{name}'{}", class.name, offer(class.static_fields())),
            })
        })
    }

    fn ambiguity(&self, name: &str, candidates: &[Address]) -> Result<ProcessError> {
        let mut message = format!("{} loaders each have a class {name}; name one of them:", candidates.len());
        for &class in candidates.iter().take(MAX_LISTED) {
            let loader = unless_torn(self.steadily(|_| self.loader_name(class)))?;
            message += &format!("\n  {name}@{:#x}  ({})", class.0, loader.as_deref().unwrap_or("being unloaded"));
        }
        Ok(ProcessError::NoObject(message))
    }

    fn loader_name(&self, class: Address) -> Result<String> {
        let Some(loader) = self.object_in(&self.object(self.mirror(class)?)?, "classLoader")? else {
            return Ok("the boot loader".to_owned());
        };
        let name = self.object_in(&loader, "name")?.filter(|name| name.class.name == "java.lang.String");
        let name = name.map(|name| self.text(&name, 60)).transpose()?;
        Ok(name.map_or(loader.class.name.clone(), |name| format!("{} \"{name}\"", loader.class.name)))
    }

    /// Follows `route`. This must run inside [`Jvm::steadily`].
    pub(super) fn locate(&self, route: &Route) -> Result<Object> {
        let mut object = self.first_object(route)?;
        for (done, step) in route.target.steps.iter().enumerate() {
            let refuse = |cause: String| ProcessError::NoObject(format!("{} {cause}", route.target.prefix(done)));
            let class = &object.class;
            let (offset, kind) = match (step, class.form) {
                (Step::Field(name), _) => {
                    let fields = || class.instance_fields().map(|(_, field)| field);
                    let missing = || format!("is a {}, which has no field '{name}'{}", class.name, offer(fields()));
                    let field = fields().find(|field| field.name == *name).ok_or_else(|| refuse(missing()))?;
                    (field.offset, field.kind)
                }
                (&Step::Index(index), Form::Array { element, elements_offset }) => match self.array_length(&object)? {
                    length if index < length => (elements_offset + u64::from(index) * self.size_of(element), element),
                    length => return Err(refuse(format!("has length {length}, so it has no element {index}"))),
                },
                (Step::Index(_), _) => return Err(refuse(format!("is a {}, not an array", class.name))),
            };
            object = self.object_at_slot(object.address + offset, kind, || route.target.prefix(done + 1))?;
        }
        Ok(object)
    }

    fn first_object(&self, route: &Route) -> Result<Object> {
        let (class, name) = match (&route.target.start, &route.class) {
            (&Start::Address(address), _) => return self.object_by_address(address),
            (Start::Class { field, .. }, class) => (class.as_ref().ok_or(ProcessError::Unsettled)?, field),
        };
        let mirror = unless_torn(self.mirror(class.address).and_then(|it| self.object(it)))?;
        let mirror = match mirror {
            Some(it) if self.mirror_of(&it)?.is_some_and(|it| it.symbol == class.symbol) => it,
            _ => return Err(ProcessError::NoObject(format!("{} has been unloaded", class.name))),
        };
        let Some(field) = class.static_fields().find(|field| Some(&field.name) == name.as_ref()) else {
            return Ok(mirror);
        };
        match self.object_at_slot(mirror.address + field.offset, field.kind, || route.target.prefix(0)) {
            Err(ProcessError::NoObject(cause)) if !self.is_initialized(class)? => {
                Err(ProcessError::NoObject(format!("{cause}; {} is not initialized", class.name)))
            }
            found => found,
        }
    }

    fn object_at_slot(&self, slot: Address, kind: ValueKind, name: impl Fn() -> Target) -> Result<Object> {
        if let Some(primitive) = kind.keyword() {
            let advice = "name the object or the class (as com.acme.App.class) that has it";
            return Err(ProcessError::NoObject(format!("{} is of type {primitive}, not an object; {advice}", name())));
        }
        self.object(self.reference(slot)?.ok_or_else(|| ProcessError::NoObject(format!("{} is null", name())))?)
    }

    /// A collector leaves old copies behind, which look like objects until they are overwritten.
    fn object_by_address(&self, address: Address) -> Result<Object> {
        let reserved = &self.heap()?.reserved;
        if !reserved.contains(&address) {
            let (start, end) = (reserved.start, reserved.end);
            return Err(ProcessError::NoObject(format!("{address} is outside the heap, which is {start} to {end}")));
        }
        let is_current = self.is_allocated(address)?
            && unless_torn(self.header(address))?.is_some_and(|(_, header)| header.state != LockState::Marked);
        let object = if is_current { unless_torn(self.object(address))? } else { None };
        object.ok_or_else(|| {
            ProcessError::NoObject(format!("no object starts at {address}; a collection may have moved it since"))
        })
    }
}

fn offer<'a>(fields: impl Iterator<Item = &'a Field>) -> String {
    let names = fields.filter(|field| field.kind == ValueKind::Reference).map(|field| field.name.as_str());
    match names.collect::<Vec<_>>().as_slice() {
        [] => String::new(),
        names if names.len() <= MAX_LISTED => format!("; it has {}", names.join(", ")),
        names => format!("; it has {}, ...", names[..MAX_LISTED].join(", ")),
    }
}

fn not_loaded(name: &str, which: Option<Address>, loaded: &[(Address, String)]) -> ProcessError {
    if let Some(which) = which {
        return ProcessError::NoObject(format!("no class {name} is loaded at {:#x}; leave out the @", which.0));
    }
    ProcessError::NoObject(match suggest::nearest_class(name, loaded.iter().map(|(_, known)| known)) {
        Some(meant) => format!("no class {name} is loaded; did you mean {meant}?"),
        None => format!("no class {name} is loaded; give its full name, and note that a class loads on first use"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_the_class_that_was_meant() {
        let loaded = ["com.acme.Cache", "com.acme.Cache$Node"].map(|name| (Address(8), name.to_owned()));
        let message = |name| not_loaded(name, None, &loaded).to_string();
        assert!(message("Cache").ends_with("did you mean com.acme.Cache?"));
        assert!(message("com.acme.Cahce").ends_with("did you mean com.acme.Cache?"));
        assert!(message("com.acme.Cache.Node").ends_with("did you mean com.acme.Cache$Node?"));
        assert!(message("org.other.Thing").ends_with("loads on first use"));
    }
}
