//! The classes of one job as one release sees them: those asked for, and those they extend.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::archive::Inflater;
use super::loader::{Loader, Opened};
use super::outline::{Access, Outline};
use super::platform::{Platform, Stored, is_core_class};
use super::query::Query;
use super::source::{self, Compiled, Types};
use super::store::Store;
use super::{Request, ShapeError};
use crate::shape::{ArrayShape, ClassKind, ClassShape};
use crate::vm::{Edition, Release, Vm};

/// A class, and the input that it came from.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    pub(crate) shape: Arc<ClassShape>,
    /// Its own input is searched first for its superclass, so two versions of a jar do not mix.
    pub(crate) input: Option<usize>,
}

/// Something that was asked for.
#[derive(Clone, Debug)]
pub(crate) enum Subject {
    Class(Located),
    Array(ArrayShape),
}

/// The classes of one job as one release sees them.
pub struct Catalog<'a> {
    pub(super) loader: &'a Loader,
    platform: Platform,
    pub(crate) edition: Edition,
    /// The classes of each input by name.
    inputs: Vec<HashMap<String, Arc<ClassShape>>>,
    class_path_sources: HashMap<String, Arc<ClassShape>>,
    elsewhere: RefCell<HashMap<String, Option<Arc<ClassShape>>>>,
    pub(crate) subjects: Vec<Subject>,
    pub(crate) problems: Vec<ShapeError>,
    /// The inputs that are sound but hold nothing to lay out.
    pub(crate) empty_inputs: Vec<ShapeError>,
    pub(crate) notes: Vec<String>,
    /// Whether an input is an archive, a folder or a module, and so may hold very many classes.
    pub(crate) has_collection: bool,
}

impl<'a> Catalog<'a> {
    pub(super) fn read(loader: &'a Loader, platform: Platform, edition: Edition) -> Self {
        let mut catalog = Self {
            loader,
            platform,
            edition,
            inputs: vec![HashMap::new(); loader.inputs.len()],
            class_path_sources: HashMap::new(),
            elsewhere: RefCell::default(),
            subjects: Vec::new(),
            problems: Vec::new(),
            empty_inputs: Vec::new(),
            notes: loader.notes.clone(),
            has_collection: false,
        };
        let mut compiled_sources = catalog.compile_sources().into_iter();
        let mut of_inputs = Vec::from_iter(compiled_sources.by_ref().take(loader.input_stores().count())).into_iter();
        for shape in compiled_sources.flatten() {
            catalog.class_path_sources.entry(shape.name.clone()).or_insert(shape);
        }
        // A class that is asked for by name may be in a later input, so names are looked up last.
        let mut subjects = vec![Vec::new(); loader.inputs.len()];
        for names_now in [false, true] {
            for (at, input) in loader.inputs.iter().enumerate() {
                let read = match input {
                    _ if names_now != matches!(input, Ok(Opened::Other(Request::Class(_)))) => continue,
                    Ok(Opened::Store(store)) => Ok(catalog.add_store(at, store, of_inputs.next().unwrap_or_default())),
                    Ok(Opened::Other(request)) => catalog.add_request(at, request),
                    Err(problem) => Err(problem.clone()),
                };
                subjects[at] = read.map_err(|problem| catalog.problems.push(problem)).unwrap_or_default();
            }
        }
        catalog.subjects = subjects.into_iter().flatten().collect();
        catalog
    }

    /// The release that this catalog is for.
    pub fn release(&self) -> Release {
        self.edition.release
    }

    /// Whether `vm` would load the same classes.
    pub(crate) fn serves(&self, vm: &Vm) -> bool {
        self.release() == vm.release && self.edition.has_values() == vm.values.is_some()
    }

    /// The same inputs as a VM of `edition` sees them.
    pub(crate) fn reread(&self, edition: Edition) -> Result<Self, ShapeError> {
        self.loader.catalog(edition)
    }

