//! A JDK on disk. It is found and read, never run.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::vm::{Bits, Release};

/// Why a folder cannot serve as a JDK.
#[derive(Debug, thiserror::Error)]
#[error("{} is not a usable JDK: {cause}", home.display())]
pub struct JdkError {
    home: PathBuf,
    cause: String,
}

/// An installed JDK or JRE.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Jdk {
    /// Its `JAVA_HOME`.
    pub home: PathBuf,
    /// Its feature release.
    pub release: Release,
    /// Its word size, where its files tell.
    pub bits: Option<Bits>,
}

impl Jdk {
    /// Reads the JDK at `home`.
    pub fn open(home: &Path) -> Result<Self, JdkError> {
        let error = |cause: &str| JdkError { home: home.to_owned(), cause: cause.to_owned() };
        let text = std::fs::read_to_string(home.join("release")).map_err(|_| error("it has no release file"))?;
        let version = text.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=")).unwrap_or_default();
        let release = Release::from_version(version.trim_matches('"')).ok_or_else(|| error("unknown version"))?;
        let mut magic = [0; 5];
        _ = std::fs::File::open(home.join("bin/java")).and_then(|mut file| file.read_exact(&mut magic));
        Ok(Self { home: home.to_owned(), release, bits: (magic == *b"\x7fELF\x01").then_some(Bits::B32) })
    }
}
