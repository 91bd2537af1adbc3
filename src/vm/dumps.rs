//! Release differences in heap dumps.

use super::{Bits, Release, Vm};

/// The classes whose static fields hold the version: from JDK 9, and on JDK 8.
pub(crate) const VERSION_CLASSES: [&str; 2] = ["java.lang.VersionProps", "sun.misc.Version"];
/// Those fields, the better one first.
pub(crate) const VERSION_FIELDS: [&str; 2] = ["java_runtime_version", "java_version"];
/// A static field of some releases that tells which they are when the dump has lost its strings.
pub(crate) const CLASS_FILE_VERSION: (&str, &str) = ("jdk.internal.misc.VM", "classFileMajorVersion");
/// The classes whose static fields hold the layout of arrays: from JDK 9, and on JDK 8.
pub(crate) const UNSAFE_CLASSES: [&str; 2] = ["jdk.internal.misc.Unsafe", "sun.misc.Unsafe"];

/// The classes that the VM's own histogram lists filler arrays under. A dump has them as `int[]`.
pub(crate) const FILLER_ARRAYS: [&str; 2] = ["[Ljdk.internal.vm.FillerElement;", "Ljdk.internal.vm.FillerArray;"];

/// An instance field that a JDK class has had since some release.
pub(crate) struct ReleaseMarker {
    pub(crate) class: &'static str,
    pub(crate) field: &'static str,
    /// The releases that have it and lack the markers before it, in words.
    pub(crate) releases: &'static str,
    pub(crate) likeliest: Release,
}

const fn marker(class: &'static str, field: &'static str, releases: &'static str, likeliest: u8) -> ReleaseMarker {
    ReleaseMarker { class, field, releases, likeliest: release(likeliest) }
}

const fn release(number: u8) -> Release {
    Release::new(number).expect("a release from 8 on")
}

/// Newest first.
pub(crate) static RELEASE_MARKERS: [ReleaseMarker; 6] = [
    marker("java.lang.Class", "modifiers", "JDK 25 or later", 25),
    marker("java.lang.Class", "signers", "JDK 24", 24),
    marker("java.lang.Thread", "holder", "JDK 19 to 23", 21),
    marker("java.lang.Class", "classData", "JDK 15 to 18", 17),
    marker("java.lang.String", "coder", "JDK 9 to 14", 11),
    marker("java.lang.String", "hash", "JDK 8 or earlier", 8),
];

impl Release {
    /// The release that introduced this major version of the class file format.
    pub(crate) fn of_class_file_version(major: u64) -> Option<Self> {
        Self::new(major.checked_sub(44)?.try_into().ok()?)
    }

    /// Whether the dumper made up the static field of this name, to show an object that the VM
    /// holds for the class elsewhere.
    pub(crate) fn invents_static(self, name: &[u8]) -> bool {
        name.starts_with(b"<") || (self.number() < 11 && name == b"init_lock")
    }

    /// The long-term release in which the JDK class with this binary name has the same
    /// `@Contended` annotations as in this one. A dump holds no annotations.
    pub(crate) fn contended_like(self, class: &str) -> Self {
        release(match self.number() {
            8 => 8,
            9..=16 => 11,
            17 | 18 => 17,
            19..=21 => 21,
            // ForkJoinPool took its present form in 22, and Exchanger in 24.
            22 | 23 if class.starts_with("java.util.concurrent.Exchanger") => 21,
            _ => 25,
        })
    }
}

impl Vm {
    /// The bytes that 32-bit references can span; `None` if references are wider.
    pub(crate) fn addressable_heap(&self) -> Option<u64> {
        match self.bits {
            Bits::B32 => Some(1 << 32),
            Bits::B64 if self.compressed_oops => Some((self.alignment as u64) << 32),
            Bits::B64 => None,
        }
    }
}