    /// The class that an array's element type names, as a person types it.
    pub(crate) fn element_class(&self, typed: &str) -> Result<Located, ShapeError> {
        super::by_name::find_any(self, typed, &mut Vec::new())
    }

    /// The classes in the sources of each input store, then of each class path store.
    fn compile_sources(&self) -> Vec<Vec<Arc<ClassShape>>> {
        let stores = || self.loader.input_stores().chain(&self.loader.class_path);
        let mut types = Types::new(stores().flat_map(|store| store.units().iter().flatten()), self);
        let mut files = 0..;
        let compile = |store: &Store| {
            let own = files.by_ref().take(store.units().iter().flatten().count());
            own.flat_map(|file| source::shapes_of(&mut types, file, self.release())).map(Arc::new).collect()
        };
        stores().map(compile).collect()
    }

    fn add_store(&mut self, input: usize, store: &Store, from_source: Vec<Arc<ClassShape>>) -> Vec<Subject> {
        let (reading, earlier_problems) = (store.class_files(self.release()), self.problems.len());
        let unparsed = store.units().iter().filter_map(|unit| unit.as_ref().err());
        self.problems.extend(store.container.problems.iter().chain(&reading.problems).chain(unparsed).cloned());
        self.has_collection |= store.container.is_collection;
        let mut shapes = reading.shapes.clone();
        shapes.extend(from_source);
        let subjects = self.add_shapes(input, shapes, store.container.is_collection);
        if subjects.is_empty() && self.problems.len() == earlier_problems {
            let held = if self.inputs[input].is_empty() {
                "no Java class"
            } else {
                "only interfaces, which have no instances"
            };
            self.empty_inputs.push(ShapeError::new(&store.name, format_args!("it holds {held}")));
        }
        subjects
    }

    fn add_shapes(&mut self, input: usize, mut shapes: Vec<Arc<ClassShape>>, sort: bool) -> Vec<Subject> {
        let known = &mut self.inputs[input];
        known.reserve(shapes.len());
        let mut differing = Vec::new();
        shapes.retain(|shape| match known.get(&shape.name) {
            None => known.insert(shape.name.clone(), Arc::clone(shape)).is_none() && shape.kind != ClassKind::Interface,
            Some(first) => {
                differing.extend(Some(&first.name).filter(|_| !first.has_fields_of(shape)).cloned());
                false
            }
        });
        if let Some(name) = differing.first() {
            let others =
                if differing.len() > 1 { format!(" (and {} more)", differing.len() - 1) } else { String::new() };
            self.notes.push(format!(
                "{name}{others} is defined twice with different fields; using the first, class files before source"
            ));
        }
        if sort {
            shapes.sort_by(|a, b| a.name.cmp(&b.name));
        }
        shapes.into_iter().map(|shape| Subject::Class(Located { shape, input: Some(input) })).collect()
    }

    fn add_request(&mut self, input: usize, request: &Request) -> Result<Vec<Subject>, ShapeError> {
        match request {
            Request::Array(array) => Ok(vec![Subject::Array(array.clone())]),
            Request::Class(name) => {
                let mut notes = Vec::new();
                let found = super::by_name::find(self, name, &mut notes)?;
                self.notes.extend(notes);
                Ok(vec![Subject::Class(found)])
            }
            Request::Module(module) => {
                let (shapes, note) = self.platform.module(module)?;
                self.notes.extend(note);
                self.has_collection = true;
                Ok(self.add_shapes(input, shapes, true))
            }
            Request::Path(_) | Request::Source(_) => Ok(Vec::new()),
        }
    }

    /// The class with this binary name: from the input `near`, the other inputs, the JDK, or the class path.
    pub(crate) fn find(&self, name: &str, near: Option<usize>) -> Result<Option<Located>, ShapeError> {
        let mut inputs = near.into_iter().chain(0..self.inputs.len());
        if let Some(found) =
            inputs.find_map(|at| Some(Located { shape: Arc::clone(self.inputs[at].get(name)?), input: Some(at) }))
        {
            return Ok(Some(found));
        }
        let cached = self.elsewhere.borrow().get(name).cloned();
        let shape = match cached {
            Some(shape) => shape,
            None => {
                let shape = self.find_elsewhere(name)?;
                self.elsewhere.borrow_mut().insert(name.to_owned(), shape.clone());
                shape
            }
        };
        Ok(shape.map(|shape| Located { shape, input: None }))
    }

