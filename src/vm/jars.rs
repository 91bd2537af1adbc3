//! How releases differ in reading jars.

use super::Release;

impl Release {
    /// JDK-8242596: a multi-release jar's `versions/8` counts too.
    pub(crate) const fn reads_version_8_of_jars(self) -> bool {
        self.number() >= 15
    }
}
