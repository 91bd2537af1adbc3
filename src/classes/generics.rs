//! The type arguments that erasure takes out of a shape. No layout needs them, so they are read on demand.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::archive::Inflater;
use super::source::{self, Types};
use super::{Catalog, ShapeError};

/// Type arguments that are nested deeper than this read as [`GenericType::Any`].
pub(super) const MAX_NESTING: usize = 64;

/// A type as it is declared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum GenericType {
    /// A primitive's keyword or a class's binary name. `? extends Item` is `Item`.
    Named {
        name: String,
        arguments: Vec<GenericType>,
    },
    Array(Box<GenericType>),
    Variable(String),
    /// A wildcard with no upper bound.
    Any,
}

impl GenericType {
    pub(crate) fn with_dimensions(self, dimensions: usize) -> Self {
        (0..dimensions).fold(self, |element, _| Self::Array(element.into()))
    }
}

/// What one class declares beyond its erased shape.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Generics {
    pub(crate) parameters: Vec<String>,
    pub(crate) superclass_arguments: Vec<GenericType>,
    /// Instance fields by name. One that is not here has its erased type.
    pub(crate) fields: Vec<(String, GenericType)>,
}

/// Reads the generics of a catalog's inputs and class path. The JDK's classes show none.
pub(crate) struct GenericsReader<'a> {
    catalog: &'a Catalog<'a>,
    of_sources: OnceCell<HashMap<String, Generics>>,
}

impl<'a> GenericsReader<'a> {
    pub(crate) fn new(catalog: &'a Catalog<'a>) -> Self {
        Self { catalog, of_sources: OnceCell::new() }
    }

    pub(crate) fn read(&self, class: &str) -> Result<Generics, ShapeError> {
        match self.catalog.class_file(class) {
            Some(stored) => stored.read(&mut Inflater::default(), |file| file.generics()),
            None => Ok(self.of_sources().get(class).cloned().unwrap_or_default()),
        }
    }

    fn of_sources(&self) -> &HashMap<String, Generics> {
        let catalog = self.catalog;
        self.of_sources
            .get_or_init(|| source::generics_of(Types::new(&catalog.source_texts(), catalog, catalog.edition)))
    }
}
