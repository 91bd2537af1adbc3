//! The CI gate: rules from a check file, held against VMs.

mod baseline;
mod classes;
mod encodings;
mod file;
mod finding;
mod headers;
mod init;
mod json;
mod run;
mod saving;

pub use file::CheckFile;
pub use finding::{Finding, Mismatch, Report, Status};
pub use init::init;
pub use run::{Setting, run};

/// Why a check could not start.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct CheckError {
    place: String,
    cause: String,
}

impl CheckError {
    fn new(place: impl std::fmt::Display, cause: impl std::fmt::Display) -> Self {
        Self { place: place.to_string(), cause: cause.to_string() }
    }
}

impl From<crate::classes::ShapeError> for CheckError {
    fn from(error: crate::classes::ShapeError) -> Self {
        Self { place: error.place, cause: error.cause }
    }
}
