//! The JDK's own classes, from an installed JDK or from the built-in shapes.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::archive::Inflater;
use super::builtin::{self, Builtin};
use super::class_file::{self, ClassFile};
use super::container::{Container, Entry};
use super::image::{BASE_MODULE, Image, Resource};
use super::jdk::Storage;
use super::model::is_java_package;
use super::outline::Outline;
use super::{ClassShape, Jdk, ShapeError, parallel};
use crate::input;
use crate::vm::Release;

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
        let bytes = match &self {
            Self::Entry(entry) => entry.read(inflater)?,
            Self::Resource(image, resource) => image.read(resource, inflater)?,
        };
        ClassFile::parse(bytes).and_then(|class| take(&class)).map_err(|cause| match self {
            Self::Entry(entry) => ShapeError::new(entry, cause),
            Self::Resource(image, resource) => ShapeError::new(image.place(&resource), cause),
        })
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
    Jars(Vec<(PathBuf, OnceCell<Result<Container, ShapeError>>)>),
    Builtin(Builtin),
}

pub(super) struct Platform {
    release: Release,
    classes: Classes,
}

impl Platform {
    pub(super) fn builtin(release: Release) -> Self {
        Self { release, classes: Classes::Builtin(Builtin::nearest(release)) }
    }

    pub(super) fn installed(jdk: &Jdk) -> Result<Self, ShapeError> {
        let classes = match &jdk.storage {
            Storage::Image(path) => Classes::Image(Image::new(input::name_of(path), input::read(path)?)?),
            Storage::Jars(lib) => {
                let mut jars = [jars_in(lib), jars_in(&lib.join("ext"))].concat();
                jars.sort_by_key(|jar| !jar.ends_with("rt.jar"));
                Classes::Jars(jars.into_iter().map(|jar| (jar, OnceCell::new())).collect())
            }
        };
        Ok(Self { release: jdk.release, classes })
    }

    /// The release that the built-in shapes are from, if they are in use.
    pub(super) fn builtin_release(&self) -> Option<Release> {
        if let Classes::Builtin(builtin) = &self.classes { Some(builtin.release) } else { None }
    }

    pub(super) fn shape(&self, name: &str) -> Result<Option<ClassShape>, ShapeError> {
        match &self.classes {
            Classes::Builtin(builtin) => Ok(builtin.find(name)),
            _ => self.stored(name)?.map(|class| shape_of(class, self.release, &mut Inflater::default())).transpose(),
        }
    }

    pub(super) fn outline(&self, name: &str) -> Option<Outline> {
        match &self.classes {
            Classes::Builtin(builtin) => builtin.outline(name),
            _ => self.stored(name).ok()??.read(&mut Inflater::default(), |class| class.outline()).ok(),
        }
    }

    /// The binary names of the classes whose name without the package passes `test`, sorted.
    pub(super) fn names(&self, test: impl Fn(&[u8]) -> bool) -> Result<Vec<String>, ShapeError> {
        let passes = |name: &str| test(name.rsplit(['.', '/']).next().unwrap_or(name).as_bytes());
        let mut names: Vec<String> = match &self.classes {
            Classes::Builtin(builtin) => builtin.names().filter(|name| passes(name)).map(str::to_owned).collect(),
            Classes::Image(image) => image
                .classes_named(&test)
                .into_iter()
                .map(|found| Stored::Resource(image, found).binary_name())
                .collect(),
            Classes::Jars(_) => {
                let found = self.runtime_jar()?.into_iter().filter(|entry| passes(entry.internal_name()));
                found.map(|entry| Stored::Entry(entry).binary_name()).collect()
            }
        };
        names.sort();
        Ok(names)
    }

    /// Every class of a module, and what a person should know about that list.
    pub(super) fn module(&self, module: &str) -> Result<(Vec<ClassShape>, Option<String>), ShapeError> {
        let refuse = |cause: String| Err(ShapeError::new(format_args!("module {module}"), cause));
        let (stored, note): (Vec<Stored>, _) = match &self.classes {
            Classes::Image(image) => match image.classes_in(module) {
                classes if classes.is_empty() => {
                    return refuse(format!("this JDK has no such module; it has {}", image.modules().join(", ")));
                }
                classes => (classes.into_iter().map(|class| Stored::Resource(image, class)).collect(), None),
            },
            Classes::Jars(_) if module == BASE_MODULE => {
                let note = "JDK 8 has no modules; showing all of rt.jar".to_owned();
                (self.runtime_jar()?.into_iter().map(Stored::Entry).collect(), Some(note))
            }
            Classes::Jars(_) => return refuse("JDK 8 has no modules; name its classes or one of its jars".to_owned()),
            Classes::Builtin(builtin) if module == BASE_MODULE => {
                let note = format!(
                    "no JDK {} is at hand, so only java.base's java.* classes are shown; --java-home gives all",
                    self.release
                );
                return Ok((builtin.names().filter_map(|name| builtin.find(name)).collect(), Some(note)));
            }
            Classes::Builtin(_) => {
                return refuse(format!("only java.base is built in; give a JDK {} with --java-home", self.release));
            }
        };
        let release = self.release;
        let shapes = parallel::map(&stored, CLASS_BATCH, |class, inflater| shape_of(*class, release, inflater));
        Ok((shapes.into_iter().collect::<Result<_, _>>()?, note))
    }

    fn stored(&self, name: &str) -> Result<Option<Stored<'_>>, ShapeError> {
        let internal_name = name.replace('.', "/");
        if let Classes::Image(image) = &self.classes {
            return Ok(image.find(&internal_name).map(|found| Stored::Resource(image, found)));
        }
        let found = self.jars().find_map(|jar| jar.map(|jar| jar.find(&internal_name, self.release)).transpose());
        Ok(found.transpose()?.map(Stored::Entry))
    }

    fn jars(&self) -> impl Iterator<Item = Result<&Container, ShapeError>> {
        let jars = if let Classes::Jars(jars) = &self.classes { jars.as_slice() } else { &[] };
        jars.iter().map(|(path, opened)| opened.get_or_init(|| Container::open(path)).as_ref().map_err(Clone::clone))
    }

    fn runtime_jar(&self) -> Result<Vec<&Entry>, ShapeError> {
        Ok(self.jars().next().transpose()?.map(|jar| jar.class_files(self.release)).unwrap_or_default())
    }
}

fn shape_of(class: Stored, release: Release, inflater: &mut Inflater) -> Result<ClassShape, ShapeError> {
    class.read(inflater, |class| Ok(ClassShape { in_jdk: true, ..class.shape(release)?.0 }))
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
        let platform = Platform::installed(self)?;
        let mut wanted = platform.names(|_| true)?;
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
