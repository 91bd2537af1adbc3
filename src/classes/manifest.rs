//! The two things in a jar's manifest that decide which classes a JVM loads.

use std::path::{Path, PathBuf};

pub(super) const PATH: &str = "META-INF/MANIFEST.MF";

#[derive(Default)]
pub(super) struct Manifest {
    pub(super) multi_release: bool,
    class_path: String,
}

impl Manifest {
    pub(super) fn parse(bytes: &[u8]) -> Self {
        // A line that starts with a space continues the one before it.
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace("\n ", "");
        let main_section = || text.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(':'));
        let value = |key: &str| {
            main_section().find(|(name, _)| name.eq_ignore_ascii_case(key)).map_or("", |(_, value)| value.trim())
        };
        Self {
            multi_release: value("Multi-Release").eq_ignore_ascii_case("true"),
            class_path: value("Class-Path").to_owned(),
        }
    }

    /// The files of `Class-Path`, which a JVM searches after the jar at `jar`.
    pub(super) fn class_path(&self, jar: &Path) -> Vec<PathBuf> {
        if self.class_path.is_empty() {
            return Vec::new();
        }
        let jar = jar.canonicalize().unwrap_or_else(|_| jar.to_owned());
        let urls = self.class_path.split_whitespace();
        urls.map(|url| jar.with_file_name(url.strip_prefix("file:").unwrap_or(url).replace("%20", " "))).collect()
    }
}
