//! Where a class that was not found could come from.

use super::Catalog;
use super::platform::Platform;
use super::source::Compiled;
use crate::shape::without_package;
use crate::vm::Release;

const CLASS_PATH: &str = "give its jar or folder with --class-path";

/// The packages that only a JDK defines classes in.
const JDK_ONLY: [&str; 5] = ["java.", "jdk.", "sun.", "com.sun.org.apache.", "com.sun.tools."];
/// Those of Java EE and its successor. They sound like the JDK's, but a server or a library supplies them.
const ENTERPRISE: [&str; 2] = ["javax.", "jakarta."];

impl Catalog<'_> {
    /// What to do about a class that was not found.
    pub(crate) fn advice_on_missing(&self, name: &str) -> String {
        let mut unreadable = self.loader.class_path().iter().flat_map(|store| {
            store.container.problems.iter().chain(store.texts().iter().flat_map(|text| &text.problems))
        });
        if let Some(problem) = unreadable.next() {
            return format!("{CLASS_PATH}, of which {} cannot be read", problem.place);
        }
        let release = self.release();
        let is_in = |packages: &[&str]| packages.iter().any(|package| name.starts_with(package));
        let has_it = |&other: &Release| matches!(Platform::builtin(other.into()).shape(name), Ok(Some(_)));
        let may_be_jdks = is_in(&JDK_ONLY) || is_in(&ENTERPRISE) || is_in(&["org.omg.", "com.sun."]);
        // A class file names its superclass in full.
        let has_source = self.loader.input_stores().iter().any(|store| !store.container.sources.is_empty());
        let may_lack_import = has_source && !is_in(&JDK_ONLY);
        match [release, Release::OLDEST, Release::NEWEST].into_iter().filter(|_| may_be_jdks).find(has_it) {
            Some(same) if same == release => {
                format!("the JDK at hand lacks its module; give a whole JDK {release} with --java-home")
            }
            Some(other) => {
                format!("it is in JDK {other} and not in JDK {release}; name its JDK with --jdk, or {CLASS_PATH}")
            }
            None if is_in(&JDK_ONLY) && self.platform.builtin_release().is_some() => {
                format!(
                    "it is not among the built-in classes, so give a JDK {release} with --java-home, or {CLASS_PATH}"
                )
            }
            None if is_in(&ENTERPRISE) => format!(
                "it is in no JDK, and a build leaves such a provided dependency out of its archive; {CLASS_PATH}"
            ),
            None => match self.core_class(without_package(name)).filter(|_| may_lack_import) {
                Some(core) => format!("{CLASS_PATH}, or import {core} if that is meant"),
                None => CLASS_PATH.to_owned(),
            },
        }
    }
}
