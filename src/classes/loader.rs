//! Opens the inputs once, and reads them for any release.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use crate::input::Encoding;

use super::catalog::Catalog;
use super::platform::{Platform, jars_in};
use super::store::Store;
use super::{Jdk, Request, ShapeError};
use crate::vm::Edition;

/// Where to look for what the inputs refer to, and how to read source.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// Jars and folders, of classes or of source, that supply superclasses. `lib/*` is every jar in `lib`.
    pub class_path: Vec<PathBuf>,
    /// The JDK to take JDK classes from, if it is of the release asked for. Else they are built in.
    pub jdk: Option<Jdk>,
    /// The encoding of source files that have no byte-order mark; UTF-8 by default.
    pub encoding: Option<Encoding>,
}

/// A request, with its file open.
pub(super) enum Opened {
    Store(Box<Store>),
    Other(Request),
}

/// The inputs of one job.
pub struct Loader {
    pub(super) inputs: Vec<Result<Opened, ShapeError>>,
    pub(super) class_path: Vec<Store>,
    /// What the manifests' `Class-Path` adds; opened when a class is found nowhere else.
    linked: OnceCell<Vec<Store>>,
    pub(super) notes: Vec<String>,
    options: LoadOptions,
}

impl Loader {
    /// Opens the files of `requests` and of the class path. An input that cannot be opened becomes
    /// a problem in each catalog, so that the others are still laid out.
    pub fn open(requests: Vec<Request>, options: LoadOptions) -> Result<Self, ShapeError> {
        let encoding = options.encoding.unwrap_or_default();
        let open = |request| match request {
            Request::Path(path) => Store::open(&path, encoding).map(|store| Opened::Store(store.into())),
            Request::Source(text) => Ok(Opened::Store(Store::of_source(text).into())),
            other => Ok(Opened::Other(other)),
        };
        let (mut class_path, mut notes) = (Vec::new(), Vec::new());
        for path in options.class_path.iter().flat_map(|entry| expand_wildcard(entry)) {
            if path.exists() {
                class_path.push(Store::open(&path, encoding)?.without_compiled_sources());
            } else {
                // Build tools list folders that they have not made, and a JVM passes over them.
                notes.push(format!("the class path entry {} does not exist", path.display()));
            }
        }
        Ok(Self {
            inputs: requests.into_iter().map(open).collect(),
            class_path,
            linked: OnceCell::new(),
            notes,
            options,
        })
    }

    /// The classes asked for, as a VM of this release or [`Edition`] would load them.
    pub fn catalog(&self, edition: impl Into<Edition>) -> Result<Catalog<'_>, ShapeError> {
        let edition = edition.into();
        let platform = match self.options.jdk.as_ref().filter(|jdk| jdk.release == edition.release) {
            Some(jdk) => Platform::installed(jdk, edition)?,
            None => Platform::builtin(edition),
        };
        Ok(Catalog::read(self, platform, edition))
    }

    pub(super) fn input_stores(&self) -> impl Iterator<Item = &Store> {
        self.inputs.iter().filter_map(|input| if let Ok(Opened::Store(store)) = input { Some(&**store) } else { None })
    }

    pub(super) fn linked(&self) -> &[Store] {
        self.linked.get_or_init(|| {
            let mut paths: Vec<PathBuf> = self
                .input_stores()
                .chain(&self.class_path)
                .flat_map(|store| store.container.class_path.clone())
                .collect();
            let (mut seen, mut stores) = (foldhash::HashSet::default(), Vec::new());
            let mut next = 0;
            while let Some(path) = paths.get(next) {
                next += 1;
                // Only jars are followed: `Class-Path: .` would otherwise walk all that lies below.
                let unseen = path.canonicalize().ok().filter(|path| path.is_file() && seen.insert(path.clone()));
                if let Some(store) = unseen.and_then(|path| Store::open(&path, Encoding::UTF_8).ok()) {
                    paths.extend(store.container.class_path.clone());
                    stores.push(store);
                }
            }
            stores
        })
    }
}

fn expand_wildcard(entry: &Path) -> Vec<PathBuf> {
    if entry.ends_with("*") { jars_in(&entry.with_file_name(".")) } else { vec![entry.to_owned()] }
}
