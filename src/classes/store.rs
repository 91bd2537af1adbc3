//! One opened input or class path entry, with what has been parsed of it so far.

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use crate::input::Encoding;

use super::ShapeError;
use super::container::{Container, SourceFile};
use super::platform::{CLASS_BATCH, Stored};
use super::source::{self, Unit};
use crate::input::{self, Contents};
use crate::parallel;
use crate::shape::ClassShape;
use crate::vm::Release;

const SOURCE_BATCH: usize = 4;

/// Every class file of a store, read for one release.
pub(super) struct Reading {
    pub(super) shapes: Vec<Arc<ClassShape>>,
    pub(super) problems: Vec<ShapeError>,
    /// `None` where every release would read the same.
    only_for: Option<Release>,
}

pub(super) struct Store {
    pub(super) name: String,
    pub(super) container: Container,
    encoding: Encoding,
    units: OnceCell<Vec<Result<Unit, ShapeError>>>,
    readings: RefCell<Vec<Rc<Reading>>>,
}

impl Store {
    pub(super) fn open(path: &Path, encoding: Encoding) -> Result<Self, ShapeError> {
        Ok(Self::new(input::name_of(path), Container::open(path)?, encoding))
    }

    pub(super) fn of_source(text: String) -> Self {
        let mut container = Container::default();
        container
            .sources
            .push(SourceFile::Loaded { path: source::SNIPPET.into(), bytes: Contents::Read(text.into_bytes()) });
        Self::new(source::SNIPPET.to_owned(), container, Encoding::UTF_8)
    }

    fn new(name: String, container: Container, encoding: Encoding) -> Self {
        Self { name, container, encoding, units: OnceCell::new(), readings: RefCell::default() }
    }

    /// Leaves out the sources that have a class file beside them.
    pub(super) fn without_compiled_sources(mut self) -> Self {
        self.container
            .sources
            .retain(|file| !matches!(file, SourceFile::At(path) if path.with_extension("class").exists()));
        self
    }

    pub(super) fn units(&self) -> &[Result<Unit, ShapeError>] {
        let encoding = self.encoding;
        self.units.get_or_init(|| {
            parallel::map(&self.container.sources, SOURCE_BATCH, |file, ()| source::parse(file, encoding))
        })
    }

    pub(super) fn class_files(&self, release: Release) -> Rc<Reading> {
        let mut readings = self.readings.borrow_mut();
        if let Some(reading) = readings.iter().find(|reading| reading.only_for.is_none_or(|only| only == release)) {
            return Rc::clone(reading);
        }
        let in_jdk = self.container.in_jdk;
        let results = parallel::map(&self.container.class_files(release), CLASS_BATCH, |entry, inflater| {
            let (shape, varies) = Stored::Entry(entry).read(inflater, |class| class.shape(release))?;
            Ok((Arc::new(ClassShape { in_jdk: in_jdk || shape.in_jdk, ..shape }), varies))
        });
        let mut reading = Reading {
            shapes: Vec::new(),
            problems: Vec::new(),
            only_for: self.container.is_multi_release().then_some(release),
        };
        for result in results {
            match result {
                Ok((shape, varies)) => {
                    reading.shapes.push(shape);
                    reading.only_for = reading.only_for.or(varies.then_some(release));
                }
                Err(problem) => reading.problems.push(problem),
            }
        }
        let reading = Rc::new(reading);
        readings.push(Rc::clone(&reading));
        reading
    }
}
