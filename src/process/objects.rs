//! Objects in the heap: their class, their size and their fields.
//!
//! All of this must run inside [`Jvm::steadily`], since a collection moves objects.

use std::sync::Arc;

use super::error::{ProcessError, Result, unless_torn};
use super::jvm::Jvm;
use super::memory::{Memory, WORD};
use crate::address::Address;
use crate::mark::{Header, LockState, MarkWord};
use crate::objects::text::Coder;
use crate::objects::{Class, Field, Form, NoObject, Object, Objects, Place};
use crate::shape::{STRING, ValueKind};

const LENGTH_SIZE: u64 = 4;
const MAX_LOADER_NAME: u64 = 60;

impl Jvm {
    pub(super) fn object(&self, address: Address) -> Result<Object> {
        let (heap, vm) = (self.heap()?, &self.settings.vm);
        if !heap.reserved.contains(&address) || !address.0.is_multiple_of(vm.alignment.into()) {
            return Err(ProcessError::Invalid("object", address));
        }
        let class = match vm.class_word_size() {
            0 => heap.classes.expand(self.header(address)?.1.class_id.unwrap_or(0).into()),
            4 => heap.classes.expand(self.get(address, "oopDesc::_compressed_klass")? as u32 as u64),
            _ => self.follow(address, "oopDesc::_metadata._klass")?,
        };
        Ok(Object { address, class: self.class(class)?, is_flat: false })
    }

    /// The mark word at `address`, in an object, a lock record or a monitor.
    pub(super) fn header(&self, address: Address) -> Result<(MarkWord, Header)> {
        let word = MarkWord(self.memory.number(address, WORD)?);
        Ok((word, self.format.decode(word).map_err(|_| ProcessError::Invalid("mark word", address))?))
    }

    pub(super) fn size_of(&self, kind: ValueKind) -> u64 {
        kind.size(self.settings.vm.reference_size()).into()
    }

    pub(super) fn element_slot(&self, array: &Object, index: u32) -> Result<Address> {
        let (element, first) = elements_of(array)?;
        let size = first.flat.as_ref().map_or(self.size_of(element), |flat| flat.size);
        Ok((array.address + first.offset).element(index.into(), size))
    }

    /// The object or the flat value in a field or an element.
    pub(super) fn held_at(&self, slot: Address, place: &Place) -> Result<Option<Object>> {
        match &place.flat {
            Some(flat) => self.flat_value(slot, flat),
            None => self.reference(slot)?.map(|address| self.object(address)).transpose(),
        }
    }

    /// The object in a field that the JDK declares; `None` also if this release has no such field.
    pub(super) fn object_in(&self, object: &Object, name: &str) -> Result<Option<Object>> {
        let field = jdk_field(&object.class, name).filter(Field::holds_object);
        Ok(field.map(|field| self.field(object, field)).transpose()?.flatten())
    }

    /// The object at the end of a chain of such fields.
    pub(super) fn object_along(&self, object: &Object, names: &[&str]) -> Result<Option<Object>> {
        let step = |holder: Option<Object>, name: &&str| holder.map_or(Ok(None), |it| self.object_in(&it, name));
        names.iter().try_fold(Some(object.clone()), step)
    }

    /// The object in a static field of one of the JDK's classes, if that is loaded.
    pub(super) fn object_in_static(&self, class: &str, name: &str) -> Result<Option<Object>> {
        let Some(class) = self.jdk_class(class)? else { return Ok(None) };
        let Some(field) = class.static_fields().find(|field| field.shape.name == name) else { return Ok(None) };
        self.field(&self.class_object(&class)?, field)
    }

    /// The unsigned number in a field that the JDK declares.
    pub(super) fn number_in(&self, object: &Object, name: &str) -> Result<Option<u64>> {
        let number = |field: Field| self.memory.number(object.address + field.place.offset, self.size_of_field(field));
        jdk_field(&object.class, name).map(number).transpose()
    }

