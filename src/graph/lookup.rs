//! The graph as a heap in which an object can be looked up by name.

use std::sync::Arc;

use super::model::{Graph, MISSING, Node};
use crate::address::Address;
use crate::objects::{Class, Field, LOADER_FIELD, NoObject, Object, ObjectName, Objects, Role, Route};

impl Graph {
    pub(crate) fn find(&self, name: &ObjectName) -> Result<Node, NoObject> {
        let loaded: Vec<_> = self.classes().map(|class| (class.id, class.name().to_owned())).collect();
        self.node_at(Route::find(self, name, &loaded)?.follow(self)?.address)
    }

    /// Every class that has a `Class` object.
    pub(super) fn classes(&self) -> impl Iterator<Item = &Arc<Class>> {
        self.kinds.iter().filter_map(|kind| if let Role::ClassObject(class) = &kind.role { Some(class) } else { None })
    }

    /// The class that a node stands for, if it is a `Class` object.
    pub(super) fn mirrored(&self, node: Node) -> Option<&Arc<Class>> {
        if let Role::ClassObject(class) = &self.kind(node).role { Some(class) } else { None }
    }

    fn node_at(&self, address: Address) -> Result<Node, NoObject> {
        self.node(address).ok_or(NoObject::NothingAt { address })
    }

    fn object(&self, node: Node) -> Object {
        let kind = self.kind(node);
        let is_flat = matches!(kind.role, Role::FlatValue);
        Object { address: self.address(node), class: Arc::clone(&kind.class), is_flat }
    }

    fn held(&self, holder: &Object, target: Option<&Node>) -> Result<Option<Object>, NoObject> {
        match target {
            None | Some(&MISSING) => Err(NoObject::NotRecorded { holder: holder.address }),
            Some(&target) => Ok((target < MISSING).then(|| self.object(target))),
        }
    }
}

impl Objects for Graph {
    type Error = NoObject;

    fn class_by_id(&self, id: Address) -> Result<Arc<Class>, NoObject> {
        self.mirrored(self.node_at(id)?).cloned().ok_or(NoObject::NothingAt { address: id })
    }

    fn describe_loader(&self, class: &Class) -> Result<String, NoObject> {
        let field = class.static_fields().find(|field| field.shape.name == LOADER_FIELD);
        let loader = field.and_then(|field| self.field(&self.class_object(class).ok()?, field).transpose());
        Ok(match loader {
            None => "the boot loader".to_owned(),
            Some(Ok(loader)) => format!("{} at {:#x}", loader.class.name(), loader.address.0),
            Some(Err(_)) => "a loader that is not recorded".to_owned(),
        })
    }

    fn class_object(&self, class: &Class) -> Result<Object, NoObject> {
        self.object_at(class.id)
    }

    fn object_at(&self, address: Address) -> Result<Object, NoObject> {
        Ok(self.object(self.node_at(address)?))
    }

    fn field(&self, holder: &Object, field: Field) -> Result<Option<Object>, NoObject> {
        let (plan, targets) = self.slots(self.node_at(holder.address)?);
        let slot =
            plan.fields.iter().position(|slot| std::ptr::eq(self.declared(slot.field).field().place, field.place));
        self.held(holder, slot.map(|slot| &targets[slot]))
    }

    fn length(&self, array: &Object) -> Result<u32, NoObject> {
        Ok(Graph::length(self, self.node_at(array.address)?))
    }

    fn element(&self, array: &Object, index: u32) -> Result<Option<Object>, NoObject> {
        self.held(array, self.slots(self.node_at(array.address)?).1.get(index as usize))
    }
}
