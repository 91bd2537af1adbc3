//! Where Maven and Gradle put a project's classes. Their build files are not run or read.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::CheckError;

const POM: &str = "pom.xml";

struct Tool {
    /// The files that mark the root of a build.
    build_files: &'static [&'static str],
    /// The folders of a module's main classes.
    outputs: &'static [&'static str],
    /// The command that fills them.
    compile: &'static str,
}

const TOOLS: [Tool; 2] = [
    Tool { build_files: &[POM], outputs: &["target/classes"], compile: "mvn compile" },
    Tool {
        build_files: &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"],
        outputs: &[
            "build/classes/java/main",
            "build/classes/kotlin/main",
            "build/classes/kotlin/jvm/main",
            "build/classes/groovy/main",
            "build/classes/scala/main",
        ],
        compile: "gradle classes",
    },
];

/// Folders that hold the build's own logic, samples for its tests, or other people's code.
const NOT_MODULES: [&str; 6] = ["buildSrc", "build-logic", "node_modules", "src/main", "src/test", "src/it"];

/// What a build has written, unless a module happens to be called so.
const OUTPUT_ROOTS: [&str; 2] = ["target", "build"];

/// The modules of a build.
pub(super) struct Build {
    pub(super) class_folders: Vec<PathBuf>,
    /// Those that have Java sources, but no classes.
    pub(super) unbuilt: Vec<PathBuf>,
}

impl Tool {
    fn builds(&self, folder: &Path) -> bool {
        self.build_files.iter().any(|file| folder.join(file).is_file())
    }

    /// A Gradle module needs no build file of its own, so a module is known by its output.
    fn survey(&self, root: &Path) -> Build {
        let mut build = Build { class_folders: Vec::new(), unbuilt: Vec::new() };
        let folders = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(may_hold_modules);
        for module in folders.flatten().map(DirEntry::into_path) {
            let outputs = self.outputs.iter().map(|output| module.join(output));
            let filled: Vec<PathBuf> = outputs.filter(|output| holds_classes(output)).collect();
            if filled.is_empty() && module.join("src/main/java").is_dir() {
                build.unbuilt.push(module);
            }
            build.class_folders.extend(filled);
        }
        build
    }
}

pub(super) fn is_root(folder: &Path) -> bool {
    TOOLS.iter().any(|tool| tool.builds(folder))
}

/// The build at `root`. Of two tools that both build it, the first with any classes counts.
pub(super) fn find(root: &Path) -> Result<Build, CheckError> {
    let mut tools = TOOLS.iter().filter(|tool| tool.builds(root)).peekable();
    let command = tools.peek().ok_or_else(|| CheckError::NoBuild(root.to_owned()))?.compile;
    let built = tools.map(|tool| tool.survey(root)).find(|build| !build.class_folders.is_empty());
    built.ok_or_else(|| CheckError::NotBuilt { root: root.to_owned(), command })
}

/// The folder of the Maven module that `path` is in, whether or not `path` exists yet.
pub(super) fn maven_module_of(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path).ok()?.ancestors().find(|folder| is_maven_module(folder))?.canonicalize().ok()
}

pub(super) fn is_maven_module(folder: &Path) -> bool {
    folder.join(POM).is_file()
}

fn may_hold_modules(entry: &DirEntry) -> bool {
    let is_any_of = |names: &[&str]| names.iter().any(|name| entry.path().ends_with(name));
    let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_passed_over =
        || is_hidden || is_any_of(&NOT_MODULES) || (is_any_of(&OUTPUT_ROOTS) && !is_root(entry.path()));
    entry.depth() == 0 || (entry.file_type().is_dir() && !is_passed_over())
}

fn holds_classes(folder: &Path) -> bool {
    WalkDir::new(folder).into_iter().flatten().any(|entry| entry.path().extension().is_some_and(|end| end == "class"))
}
