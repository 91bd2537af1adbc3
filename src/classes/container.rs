//! The class files and sources in one input: a file, a folder, a jar or a jmod.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashMapExt};

use super::archive::{Archive, Inflater, Item, Slice};
use super::entry::{Entry, Location, MAX_CLASS_SIZE};
use super::manifest::{self, Manifest};
use super::{ShapeError, class_file};
use crate::input::{self, Contents};
use crate::vm::Release;

const MAX_NESTED_ARCHIVE_SIZE: u64 = 1 << 30;
/// An ear holds wars, which hold jars: that is three.
const MAX_ARCHIVE_DEPTH: usize = 5;
/// All that is read of an archive may come to this, plus `MAX_RATIO` times the archive's size.
const INFLATION_ALLOWANCE: u64 = 128 << 20;
const MAX_RATIO: u64 = 30;

const ARCHIVE_ENDINGS: [&str; 5] = [".jar", ".war", ".ear", ".jmod", ".aar"];
const CLASS_ROOTS: [&str; 2] = ["BOOT-INF/classes/", "WEB-INF/classes/"];
const JMOD_ROOT: &str = "classes/";
const VERSIONS: &str = "META-INF/versions/";

/// A Java source file, not yet read.
pub(super) enum SourceFile {
    At(PathBuf),
    Loaded { path: PathBuf, bytes: Contents },
}

#[derive(Default)]
pub struct Container {
    /// In the order that a class loader searches, with the newest version of a class first.
    entries: Vec<Entry>,
    /// Hashes of the entries' names, each with its place in `entries`, sorted.
    index: OnceLock<Vec<(u64, usize)>>,
    pub(super) sources: Vec<SourceFile>,
    /// What the manifests' `Class-Path` names.
    pub(super) class_path: Vec<PathBuf>,
    /// Whether this is one of the JDK's own jars or jmods.
    pub(super) in_jdk: bool,
    /// Whether this is a folder or an archive.
    pub(super) is_collection: bool,
    /// The parts that could not be opened. The rest is still usable.
    pub problems: Vec<ShapeError>,
}

impl Container {
    /// Opens a folder, or a file by what it holds; `-` is standard input.
    pub fn open(path: &Path) -> Result<Self, ShapeError> {
        let mut container = Self::default();
        if path.is_dir() {
            container.add_folder(path);
            return Ok(container);
        }
        let (name, bytes) = (input::name_of(path), input::read(path)?);
        if bytes.starts_with(&class_file::MAGIC) || has_ending(&name, &[".class"]) {
            container.entries.push(Entry {
                path: name,
                name_start: 0,
                from_release: 0,
                location: Location::Loaded(bytes),
            });
        } else if bytes.starts_with(b"PK\x03\x04")
            || has_ending(&name, &ARCHIVE_ENDINGS)
            || has_ending(&name, &[".zip"])
        {
            container.add_archive_file(path, bytes)?;
        } else if has_ending(&name, &[".kt", ".kts", ".scala", ".groovy"]) {
            return Err(ShapeError::new(name, "only Java is read as source; give the compiled classes or the jar"));
        } else {
            container.sources.push(SourceFile::Loaded { path: path.to_owned(), bytes });
        }
        Ok(container)
    }

    /// Whether the release decides which entries count.
    pub(super) fn is_multi_release(&self) -> bool {
        self.entries.iter().any(|entry| entry.from_release != 0)
    }

    /// The class files that `release` would use, in order.
    pub fn class_files(&self, release: Release) -> Vec<&Entry> {
        let mut newest: HashMap<&str, u8> = HashMap::new();
        for entry in self.entries.iter().filter(|entry| entry.from_release != 0 && is_for(entry, release)) {
            newest.entry(entry.internal_name()).or_insert(entry.from_release);
        }
        let is_used = |entry: &&Entry| entry.from_release == newest.get(entry.internal_name()).copied().unwrap_or(0);
        self.entries.iter().filter(is_used).collect()
    }

    /// The entry that a class loader of `release` would find under `java/util/HashMap`.
    pub(super) fn find(&self, internal_name: &str, release: Release) -> Option<&Entry> {
        let hash = |name: &str| std::hash::BuildHasher::hash_one(&foldhash::fast::FixedState::default(), name);
        let index = self.index.get_or_init(|| {
            let mut index: Vec<_> = self.entries.iter().map(|entry| hash(entry.internal_name())).zip(0..).collect();
            index.sort_unstable();
            index
        });
        let wanted = hash(internal_name);
        let candidates =
            index[index.partition_point(|&(hash, _)| hash < wanted)..].iter().take_while(|&&(hash, _)| hash == wanted);
        candidates
            .map(|&(_, at)| &self.entries[at])
            .find(|entry| entry.internal_name() == internal_name && is_for(entry, release))
    }

