//! An object's bytes: the regions of its layout, each with the value that is there.

use super::error::{Result, unless_torn};
use super::jvm::Jvm;
use super::layouts::{Layouts, ObjectLayout};
use super::memory::Memory;
use super::objects::elements_of;
use crate::address::Address;
use crate::layout::{Content, Gap, Region};
use crate::objects::{Field, Form, Object, Objects, Place};
use crate::shape::{ArrayShape, STRING, ValueKind};

/// The characters that are read of a string in a field.
const PREVIEW: u64 = 100;

/// An object's bytes, as the VM has laid them out.
#[derive(Clone, Debug)]
pub struct Body {
    /// In bytes.
    pub size: u64,
    /// In order, covering every byte.
    pub slots: Vec<Slot>,
}

/// A run of bytes in an object.
#[derive(Clone, Debug)]
pub struct Slot {
    /// Bytes from the start of the object.
    pub offset: u64,
    /// Its length in bytes.
    pub size: u64,
    /// What it holds.
    pub kind: SlotKind,
}

/// What a run of bytes holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SlotKind {
    /// The mark word.
    Mark,
    /// The class word.
    ClassWord(u64),
    /// An array's length.
    ArrayLength {
        /// The length.
        length: u32,
        /// Where element 0 is, or would be.
        elements_offset: u64,
    },
    /// A field.
    Field(FieldValue),
    /// The element with this index.
    Element(u32, Value),
    /// This many elements that were not read.
    MoreElements(u32),
    /// A virtual thread's frames, in its stack chunk.
    Frames,
    /// Nothing.
    Gap(Gap),
}

/// A field of an object, or a static field in a `Class` object.
#[derive(Clone, Debug)]
pub struct FieldValue {
    /// The class that declares it.
    pub owner: String,
    /// Its name.
    pub name: String,
    /// Its erased type.
    pub type_name: String,
    /// Whether it is static.
    pub is_static: bool,
    /// Whether the VM added it.
    pub injected: bool,
    /// Of a flat field, where its null marker is in the object.
    pub null_marker: Option<u64>,
    /// What it holds.
    pub value: Value,
}

/// What a field or an element holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "Java's own names")]
pub enum Value {
    Boolean(bool),
    /// A `byte`, `short`, `int` or `long`.
    Integer(i64),
    Char(u16),
    Float(f32),
    Double(f64),
    Null,
    Reference {
        address: Address,
        /// As `int[5]` for an array. `None` if no valid object is there.
        class: Option<String>,
        /// The start of a string.
        text: Option<String>,
    },
    /// An instance of a value class, in place.
    Flat {
        class: String,
        /// Each with its name and its type.
        fields: Vec<(String, String, Value)>,
    },
}

impl Jvm {
    /// Every byte of `object`; of an array, the values of the first `elements` only. This must run
    /// inside [`Jvm::steadily`].
    pub(super) fn body(&self, object: &Object, elements: u32) -> Result<Body> {
        let layout = Layouts::new(self).of_object(object)?;
        let (regions, statics, frames) = match &layout {
            ObjectLayout::Instance { layout, frames } => (layout.regions(), None, *frames),
            ObjectLayout::Mirror { layout, of } => (layout.regions(), Some(of), 0),
            ObjectLayout::Array { layout, length } => (layout.regions(*length), None, 0),
        };
        let mut fields: Vec<Field> =
            object.class.instance_fields().chain(statics.iter().flat_map(|class| class.static_fields())).collect();
        fields.sort_by_key(|field| field.place.offset);
        let mut fields = fields.into_iter();

        let mut slots = Vec::new();
        for Region { offset, size, content } in regions {
            let kind = match content {
                Content::Mark => Some(SlotKind::Mark),
                Content::ClassWord => Some(SlotKind::ClassWord(self.memory.number(object.address + offset, size)?)),
                Content::ArrayLength => {
                    let (length, elements_offset) = (self.length(object)?, elements_of(object)?.1.offset);
                    Some(SlotKind::ArrayLength { length, elements_offset })
                }
                Content::Elements => self.add_elements(object, elements, &mut slots).map(|()| None)?,
                Content::Field(_) => {
                    fields.next().map(|it| self.field_value(object, it).map(SlotKind::Field)).transpose()?
                }
                Content::NullMarker => Some(SlotKind::Gap(Gap::NullMarker)),
                Content::Gap(cause) => Some(SlotKind::Gap(cause)),
            };
            slots.extend(kind.map(|kind| Slot { offset, size, kind }));
        }
        let size = layout.footprint().size;
        if let Some(offset) = slots.last().map(|last| last.offset + last.size).filter(|_| frames > 0) {
            slots.push(Slot { offset, size: size - offset, kind: SlotKind::Frames });
        }
        Ok(Body { size, slots })
    }

    fn add_elements(&self, array: &Object, limit: u32, slots: &mut Vec<Slot>) -> Result<()> {
        let ((element, first), length) = (elements_of(array)?, self.length(array)?);
        let offset = |index| self.element_slot(array, index).map(|slot| slot.0.wrapping_sub(array.address.0));
        let mut add = |start: u32, end: u32, kind| -> Result<()> {
            slots.push(Slot { offset: offset(start)?, size: offset(end)? - offset(start)?, kind });
            Ok(())
        };
        for index in 0..length.min(limit) {
            let value = self.value(self.element_slot(array, index)?, element, first)?;
            add(index, index + 1, SlotKind::Element(index, value))?;
        }
        if length > limit { add(limit, length, SlotKind::MoreElements(length - limit)) } else { Ok(()) }
    }

    fn field_value(&self, holder: &Object, field: Field) -> Result<FieldValue> {
        let Field { owner, shape, place, is_static } = field;
        Ok(FieldValue {
            owner: owner.name().to_owned(),
            name: shape.name.clone(),
            type_name: shape.type_name.clone(),
            is_static,
            injected: shape.injected,
            null_marker: place.flat.as_ref().and_then(|flat| Some(place.offset + flat.null_marker?)),
            value: self.value(holder.address + place.offset, shape.kind, place)?,
        })
    }

    fn value(&self, slot: Address, kind: ValueKind, place: &Place) -> Result<Value> {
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
            ValueKind::Reference if place.flat.is_some() => {
                self.held_at(slot, place)?.map_or(Ok(Value::Null), |value| self.flat_fields(&value))?
            }
            ValueKind::Reference => match self.reference(slot)? {
                None => Value::Null,
                Some(address) => {
                    let (class, text) = unless_torn(self.preview(address))?.unzip();
                    Value::Reference { address, class, text: text.flatten() }
                }
            },
        })
    }

    fn flat_fields(&self, value: &Object) -> Result<Value> {
        let classes: Vec<_> = value.class.ancestry().collect();
        let declared = classes.iter().rev().flat_map(|class| class.own_fields()).filter(|field| !field.shape.injected);
        let fields = declared.map(|field| self.field_value(value, field).map(|it| (it.name, it.type_name, it.value)));
        Ok(Value::Flat { class: value.class.name().to_owned(), fields: fields.collect::<Result<_>>()? })
    }

    fn preview(&self, address: Address) -> Result<(String, Option<String>)> {
        let object = self.object(address)?;
        let name = object.class.name();
        let class = match (&object.class.form, name.strip_suffix("[]")) {
            (Form::Array { .. }, Some(element)) => {
                ArrayShape { element_type: element.into(), length: self.length(&object)? }.to_string()
            }
            _ => name.to_owned(),
        };
        Ok((class, (name == STRING).then(|| self.text(&object, PREVIEW)).transpose()?))
    }
}
