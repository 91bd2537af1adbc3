//! One of JDK 8's own jars. `rt.jar` has 20,000 entries, and most runs want three of them.

use std::cell::{Cell, OnceCell};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::ShapeError;
use super::archive::{Archive, Item};
use super::entry::Entry;
use crate::input::{self, Blob};

/// An index costs about as much as this many passes over the directory.
const SEARCHES_BEFORE_INDEXING: u32 = 10;

pub(super) struct BootJar {
    archive: Arc<Archive>,
    searches: Cell<u32>,
    index: OnceCell<Result<HashMap<Vec<u8>, Item>, ShapeError>>,
}

impl BootJar {
    pub(super) fn open(path: &Path) -> Result<Self, ShapeError> {
        let archive = Archive::open(input::name_of(path), Blob::open(path)?)?;
        Ok(Self { archive: Arc::new(archive), searches: Cell::new(0), index: OnceCell::new() })
    }

    pub(super) fn find(&self, internal_name: &str) -> Result<Option<Entry>, ShapeError> {
        if self.searches.replace(self.searches.get().saturating_add(1)) < SEARCHES_BEFORE_INDEXING {
            return Ok(self.classes(|name| name == internal_name.as_bytes())?.pop());
        }
        let index = self.index.get_or_init(|| {
            let mut index = HashMap::default();
            self.archive.list(|path, item| _ = index.insert(path.to_vec(), item)).map(|()| index)
        });
        let path = format!("{internal_name}.class");
        let item = index.as_ref().map_err(Clone::clone)?.get(path.as_bytes());
        Ok(item.map(|&item| Entry::archived(&self.archive, path, item)))
    }

    /// The classes whose name, as in `java/util/HashMap`, passes `test`.
    pub(super) fn classes(&self, test: impl Fn(&[u8]) -> bool) -> Result<Vec<Entry>, ShapeError> {
        let mut found = Vec::new();
        self.archive.list(|path, item| {
            if path.strip_suffix(b".class").is_some_and(&test) {
                found.push(Entry::archived(&self.archive, String::from_utf8_lossy(path).into_owned(), item));
            }
        })?;
        Ok(found)
    }
}