    fn add_folder(&mut self, root: &Path) {
        self.is_collection = true;
        let is_wanted = |entry: &walkdir::DirEntry| {
            let hidden = entry.file_name().as_encoded_bytes().starts_with(b".") || entry.file_name() == "__MACOSX";
            // A JVM reads the versioned classes of jars only.
            entry.depth() == 0 || !(hidden || entry.path().ends_with(VERSIONS))
        };
        let mut archives = Vec::new();
        for entry in
            walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted)
        {
            let file = match entry {
                Ok(entry) if entry.file_type().is_file() => entry.into_path(),
                Err(error) if error.loop_ancestor().is_none() && !error.path().is_some_and(is_stray_link) => {
                    self.problems.push(ShapeError::new(root.display(), error));
                    continue;
                }
                _ => continue,
            };
            let path =
                file.strip_prefix(root).unwrap_or(&file).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            if path.ends_with(".class") {
                self.entries.push(Entry {
                    name_start: class_root(&path),
                    path,
                    from_release: 0,
                    location: Location::File(file),
                });
            } else if has_ending(&path, &[".java"]) {
                self.sources.push(SourceFile::At(file));
            } else if has_ending(&path, &ARCHIVE_ENDINGS) {
                archives.push(file);
            }
        }
        for path in archives {
            let added =
                input::read(&path).map_err(ShapeError::from).and_then(|bytes| self.add_archive_file(&path, bytes));
            self.problems.extend(added.err());
        }
    }

    fn add_archive_file(&mut self, path: &Path, bytes: Contents) -> Result<(), ShapeError> {
        let mut budget = Some(INFLATION_ALLOWANCE + MAX_RATIO * bytes.len() as u64);
        self.is_collection = true;
        let kept = self.entries.len();
        let added = self.add_archive(input::name_of(path), bytes.into(), 1, &mut budget);
        let manifest = added.inspect_err(|_| self.entries.truncate(kept))?;
        self.class_path.extend(manifest.class_path(path));
        let is_named =
            |start: &str| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(start.as_bytes()));
        self.in_jdk =
            path.extension().is_some_and(|ending| ending == "jmod") && (is_named("java.") || is_named("jdk."));
        Ok(())
    }

    /// `budget` is what may still be inflated; `None` once it is overdrawn.
    fn add_archive(
        &mut self,
        name: String,
        bytes: Slice,
        depth: usize,
        budget: &mut Option<u64>,
    ) -> Result<Manifest, ShapeError> {
        let archive = Arc::new(Archive::open(name, bytes)?);
        let (mut classes, mut nested, mut manifest) = (Vec::new(), Vec::new(), None);
        archive.list(|path, item| {
            let path = String::from_utf8_lossy(path);
            let list = match &*path {
                manifest::PATH => return manifest = Some(item),
                // A jmod's other sections hold tools and libraries, such as jrt-fs.jar.
                _ if path.starts_with("__MACOSX/") || (archive.is_jmod() && !path.starts_with(JMOD_ROOT)) => return,
                _ if path.ends_with(".class") => &mut classes,
                _ if has_ending(&path, &ARCHIVE_ENDINGS) => &mut nested,
                _ => return,
            };
            *budget = budget.and_then(|left| left.checked_sub(item.size()));
            list.push((path.into_owned(), item));
        })?;
        if budget.is_none() {
            let limit = format!("{} MiB plus {MAX_RATIO} times its own size", INFLATION_ALLOWANCE >> 20);
            return Err(ShapeError::new(
                &archive.name,
                format_args!("it inflates to more than the limit of {limit}, like a zip bomb"),
            ));
        }
        let in_archive = |path: &str, cause: String| ShapeError::new(format_args!("{}!/{path}", archive.name), cause);
        let manifest =
            manifest.map(|item| archive.read(&item, MAX_CLASS_SIZE, &mut Inflater::default()).map(Manifest::parse));
        let manifest = manifest.transpose().map_err(|cause| in_archive(manifest::PATH, cause))?.unwrap_or_default();

        self.add_classes(&archive, classes, manifest.multi_release);
        for (path, item) in nested {
            let added = match archive.nested(&item, MAX_NESTED_ARCHIVE_SIZE) {
                _ if depth == MAX_ARCHIVE_DEPTH => {
                    Err(in_archive(&path, format!("archives are nested above the limit of {depth} deep")))
                }
                Ok(bytes) => self.add_archive(format!("{}!/{path}", archive.name), bytes, depth + 1, budget),
                Err(cause) => Err(in_archive(&path, cause)),
            };
            match added {
                Err(error) if budget.is_none() => return Err(error),
                added => self.problems.extend(added.err()),
            }
        }
        Ok(manifest)
    }

    fn add_classes(&mut self, archive: &Arc<Archive>, classes: Vec<(String, Item)>, multi_release: bool) {
        let first = self.entries.len();
        // Of two entries with one name, a JVM finds the later.
        for (path, item) in classes.into_iter().rev() {
            let root = if archive.is_jmod() { JMOD_ROOT.len() } else { class_root(&path) };
            let (from_release, name_start) =
                match path[root..].strip_prefix(VERSIONS).and_then(|rest| rest.split_once('/')) {
                    None => (0, root),
                    Some((version, name)) => match version.parse() {
                        Ok(version @ 8..) if multi_release => (version, path.len() - name.len()),
                        _ => continue,
                    },
                };
            self.entries.push(Entry { name_start, from_release, ..Entry::archived(archive, path, item) });
        }
        if multi_release {
            self.entries[first..].sort_by_key(|entry| std::cmp::Reverse(entry.from_release));
        }
    }
}

fn is_for(entry: &Entry, release: Release) -> bool {
    entry.from_release == 0 || (release.reads_multi_release_jars() && Release::new(entry.from_release) <= Some(release))
}

/// A dangling link that could not have led to classes: an editor's lock, or one to another kind of file.
fn is_stray_link(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let could_hold_classes = has_ending(&name, &[".class", ".java"]) || has_ending(&name, &ARCHIVE_ENDINGS);
    path.is_symlink() && (name.starts_with('.') || !could_hold_classes)
}

fn class_root(path: &str) -> usize {
    CLASS_ROOTS.iter().find(|root| path.starts_with(*root)).map_or(0, |root| root.len())
}

fn has_ending(name: &str, endings: &[&str]) -> bool {
    let ends_with = |ending: &&str| {
        name.len()
            .checked_sub(ending.len())
            .is_some_and(|at| name.as_bytes()[at..].eq_ignore_ascii_case(ending.as_bytes()))
    };
    endings.iter().any(ends_with)
}
