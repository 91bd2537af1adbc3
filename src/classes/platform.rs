//! The JDK's own classes, from an installed JDK or from the built-in shapes.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::Inflater;
use super::boot_jar::BootJar;
use super::builtin::{self, Builtin};
use super::class_file::{self, ClassFile};
use super::entry::Entry;
use super::image::{BASE_MODULE, Image, Resource};
use super::jdk::Storage;
use super::outline::Outline;
use super::query::Query;
use super::{Jdk, ShapeError};
use crate::input;
use crate::parallel;
use crate::shape::ClassShape;
use crate::shape::{OBJECT, is_java_package};
use crate::vm::{Edition, Release};

/// How many class files a thread takes at a time.
pub(super) const CLASS_BATCH: usize = 128;

/// JDK 8 has no modules. These packages, and those below them, became java.base's `java.*`...
const BASE_PACKAGES: [&str; 9] = ["io", "lang", "math", "net", "nio", "security", "text", "time", "util"];
/// ...except for these.
const OTHER_PACKAGES: [&str; 4] = ["lang.instrument", "lang.management", "util.logging", "util.prefs"];

/// A class file, wherever it is.
#[derive(Clone, Copy)]
pub(super) enum Stored<'a> {
    Entry(&'a Entry),
    Resource(&'a Image, Resource<'a>),
}

impl Stored<'_> {
    pub(super) fn read<T>(
        self,
        inflater: &mut Inflater,
        take: impl FnOnce(&ClassFile) -> class_file::Result<T>,
    ) -> Result<T, ShapeError> {
        self.read_bytes(inflater, |bytes| take(&ClassFile::parse(bytes)?))
    }

    fn read_bytes<T>(
        self,
        inflater: &mut Inflater,
        take: impl FnOnce(&[u8]) -> class_file::Result<T>,
    ) -> Result<T, ShapeError> {
        match self {
            Self::Entry(entry) => take(entry.read(inflater)?).map_err(|cause| ShapeError::new(entry, cause)),
            Self::Resource(image, resource) => {
                take(image.read(&resource, inflater)?).map_err(|cause| ShapeError::new(image.place(&resource), cause))
            }
        }
    }

    fn binary_name(self) -> String {
        match self {
            Self::Entry(entry) => entry.internal_name().replace('/', "."),
            Self::Resource(_, resource) => format!("{}.{}", resource.package.replace('/', "."), resource.simple_name),
        }
    }
}

enum Classes {
    Image(Image),
    /// `rt.jar` first. Each is opened when a search reaches it.
    Jars(Vec<(PathBuf, OnceCell<Result<BootJar, ShapeError>>)>),
    Builtin(Builtin),
}

pub(super) struct Platform {
    release: Release,
    has_values: bool,
    classes: Classes,
}

impl Platform {
    pub(super) fn builtin(edition: Edition) -> Self {
        let release = edition.release;
        Self { release, has_values: edition.has_values(), classes: Classes::Builtin(Builtin::nearest(release)) }
    }

    pub(super) fn installed(jdk: &Jdk, edition: Edition) -> Result<Self, ShapeError> {
        let classes = match &jdk.storage {
            Storage::Image(path) => Classes::Image(Image::new(input::name_of(path), input::read(path)?)?),
            Storage::Jars(lib) => {
                let mut jars = [jars_in(lib), jars_in(&lib.join("ext"))].concat();
                jars.sort_by_key(|jar| !jar.ends_with("rt.jar"));
                Classes::Jars(jars.into_iter().map(|jar| (jar, OnceCell::new())).collect())
            }
        };
        Ok(Self { release: jdk.release, has_values: edition.has_values(), classes })
    }

    /// The release that the built-in shapes are from, if they are in use.
    pub(super) fn builtin_release(&self) -> Option<Release> {
        if let Classes::Builtin(builtin) = &self.classes { Some(builtin.release) } else { None }
    }

    pub(super) fn shape(&self, name: &str) -> Result<Option<Arc<ClassShape>>, ShapeError> {
        match &self.classes {
            Classes::Builtin(builtin) => Ok(builtin.find(name).map(|shape| self.vouched(shape))),
            _ => self.with_class(name, |class| shape_of(class, self.release, &mut Inflater::default()).map(Arc::new)),
        }
    }

    pub(super) fn outline(&self, name: &str) -> Option<Outline> {
        match &self.classes {
            Classes::Builtin(builtin) => builtin.outline(name),
            _ => self.with_class(name, |class| class.read(&mut Inflater::default(), |class| class.outline())).ok()?,
        }
    }

    /// The binary names of the classes that match, sorted.
    pub(super) fn names(&self, query: Query) -> Result<Vec<String>, ShapeError> {
        let passes = |name: &[u8]| query.matches(name);
        let mut names: Vec<String> = match &self.classes {
            Classes::Builtin(builtin) => {
                builtin.names().filter(|name| passes(name.as_bytes())).map(str::to_owned).collect()
            }
            Classes::Image(image) => image
                .classes_named(query)
                .into_iter()
                .map(|found| Stored::Resource(image, found).binary_name())
                .collect(),
            Classes::Jars(_) => {
                self.runtime_classes(passes)?.iter().map(|entry| Stored::Entry(entry).binary_name()).collect()
            }
        };
        names.sort();
        Ok(names)
    }