    /// Up to `limit` characters of a `String` or a `char[]`, with `…` if there are more.
    pub(super) fn text(&self, object: &Object, limit: u64) -> Result<String> {
        let array = if object.class.name() == STRING { self.object_in(object, "value")? } else { Some(object.clone()) };
        let array = array.ok_or(ProcessError::Invalid("string", object.address))?;
        let coder = Coder::of(self.number_in(object, "coder")?, false);
        let start = self.element_slot(&array, 0)?;
        let size = self.element_slot(&array, self.length(&array)?)?.0.wrapping_sub(start.0);
        let bytes = self.memory.bytes(start, size.min(limit * coder.width() as u64))?;
        Ok(coder.decode(&bytes).chain((size > bytes.len() as u64).then_some('…')).collect())
    }

    /// The class that `object` stands for, if it is a `Class` object of one.
    pub(super) fn mirror_of(&self, object: &Object) -> Result<Option<Arc<Class>>> {
        if !object.class.is_class_class() {
            return Ok(None);
        }
        self.mirrored_class(object.address)?.non_null().map(|class| self.class(class)).transpose()
    }

    fn loader_name(&self, class: &Class) -> Result<String> {
        let Some(loader) = self.object_in(&self.object(self.mirror(class.id)?)?, "classLoader")? else {
            return Ok("the boot loader".to_owned());
        };
        let name = self.object_in(&loader, "name")?.filter(|name| name.class.name() == STRING);
        let name = name.map(|name| self.text(&name, MAX_LOADER_NAME)).transpose()?;
        Ok(name.map_or(loader.class.name().to_owned(), |name| format!("{} \"{name}\"", loader.class.name())))
    }
}

impl Objects for Jvm {
    type Error = ProcessError;

    fn class_by_id(&self, id: Address) -> Result<Arc<Class>> {
        self.class(id)
    }

    fn interfaces_of(&self, class: &Class) -> Result<Vec<Arc<Class>>> {
        Ok(self.interfaces(class)?.into_iter().rev().collect())
    }

    fn describe_loader(&self, class: &Class) -> Result<String> {
        Ok(unless_torn(self.loader_name(class))?.unwrap_or_else(|| "being unloaded".to_owned()))
    }

    fn may_be_initialized(&self, class: &Class) -> Result<bool> {
        self.is_initialized(class)
    }

    fn class_object(&self, class: &Class) -> Result<Object> {
        let is_loaded = unless_torn(self.class(class.id))?.is_some_and(|now| now.name() == class.name());
        match if is_loaded { self.mirror(class.id)?.non_null() } else { None } {
            Some(mirror) => self.object(mirror),
            None => Err(NoObject::Unloaded { class: class.name().to_owned() }.into()),
        }
    }

    /// A collector leaves old copies behind, which look like objects until they are overwritten.
    fn object_at(&self, given: Address) -> Result<Object> {
        let heap = self.heap()?;
        let address = heap.canonical(given);
        if !heap.reserved.contains(&address) {
            return Err(NoObject::OutsideHeap { address, heap: heap.reserved.clone() }.into());
        }
        let is_current = self.is_allocated(address)?
            && unless_torn(self.header(address))?.is_some_and(|(_, header)| header.state != LockState::Marked);
        let object = if is_current { unless_torn(self.object(address))? } else { None };
        Ok(object.ok_or(NoObject::NothingAt { address: given })?)
    }

    fn field(&self, holder: &Object, field: Field) -> Result<Option<Object>> {
        self.held_at(holder.address + field.place.offset, field.place)
    }

    fn length(&self, array: &Object) -> Result<u32> {
        let length = self.memory.number(array.address + self.settings.vm.header_size().into(), LENGTH_SIZE)?;
        Some(length as u32).filter(|&it| it <= i32::MAX as u32).ok_or(ProcessError::Invalid("array", array.address))
    }

    fn element(&self, array: &Object, index: u32) -> Result<Option<Object>> {
        self.held_at(self.element_slot(array, index)?, elements_of(array)?.1)
    }
}

/// What an array holds, and where its first element is.
pub(super) fn elements_of(array: &Object) -> Result<(ValueKind, &Place)> {
    match &array.class.form {
        Form::Array { element, first } => Ok((*element, first)),
        Form::Instance { .. } => Err(ProcessError::Invalid("array", array.address)),
    }
}

/// The topmost field of a name, which a subclass's field of the same name does not hide.
fn jdk_field<'a>(class: &'a Class, name: &str) -> Option<Field<'a>> {
    class.instance_fields().filter(|field| field.shape.name == name).last()
}
