//! The layouts of everything that was asked for, on one VM or on several.
//!
//! ```
//! use oopscope::shape::{LoadOptions, Loader, Request};
//! use oopscope::survey::Survey;
//! use oopscope::vm::Vm;
//!
//! let vm: Vm = "17".parse()?;
//! let loader = Loader::open(vec![Request::Class("java.lang.String".into())], LoadOptions::default())?;
//! let survey = Survey::new(&loader.catalog(vm.release)?, &vm, &[]);
//!
//! let string = &survey.objects[0];
//! assert_eq!(string.footprint().size, 24);
//! assert!(string.fields().iter().any(|field| field.shape.name == "hash" && field.offset == 12));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod cache_line;
pub(crate) mod comparison;
mod hierarchy;
mod object;
pub(crate) mod ranking;

use foldhash::HashMap;

pub use object::Object;

use crate::classes::{Catalog, ShapeError, Subject};
use crate::shape::ClassPattern;
use crate::vm::Vm;
use hierarchy::Hierarchy;

/// Classes that have no layout for one and the same reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unplaced {
    /// Their binary names.
    pub classes: Vec<String>,
    /// The reason, and what to do about it.
    pub cause: String,
}

/// The layouts of a catalog's classes on one VM.
#[derive(Debug)]
#[non_exhaustive]
pub struct Survey {
    /// The VM.
    pub vm: Vm,
    /// What could be laid out, in the order asked for.
    pub objects: Vec<Object>,
    /// The classes that could not.
    pub unplaced: Vec<Unplaced>,
    /// The inputs, or parts of them, that could not be read.
    pub problems: Vec<ShapeError>,
}

impl Survey {
    /// Lays out the classes that match any of `patterns`, or all if there are none.
    /// `catalog` must be that of the release of `vm`.
    pub fn new(catalog: &Catalog, vm: &Vm, patterns: &[ClassPattern]) -> Self {
        let mut survey =
            Self { vm: *vm, objects: Vec::new(), unplaced: Vec::new(), problems: catalog.problems.clone() };
        let mut hierarchy = Hierarchy::new(catalog, vm);
        let mut causes = HashMap::default();
        for subject in &catalog.subjects {
            match subject {
                Subject::Array(array) => survey.objects.push(Object::array(array, vm)),
                Subject::Class(class) if !ClassPattern::selects(patterns, &class.shape.name) => {}
                Subject::Class(class) => match hierarchy.place(class) {
                    Ok(placed) => survey.objects.push(Object::class(placed.layout, class.input, placed.has_caveats)),
                    Err(cause) => {
                        let at = *causes.entry(cause).or_insert_with_key(|cause| {
                            survey.unplaced.push(Unplaced { classes: Vec::new(), cause: cause.to_string() });
                            survey.unplaced.len() - 1
                        });
                        survey.unplaced[at].classes.push(class.shape.name.clone());
                    }
                },
            }
        }
        survey
    }

    /// The names of all that was asked for, laid out or not.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let unplaced = self.unplaced.iter().flat_map(|group| &group.classes);
        self.objects.iter().map(Object::name).chain(unplaced.map(String::as_str))
    }

    /// One message for each thing that was left out.
    pub fn errors(&self) -> Vec<String> {
        let unplaced = self.unplaced.iter().map(|group| {
            let more = match group.classes.len().saturating_sub(3) {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            format!("no layout for {}{more}: {}", group.classes[..group.classes.len().min(3)].join(", "), group.cause)
        });
        self.problems.iter().map(ShapeError::to_string).chain(unplaced).collect()
    }
}