    fn find_elsewhere(&self, name: &str) -> Result<Option<Arc<ClassShape>>, ShapeError> {
        if let Some(shape) = self.platform.shape(name)? {
            return Ok(Some(shape));
        }
        let Some(stored) = self.class_file(name) else { return Ok(self.class_path_sources.get(name).cloned()) };
        let (shape, _) = stored.read(&mut Inflater::default(), |class| class.shape(self.release()))?;
        Ok(Some(shape).filter(|shape| shape.name == name).map(Arc::new))
    }

    pub(super) fn class_file(&self, name: &str) -> Option<Stored<'a>> {
        let internal_name = name.replace('.', "/");
        let find = |store: &'a Store| store.container.find(&internal_name, self.release());
        let listed = self.loader.input_stores().chain(&self.loader.class_path).find_map(find);
        listed.or_else(|| self.loader.linked().iter().find_map(find)).map(Stored::Entry)
    }

    /// The binary names of all known classes that match:
    /// those of the inputs and the class path, and those of the JDK.
    pub(super) fn names(&self, query: Query) -> Result<[Vec<String>; 2], ShapeError> {
        let passes = |name: &&str| query.matches(name.as_bytes());
        let read =
            self.inputs.iter().chain([&self.class_path_sources]).flat_map(|classes| classes.keys().map(String::as_str));
        let listed = self
            .loader
            .class_path
            .iter()
            .flat_map(|store| store.container.class_files(self.release()))
            .map(|entry| entry.internal_name());
        let mut own: Vec<String> = read.chain(listed).filter(passes).map(|name| name.replace('/', ".")).collect();
        own.sort();
        own.dedup();
        Ok([own, self.platform.names(query)?])
    }

    /// Where a class that was not found could come from.
    pub(crate) fn advice_on_missing(&self, name: &str) -> String {
        let simple_name = name.rsplit('.').next().unwrap_or(name);
        let is_jdk_name = ["java.", "javax.", "jdk.", "sun."].iter().any(|prefix| name.starts_with(prefix));
        let advice = "give its jar or folder with --class-path";
        let mut unreadable = self.loader.class_path.iter().flat_map(|store| {
            store.container.problems.iter().chain(store.units().iter().filter_map(|unit| unit.as_ref().err()))
        });
        if let Some(problem) = unreadable.next() {
            return format!("{advice}, of which {} cannot be read", problem.place);
        }
        match self.core_class(simple_name) {
            _ if is_jdk_name && self.platform.builtin_release().is_some() => {
                format!("only java.base is built in, so give a JDK {} with --java-home, or {advice}", self.release())
            }
            Some(core) if !is_jdk_name => format!("{advice}, or import {core} if that is meant"),
            _ => advice.to_owned(),
        }
    }
}

impl Compiled for Catalog<'_> {
    fn outline(&self, name: &str) -> Option<Outline> {
        let in_class_file = || {
            let read =
                self.class_file(name)?.read(&mut Inflater::default(), |class| Ok((class.name()?, class.outline()?)));
            read.ok().filter(|(own_name, _)| own_name == name).map(|(_, outline)| outline)
        };
        self.platform.outline(name).or_else(in_class_file)
    }

    fn core_class(&self, simple_name: &str) -> Option<String> {
        let mut names = self.platform.names(Query::Exactly(simple_name)).ok()?;
        names.retain(|name| {
            is_core_class(name) && self.platform.outline(name).is_some_and(|outline| outline.access == Access::Open)
        });
        names.pop().filter(|_| names.is_empty())
    }
}
