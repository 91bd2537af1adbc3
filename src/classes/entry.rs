//! One class file in a folder or an archive.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::ShapeError;
use super::archive::{Archive, Inflater, Item};
use crate::input::{self, Contents};

/// The largest class file in any JDK is under 1 MiB.
pub(super) const MAX_CLASS_SIZE: u64 = 64 << 20;

pub(super) enum Location {
    File(PathBuf),
    Loaded(Contents),
    Archived(Arc<Archive>, Item),
}

/// One class file, not yet read.
pub struct Entry {
    /// The path in its archive or folder.
    pub(super) path: String,
    /// Where in `path` the class's own name starts.
    pub(super) name_start: usize,
    /// In a multi-release jar, the oldest release that uses this entry; else 0.
    pub(super) from_release: u8,
    pub(super) location: Location,
}

impl Entry {
    pub(super) fn archived(archive: &Arc<Archive>, path: String, item: Item) -> Self {
        Self { path, name_start: 0, from_release: 0, location: Location::Archived(Arc::clone(archive), item) }
    }

    /// The name that a class loader would find it under: `java/util/HashMap`.
    pub(super) fn internal_name(&self) -> &str {
        let name = &self.path[self.name_start..];
        name.strip_suffix(".class").unwrap_or(name)
    }

    pub fn read<'a>(&'a self, inflater: &'a mut Inflater) -> Result<&'a [u8], ShapeError> {
        match &self.location {
            Location::Loaded(bytes) => Ok(bytes),
            Location::Archived(archive, item) => {
                archive.read(item, MAX_CLASS_SIZE, inflater).map_err(|cause| ShapeError::new(self, cause))
            }
            Location::File(path) => match input::read(path)? {
                bytes if bytes.len() as u64 > MAX_CLASS_SIZE => Err(ShapeError::new(
                    self,
                    format_args!("it is above the limit of {} MiB for a class file", MAX_CLASS_SIZE >> 20),
                )),
                bytes => Ok(inflater.hold(bytes.to_vec())),
            },
        }
    }
}

/// As messages name it: `app.jar!/com/acme/Order.class`.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Location::File(path) => path.display().fmt(f),
            Location::Loaded(_) => self.path.fmt(f),
            Location::Archived(archive, _) => write!(f, "{}!/{}", archive.name, self.path),
        }
    }
}
