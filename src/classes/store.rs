//! One opened input or class path entry, with what has been parsed of it so far.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use super::ShapeError;
use super::container::Container;
use super::entry::{Entry, Location};
use super::platform::{CLASS_BATCH, Stored};
use super::source::{self, Parsed};
use crate::input::Encoding;
use crate::parallel;
use crate::shape::ClassShape;
use crate::vm::Edition;

const SOURCE_BATCH: usize = 4;

/// Every class file of a store, read for one edition.
#[derive(Default)]
pub(super) struct Reading {
    pub(super) shapes: Vec<Arc<ClassShape>>,
    pub(super) problems: Vec<ShapeError>,
    /// `None` where every edition would read the same.
    only_for: Option<Edition>,
}

pub(super) struct Store {
    pub(super) name: String,
    pub(super) container: Container,
    encoding: Encoding,
    texts: OnceCell<Vec<Parsed>>,
    readings: RefCell<Vec<Rc<Reading>>>,
}

impl Store {
    pub(super) fn new(name: String, container: Container, encoding: Encoding) -> Self {
        Self { name, container, encoding, texts: OnceCell::new(), readings: RefCell::default() }
    }

    /// Leaves out the sources that have a class file beside them.
    pub(super) fn without_compiled_sources(mut self) -> Self {
        let is_compiled =
            |file: &Entry| matches!(&file.location, Location::File(path) if path.with_extension("class").exists());
        self.container.sources.retain(|file| !is_compiled(file));
        self
    }

    /// Parses the sources of all `stores` at once, so that many small ones are spread over the cores too.
    pub(super) fn parse_sources(stores: &[&Self]) {
        let unparsed = Vec::from_iter(stores.iter().filter(|store| store.texts.get().is_none()));
        let files = unparsed.iter().flat_map(|store| store.container.sources.iter().map(|file| (file, store.encoding)));
        let parse = |&(file, encoding): &(&Entry, Encoding), inflater: &mut _| source::parse(file, encoding, inflater);
        let mut texts = parallel::map(&Vec::from_iter(files), SOURCE_BATCH, parse).into_iter();
        for store in unparsed {
            store.texts.get_or_init(|| texts.by_ref().take(store.container.sources.len()).collect());
        }
    }

    /// Its sources, parsed.
    pub(super) fn texts(&self) -> &[Parsed] {
        if self.texts.get().is_none() {
            Self::parse_sources(&[self]);
        }
        self.texts.get().map_or(&[], Vec::as_slice)
    }

    /// The class files of each of `stores`, which are likewise read at once.
    pub(super) fn class_files(stores: &[&Self], edition: Edition) -> Vec<Rc<Reading>> {
        let unread = stores.iter().filter(|store| store.reading_for(edition).is_none());
        let unread = Vec::from_iter(unread.map(|store| (store, store.container.class_files(edition))));
        let files = unread.iter().flat_map(|(_, files)| files.iter().copied());
        let results = parallel::map(&Vec::from_iter(files), CLASS_BATCH, |&file, inflater| {
            let (shape, varies) = Stored::Entry(file).read(inflater, |class| class.shape(edition.release))?;
            Ok((Arc::new(ClassShape { in_jdk: file.is_the_jdks() || shape.in_jdk, ..shape }), varies))
        });
        let mut results = results.into_iter();
        for (store, files) in unread {
            let mut reading =
                Reading { only_for: store.container.has_variants().then_some(edition), ..Reading::default() };
            for result in results.by_ref().take(files.len()) {
                match result {
                    Ok((shape, varies)) => {
                        reading.shapes.push(shape);
                        reading.only_for = reading.only_for.or(varies.then_some(edition));
                    }
                    Err(problem) => reading.add_problem(problem),
                }
            }
            store.readings.borrow_mut().push(Rc::new(reading));
        }
        stores.iter().map(|store| store.reading_for(edition).unwrap_or_default()).collect()
    }

    fn reading_for(&self, edition: Edition) -> Option<Rc<Reading>> {
        self.readings.borrow().iter().find(|reading| reading.only_for.is_none_or(|only| only == edition)).cloned()
    }
}

impl Reading {
    fn add_problem(&mut self, problem: ShapeError) {
        let problem = problem.of_whole_file();
        if self.problems.last() != Some(&problem) {
            self.problems.push(problem);
        }
    }
}