    /// Every class of a module, and what a person should know about that list.
    pub(super) fn module(&self, module: &str) -> Result<(Vec<Arc<ClassShape>>, Option<String>), ShapeError> {
        let refuse = |cause: String| Err(ShapeError::new(format_args!("module {module}"), cause));
        let entries;
        let (stored, note): (Vec<Stored>, _) = match &self.classes {
            Classes::Image(image) => match image.classes_in(module) {
                classes if classes.is_empty() => {
                    return refuse(format!("this JDK has no such module; it has {}", image.modules().join(", ")));
                }
                classes => (classes.into_iter().map(|class| self.loaded(image, class)).collect(), None),
            },
            Classes::Jars(_) if module == BASE_MODULE => {
                let note = "JDK 8 has no modules; showing all of rt.jar".to_owned();
                entries = self.runtime_classes(|_| true)?;
                (entries.iter().map(Stored::Entry).collect(), Some(note))
            }
            Classes::Jars(_) => return refuse("JDK 8 has no modules; name its classes or one of its jars".to_owned()),
            Classes::Builtin(builtin) if module == BASE_MODULE => {
                let note = format!(
                    "no JDK {} is at hand, so only java.base's java.* classes are shown; --java-home gives all",
                    self.release
                );
                return Ok((
                    builtin.names().filter_map(|name| self.vouched(builtin.find(name)?).into()).collect(),
                    Some(note),
                ));
            }
            Classes::Builtin(_) => {
                return refuse(format!("only java.base is built in; give a JDK {} with --java-home", self.release));
            }
        };
        let release = self.release;
        let shapes =
            parallel::map(&stored, CLASS_BATCH, |class, inflater| shape_of(*class, release, inflater).map(Arc::new));
        Ok((shapes.into_iter().collect::<Result<_, _>>()?, note))
    }

    /// Says so at a built-in class that is taken from another release.
    fn vouched(&self, mut shape: ClassShape) -> Arc<ClassShape> {
        let never_has_fields = matches!(shape.name.as_str(), OBJECT | "java.lang.Record" | "java.lang.Number");
        if let Some(other) = self.builtin_release().filter(|&built_in| built_in != self.release && !never_has_fields) {
            let release = self.release;
            shape.caveats.push(format!(
                "no JDK {release} is at hand, so its fields are JDK {other}'s; --java-home gives JDK {release}'s own"
            ));
        }
        Arc::new(shape)
    }

    fn with_class<T>(
        &self,
        name: &str,
        read: impl FnOnce(Stored) -> Result<T, ShapeError>,
    ) -> Result<Option<T>, ShapeError> {
        let internal_name = name.replace('.', "/");
        if let Classes::Image(image) = &self.classes {
            return image.find(&internal_name).map(|found| read(self.loaded(image, found))).transpose();
        }
        // Every class of the JDK is in a package.
        let mut jars = self.jars().take(if name.contains('.') { usize::MAX } else { 0 });
        let found = jars.find_map(|jar| jar.and_then(|jar| jar.find(&internal_name)).transpose());
        found.map(|entry| read(Stored::Entry(&entry?))).transpose()
    }

    fn loaded<'a>(&self, image: &'a Image, class: Resource<'a>) -> Stored<'a> {
        Stored::Resource(image, if self.has_values { image.under_preview(class) } else { class })
    }

    fn jars(&self) -> impl Iterator<Item = Result<&BootJar, ShapeError>> {
        let jars = if let Classes::Jars(jars) = &self.classes { jars.as_slice() } else { &[] };
        jars.iter().map(|(path, opened)| opened.get_or_init(|| BootJar::open(path)).as_ref().map_err(Clone::clone))
    }

    fn runtime_classes(&self, test: impl Fn(&[u8]) -> bool) -> Result<Vec<Entry>, ShapeError> {
        self.jars().next().map_or(Ok(Vec::new()), |runtime| runtime?.classes(test))
    }
}

fn shape_of(class: Stored, release: Release, inflater: &mut Inflater) -> Result<ClassShape, ShapeError> {
    class.read_bytes(inflater, |bytes| {
        Ok(ClassShape { in_jdk: true, compiled_for: None, ..ClassFile::skim(bytes)?.shape(release)?.0 })
    })
}

/// The jars directly in `folder`, sorted.
pub(super) fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut jars: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jar"))).collect();
    jars.sort();
    jars
}

/// Whether this is one of the `java.*` classes of java.base.
pub(super) fn is_core_class(name: &str) -> bool {
    let is_below =
        |package: &&str| name["java.".len()..].strip_prefix(package).is_some_and(|rest| rest.starts_with('.'));
    is_java_package(name)
        && BASE_PACKAGES.iter().any(is_below)
        && !OTHER_PACKAGES.iter().any(is_below)
        && !name.starts_with("java.net.http.")
}

impl Jdk {
    /// The table of this JDK's shapes, as `layouts/jdk/` holds it.
    #[doc(hidden)]
    pub fn shape_table(&self) -> Result<String, ShapeError> {
        let platform = Platform::installed(self, self.release.into())?;
        let mut wanted = platform.names(Query::Where(&|_| true))?;
        wanted.retain(|name| is_core_class(name) && !name.ends_with("package-info"));
        let mut lines = BTreeMap::new();
        while let Some(name) = wanted.pop() {
            if let (false, Some(shape), Some(outline)) =
                (lines.contains_key(&name), platform.shape(&name)?, platform.outline(&name))
            {
                lines.insert(name, builtin::write_line(&shape, &outline));
                wanted.extend(outline.supertypes);
            }
        }
        Ok(lines.into_values().collect())
    }
}
