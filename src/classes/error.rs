use std::fmt::Display;

/// Something that could not be read, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct ShapeError {
    /// The file, with the archive entry or the line where there is one.
    pub place: String,
    /// What is wrong there, and what to do about it.
    pub cause: String,
}

impl ShapeError {
    pub(crate) fn new(place: impl Display, cause: impl Display) -> Self {
        Self { place: place.to_string(), cause: cause.to_string() }
    }
}

impl From<crate::input::ReadError> for ShapeError {
    fn from(error: crate::input::ReadError) -> Self {
        Self::new(error.name, format_args!("cannot be read: {}", error.cause))
    }
}
