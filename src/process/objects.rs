//! Objects in the heap: their class, their fields and their values.
//!
//! All of this must run inside [`Jvm::steadily`], since a collection moves objects.

use byteorder::{ByteOrder, LittleEndian};

use super::error::{ProcessError, Result, unless_torn};
use super::jvm::Jvm;
use super::memory::WORD;
use super::model::{ArrayExtent, Body, Class, Field, Form, Object, Slot, SlotKind, Value};
use crate::address::Address;
use crate::mark::{Header, MarkWord};
use crate::shape::{ArrayShape, ValueKind};

const STRING: &str = "java.lang.String";
const LENGTH_SIZE: u64 = 4;
/// The characters that are read of a string in a field.
const PREVIEW: u64 = 100;

impl Jvm {
    pub(super) fn object(&self, address: Address) -> Result<Object> {
        let (heap, vm) = (self.heap()?, &self.settings.vm);
        if !heap.reserved.contains(&address) || !address.0.is_multiple_of(vm.alignment.into()) {
            return Err(ProcessError::Invalid("object", address));
        }
        let class = match vm.class_word_size() {
            0 => heap.classes.expand(self.header(address)?.1.class_id.unwrap_or(0).into()),
            4 => heap.classes.expand(self.get(address, "oopDesc::_metadata._compressed_klass")? as u32 as u64),
            _ => self.follow(address, "oopDesc::_metadata._klass")?,
        };
        Ok(Object { address, class: self.class(class)? })
    }

    /// The mark word at `address`, in an object, a lock record or a monitor.
    pub(super) fn header(&self, address: Address) -> Result<(MarkWord, Header)> {
        let word = MarkWord(self.memory.number(address, WORD)?);
        Ok((word, self.format.decode(word).map_err(|_| ProcessError::Invalid("mark word", address))?))
    }

    pub(super) fn size_of(&self, kind: ValueKind) -> u64 {
        kind.size(self.settings.vm.reference_size()).into()
    }

    /// What the reference field or element at `slot` points to.
    pub(super) fn reference(&self, slot: Address) -> Result<Option<Address>> {
        let raw = self.memory.number(slot, self.size_of(ValueKind::Reference))?;
        let compressed = self.settings.vm.compressed_oops;
        Ok(if compressed { self.heap()?.references.expand(raw) } else { Address(raw) }.non_null())
    }

    /// The object in a field that the JDK declares.
    pub(super) fn object_in(&self, object: &Object, name: &str) -> Result<Option<Object>> {
        let Some(field) = jdk_field(&object.class, name) else { return Ok(None) };
        self.reference(object.address + field.offset)?.map(|address| self.object(address)).transpose()
    }

    /// The unsigned number in a field that the JDK declares.
    pub(super) fn number_in(&self, object: &Object, name: &str) -> Result<Option<u64>> {
        let number = |field: &Field| self.memory.number(object.address + field.offset, self.size_of(field.kind));
        jdk_field(&object.class, name).map(number).transpose()
    }

    pub(super) fn array_length(&self, array: &Object) -> Result<u32> {
        let length = self.memory.number(array.address + self.settings.vm.header_size().into(), LENGTH_SIZE)?;
        Some(length as u32).filter(|&it| it <= i32::MAX as u32).ok_or(ProcessError::Invalid("array", array.address))
    }

    /// Up to `limit` characters of a `String` or a `char[]`, with `…` if there are more.
    pub(super) fn text(&self, object: &Object, limit: u64) -> Result<String> {
        let invalid = || ProcessError::Invalid("string", object.address);
        let array = if object.class.name == STRING { self.object_in(object, "value")? } else { Some(object.clone()) };
        let array = array.ok_or_else(invalid)?;
        let Form::Array { element, elements_offset } = array.class.form else { return Err(invalid()) };
        let width = if element == ValueKind::Char || self.number_in(object, "coder")? == Some(1) { 2 } else { 1 };
        let length = u64::from(self.array_length(&array)?) * self.size_of(element) / width;
        let bytes = self.memory.bytes(array.address + elements_offset, length.min(limit) * width)?;
        let units = bytes.chunks_exact(width as usize).map(|unit| LittleEndian::read_uint(unit, unit.len()) as u16);
        Ok(String::from_utf16_lossy(&units.collect::<Vec<_>>()) + if length > limit { "…" } else { "" })
    }

    /// The class that `object` stands for, if it is a `Class` object of one.
    pub(super) fn mirror_of(&self, object: &Object) -> Result<Option<std::rc::Rc<Class>>> {
        if object.class.name != "java.lang.Class" {
            return Ok(None);
        }
        self.mirrored_class(object.address)?.non_null().map(|class| self.class(class)).transpose()
    }

