//! The start of a repeated value, decoded.

use crate::heap::class_table::ClassTable;
use crate::hprof::number;
use crate::objects::text::Coder;
use crate::shape::ValueKind;

/// How much of a value is kept, in characters and in elements.
const TEXT_KEPT: usize = 200;
const ELEMENTS_KEPT: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A string, with its whole length in UTF-16 units.
    Text {
        start: String,
        length: u32,
        is_cut: bool,
    },
    /// An array, with its first elements as Java prints them.
    Elements {
        start: String,
        length: u32,
        is_cut: bool,
    },
    /// An array that holds this element alone, many times over.
    Filled {
        element: String,
        length: u32,
    },
    Scalar(String),
}

impl Value {
    pub(super) fn of_box(kind: ValueKind, bits: u64) -> Self {
        Self::Scalar(scalar(kind, bits))
    }

    pub(super) fn of_array(kind: ValueKind, id_size: u32, contents: &[u8]) -> Self {
        let elements = contents.chunks_exact(kind.size(id_size) as usize).map(number);
        let length = elements.len() as u32;
        match elements.clone().next() {
            Some(first) if length > 1 && elements.clone().all(|element| element == first) => {
                Self::Filled { element: scalar(kind, first), length }
            }
            _ => {
                let start: Vec<_> = elements.take(ELEMENTS_KEPT).map(|element| scalar(kind, element)).collect();
                Self::Elements { start: start.join(", "), length, is_cut: length as usize > ELEMENTS_KEPT }
            }
        }
    }

    pub(super) fn of_string(coder: Coder, contents: &[u8]) -> Self {
        let length = (contents.len() / coder.width()) as u32;
        let mut characters = coder.decode(contents);
        let start = characters.by_ref().take(TEXT_KEPT).collect();
        Self::Text { start, length, is_cut: characters.next().is_some() }
    }
}

pub(super) fn has_big_endian_strings(table: &ClassTable) -> bool {
    table.boot_static("java.lang.StringUTF16", "HI_BYTE_SHIFT") == Some(8)
        || table.boot_static("jdk.internal.misc.UnsafeConstants", "BIG_ENDIAN") == Some(1)
}

fn scalar(kind: ValueKind, bits: u64) -> String {
    match kind {
        ValueKind::Boolean => (bits != 0).to_string(),
        ValueKind::Byte => (bits as i8).to_string(),
        ValueKind::Short => (bits as i16).to_string(),
        ValueKind::Int => (bits as i32).to_string(),
        ValueKind::Long => (bits as i64).to_string(),
        ValueKind::Float => format!("{:?}", f32::from_bits(bits as u32)),
        ValueKind::Double => format!("{:?}", f64::from_bits(bits)),
        ValueKind::Char => {
            char::from_u32(bits as u32).map_or_else(|| format!("'\\u{{{bits:x}}}'"), |c| format!("{c:?}"))
        }
        ValueKind::Reference if bits == 0 => "null".to_owned(),
        ValueKind::Reference => format!("{bits:#x}"),
    }
}
