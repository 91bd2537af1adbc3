//! An object's regions, with those inside its flat values.

use crate::layout::{Content, Flat, Region, Storage};
use crate::report::text::{printable, short};
use crate::survey::Object;

/// A region of an object, or of a flat value in it.
pub struct Part<'a> {
    pub region: Region<'a>,
    /// The flat fields that it lies in, the outermost first; `[0]` is an array's first element.
    pub within: Vec<String>,
    /// Whether the parts after it cover the same bytes again, one by one.
    pub is_opened: bool,
}

/// Each flat value comes before its own parts. Of a flat array only the first element is opened.
pub fn of(object: &Object) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    for region in object.regions() {
        match (region.content, object.value_elements()) {
            (Content::Elements, Some(Ok(value))) if region.size > 0 => {
                parts.push(Part { region, within: Vec::new(), is_opened: true });
                add_value(&mut parts, value, region.offset, &["[0]".to_owned()]);
                let rest = Region { offset: region.offset + value.size, size: region.size - value.size, ..region };
                parts.extend((rest.size > 0).then(|| Part {
                    region: rest,
                    within: vec![String::new()],
                    is_opened: false,
                }));
            }
            _ => add(&mut parts, region, &[]),
        }
    }
    parts
}

fn add<'a>(parts: &mut Vec<Part<'a>>, region: Region<'a>, within: &[String]) {
    let flat = match region.content {
        Content::Field(field) => field.storage.flat().map(|value| (value, &field.shape.name)),
        _ => None,
    };
    parts.push(Part { region, within: within.to_vec(), is_opened: flat.is_some() });
    if let Some((value, name)) = flat {
        add_value(parts, value, region.offset, &[within, &[printable(name).into_owned()]].concat());
    }
}

fn add_value<'a>(parts: &mut Vec<Part<'a>>, value: Flat<'a>, offset: u64, within: &[String]) {
    value.regions(offset).into_iter().for_each(|region| add(parts, region, within));
}

impl Part<'_> {
    /// `name` after the flat fields that lead to it: `from.x`.
    pub fn path(&self, name: &str) -> String {
        self.within.iter().map(String::as_str).chain([name]).collect::<Vec<_>>().join(".")
    }
}

/// All that stands beneath a layout: its caveats, then [`reasons_not_flat`].
pub fn notes(object: &Object) -> Vec<String> {
    [object.caveats(), reasons_not_flat(object)].concat()
}

/// For each reference to a value class: why the value is not there in its place.
pub fn reasons_not_flat(object: &Object) -> Vec<String> {
    let mut reasons = Vec::new();
    for part in of(object) {
        if let Content::Field(field) = part.region.content
            && let Storage::Reference(Some(reason)) = field.storage
        {
            let (name, type_name) = (part.path(&field.shape.name), short(&field.shape.type_name));
            reasons.push(format!("{type_name} {name} is not flat: {reason}"));
        }
    }
    if let Some(Err(reason)) = object.value_elements() {
        reasons.push(format!("the elements are not flat: {reason}"));
    }
    reasons
}
