//! The CI gate: rules from a check file, held against VMs.

mod baseline;
mod builds;
mod classes;
mod encodings;
mod error;
mod file;
mod finding;
mod footprints;
mod headers;
mod init;
mod inputs;
mod json;
mod names;
mod rules;
mod run;
mod saving;
mod surveys;
mod targets;

pub use error::CheckError;
pub use file::{CheckFile, DEFAULT_NAME};
pub use finding::{Finding, Heading, Mismatch, Obstacle, Report, Status};
pub use init::{Start, init};
pub use run::{Setting, run};
