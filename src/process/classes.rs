//! Loaded classes: reading one, and finding one by name.

use std::rc::Rc;

use foldhash::HashSet;

use super::error::{ProcessError, Result};
use super::jvm::Jvm;
use super::memory::{Memory, Paged};
use super::model::{Class, Form};
use crate::address::Address;
use crate::shape::{ValueKind, type_name_of_descriptor};

/// HotSpot itself overflows its stack long before this.
const MAX_DEPTH: usize = 100_000;
const MAX_CLASSES: usize = 5_000_000;

impl Jvm {
    /// The class whose `Klass` is at `address`.
    pub(super) fn class(&self, address: Address) -> Result<Rc<Class>> {
        if let Some(class) = self.known_class(address)? {
            return Ok(class);
        }
        // Stray bytes do not point to a `Class` object that points back to them.
        if self.mirrored_class(self.mirror(address)?)? != address {
            return Err(ProcessError::Invalid("class", address));
        }
        let (mut unread, mut known) = (vec![address], None);
        while let Some(parent) = self.follow(unread[unread.len() - 1], "Klass::_super")?.non_null() {
            known = self.known_class(parent)?;
            if known.is_some() {
                break;
            } else if unread.len() == MAX_DEPTH {
                return Err(ProcessError::Invalid("class", address));
            }
            unread.push(parent);
        }
        for address in unread.into_iter().rev() {
            let class = Rc::new(self.read_class(address, known)?);
            self.classes.borrow_mut().insert(address, Rc::clone(&class));
            known = Some(class);
        }
        known.ok_or(ProcessError::Invalid("class", address))
    }

    fn known_class(&self, address: Address) -> Result<Option<Rc<Class>>> {
        let Some(class) = self.classes.borrow().get(&address).cloned() else { return Ok(None) };
        Ok((self.follow(address, "Klass::_name")? == class.symbol).then_some(class))
    }

    /// The `Class` object of a class, which holds its static fields.
    pub(super) fn mirror(&self, class: Address) -> Result<Address> {
        self.referent(class, "Klass::_java_mirror")
    }

    /// The class that a `Class` object stands for; null for a primitive type.
    pub(super) fn mirrored_class(&self, mirror: Address) -> Result<Address> {
        if !self.heap()?.reserved.contains(&mirror) {
            return Err(ProcessError::Invalid("Class object", mirror));
        }
        self.memory.pointer(mirror + self.global("java_lang_Class::_klass_offset")?)
    }

    fn read_class(&self, address: Address, superclass: Option<Rc<Class>>) -> Result<Class> {
        let invalid = || ProcessError::Invalid("class", address);
        let symbol = self.follow(address, "Klass::_name")?;
        let name = self.symbol(&*self.memory, symbol)?;
        let helper = self.get(address, "Klass::_layout_helper")?;
        if !name.starts_with('[') {
            let size = helper & !self.tables.constant("Klass::_lh_instance_slow_path_bit")?;
            let (form, fields) = (Form::Instance { size }, self.read_fields(address)?);
            return Ok(Class { address, symbol, name: binary_name(&name), form, fields, superclass });
        }
        let element = name.as_bytes().get(1).and_then(|&letter| ValueKind::of_descriptor(letter));
        let shift = self.tables.constant("Klass::_lh_header_size_shift")?;
        let elements_offset =
            helper.wrapping_shr(shift as u32) & self.tables.constant("Klass::_lh_header_size_mask")?;
        let form = Form::Array { element: element.ok_or_else(invalid)?, elements_offset };
        let name = type_name_of_descriptor(&name).ok_or_else(invalid)?;
        Ok(Class { address, symbol, name, form, fields: Vec::new(), superclass })
    }

    /// The text of one of the VM's interned names.
    pub(super) fn symbol(&self, memory: &dyn Memory, address: Address) -> Result<String> {
        let length = self.tables.get(memory, address, "Symbol::_length")? as u16;
        let bytes = memory.bytes(address + self.tables.offset("Symbol::_body")?, length.into())?;
        // The VM accepts a few spellings that are not valid in a Rust string, such as half a surrogate pair.
        Ok(cesu8::from_java_cesu8(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes)).into_owned())
    }

    /// The address and binary name of every loaded class and interface; no arrays.
    ///
    /// They form one tree under `Object`. New classes join at the front of a list, so the walk
    /// needs no pause between collections.
    pub(super) fn loaded_classes(&self) -> Result<Vec<(Address, String)>> {
        self.retrying(|| self.walk_hierarchy())
    }

    fn walk_hierarchy(&self) -> Result<Vec<(Address, String)>> {
        let root = Address(self.global("Object_klass")?).non_null().ok_or(ProcessError::Starting)?;
        let names = Paged::new(&*self.memory);
        let (mut classes, mut seen) = (Vec::new(), HashSet::default());
        let mut unvisited = vec![(root, Address(0))];
        while let Some((address, parent)) = unvisited.pop() {
            let class = self.record(address, "Klass")?;
            // An unloaded class's memory no longer names the superclass that led to it.
            if class.pointer("Klass::_super")? != parent || !seen.insert(address) || seen.len() > MAX_CLASSES {
                return Err(ProcessError::Invalid("class", address));
            }
            unvisited.extend(class.pointer("Klass::_next_sibling")?.non_null().map(|sibling| (sibling, parent)));
            // An array's layout helper is negative, and only arrays are below it in the tree.
            if class.get("Klass::_layout_helper")? as i32 >= 0 {
                classes.push((address, class.pointer("Klass::_name")?));
                unvisited.extend(class.pointer("Klass::_subklass")?.non_null().map(|child| (child, address)));
            }
        }
        // Only now are pages of names kept: a page read earlier would lack the names made since.
        classes.into_iter().map(|(address, name)| Ok((address, binary_name(&self.symbol(&names, name)?)))).collect()
    }

    /// The interfaces that a class implements, directly or not.
    pub(super) fn interfaces(&self, class: &Class) -> Result<Vec<Rc<Class>>> {
        let array = self.follow(class.address, "InstanceKlass::_transitive_interfaces")?;
        let count = self.get(array, "Array<Klass*>::_length")?.min(u16::MAX.into());
        let interfaces = self.memory.pointers(array + self.tables.offset("Array<Klass*>::_data")?, count)?;
        interfaces.into_iter().map(|interface| self.class(interface)).collect()
    }

    pub(super) fn is_initialized(&self, class: &Class) -> Result<bool> {
        let done = self.tables.constant("InstanceKlass::fully_initialized")?;
        Ok(self.get(class.address, "InstanceKlass::_init_state")? == done)
    }
}

/// The VM spells a hidden class `a/B+0x1`, which Java shows as `a.B/0x1`.
fn binary_name(internal: &str) -> String {
    let name = internal.replace('/', ".");
    if name.contains('+') { name.replace("+0x", "/0x") } else { name }
}