    fn value(&self, slot: Address, kind: ValueKind) -> Result<Value> {
        let raw = || self.memory.number(slot, self.size_of(kind));
        Ok(match kind {
            ValueKind::Boolean => Value::Boolean(raw()? != 0),
            ValueKind::Byte => Value::Integer((raw()? as i8).into()),
            ValueKind::Short => Value::Integer((raw()? as i16).into()),
            ValueKind::Int => Value::Integer((raw()? as i32).into()),
            ValueKind::Long => Value::Integer(raw()? as i64),
            ValueKind::Char => Value::Char(raw()? as u16),
            ValueKind::Float => Value::Float(f32::from_bits(raw()? as u32)),
            ValueKind::Double => Value::Double(f64::from_bits(raw()?)),
            ValueKind::Reference => match self.reference(slot)? {
                None => Value::Null,
                Some(address) => {
                    let (class, text) = unless_torn(self.preview(address))?.unzip();
                    Value::Reference { address: address.0, class, text: text.flatten() }
                }
            },
        })
    }

    fn preview(&self, address: Address) -> Result<(String, Option<String>)> {
        let object = self.object(address)?;
        let name = &object.class.name;
        let class = match name.strip_suffix("[]") {
            Some(element) => {
                ArrayShape { element_type: element.into(), length: self.array_length(&object)? }.to_string()
            }
            None => name.clone(),
        };
        Ok((class, (name == STRING).then(|| self.text(&object, PREVIEW)).transpose()?))
    }

    /// Every byte of `object`; of an array, the values of the first `elements` only.
    pub(super) fn body(&self, object: &Object, elements: u32) -> Result<Body> {
        let vm = &self.settings.vm;
        let mut slots = vec![Slot { offset: 0, size: WORD, kind: SlotKind::Mark }];
        if let size @ 1.. = vm.class_word_size().into() {
            let kind = SlotKind::ClassWord(self.memory.number(object.address + WORD, size)?);
            slots.push(Slot { offset: WORD, size, kind });
        }
        let (size, array) = match object.class.form {
            Form::Instance { size } => (self.add_fields(object, size, &mut slots)?, None),
            Form::Array { element, elements_offset } => {
                let (length, size) = (self.array_length(object)?, self.size_of(element));
                let offset = |index| elements_offset + u64::from(index) * size;
                let kind = SlotKind::ArrayLength(length);
                slots.push(Slot { offset: vm.header_size().into(), size: LENGTH_SIZE, kind });
                for index in 0..length.min(elements) {
                    let value = self.value(object.address + offset(index), element)?;
                    slots.push(Slot { offset: offset(index), size, kind: SlotKind::Element { index, value } });
                }
                if let more @ 1.. = length.saturating_sub(elements) {
                    let kind = SlotKind::MoreElements(more);
                    slots.push(Slot { offset: offset(elements), size: u64::from(more) * size, kind });
                }
                (
                    Some(offset(length).next_multiple_of(vm.alignment.into())),
                    Some(ArrayExtent { length, elements_offset }),
                )
            }
        };
        let slots = with_gaps(slots, size).ok_or(ProcessError::Invalid("layout", object.address))?;
        Ok(Body { size, array, slots })
    }

    /// Returns the object's size, which for two of the JDK's classes is not their `instance_size`.
    fn add_fields(&self, object: &Object, instance_size: u64, slots: &mut Vec<Slot>) -> Result<Option<u64>> {
        let mirrored = self.mirror_of(object)?;
        let statics = mirrored.iter().flat_map(|class| class.static_fields().map(|field| (&**class, field)));
        for (owner, field) in object.class.instance_fields().chain(statics) {
            let kind = SlotKind::Field {
                owner: owner.name.clone(),
                name: field.name.clone(),
                type_name: field.type_name.clone(),
                is_static: field.is_static,
                injected: field.injected,
                value: self.value(object.address + field.offset, field.kind)?,
            };
            slots.push(Slot { offset: field.offset, size: self.size_of(field.kind), kind });
        }
        Ok(match object.class.name.as_str() {
            "java.lang.Class" => {
                Some(self.memory.number(object.address + self.global("java_lang_Class::_oop_size_offset")?, 4)? * WORD)
            }
            "jdk.internal.vm.StackChunk" => None,
            _ => Some(instance_size),
        })
    }
}

/// The topmost field of a name, which a subclass's field of the same name does not hide.
fn jdk_field<'a>(class: &'a Class, name: &str) -> Option<&'a Field> {
    class.instance_fields().map(|(_, field)| field).filter(|field| field.name == name).last()
}

/// Orders `used` and fills the space between; `None` if they overlap or do not fit.
fn with_gaps(mut used: Vec<Slot>, size: Option<u64>) -> Option<Vec<Slot>> {
    used.sort_by_key(|slot| slot.offset);
    let (mut slots, mut end) = (Vec::with_capacity(used.len()), 0);
    for slot in used.into_iter().map(Some).chain([None]) {
        let start = slot.as_ref().map_or(size.unwrap_or(end), |slot| slot.offset);
        if let size @ 1.. = start.checked_sub(end)? {
            slots.push(Slot { offset: end, size, kind: SlotKind::Gap });
        }
        end = start + slot.as_ref().map_or(0, |slot| slot.size);
        slots.extend(slot);
    }
    Some(slots)
}
