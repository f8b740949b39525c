//! The one error type of loading, planning and running.

use std::fmt;

use kinetra_sbml::ReadError;
use kinetra_units::UnitError;

/// What went wrong, for callers that treat the causes differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file cannot be read or written.
    File,
    /// A model, a simulation or a setting is not valid.
    Definition,
    /// The integration failed.
    Integration,
    /// The model did not reach a steady state.
    SteadyState,
    /// The caller asked the run to stop.
    Interrupted,
    /// A run has no exact derivatives.
    NotDifferentiable,
}

/// A failure, with a message that names the cause, the place and a remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// An error of any kind.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// An error of the kind [`ErrorKind::Definition`].
    pub fn definition(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Definition, message)
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The same error, with `place` in front of its message.
    #[doc(hidden)]
    #[must_use]
    pub fn within(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{place}: {}", self.message))
    }
}

impl From<UnitError> for Error {
    fn from(error: UnitError) -> Self {
        Error::definition(error.to_string())
    }
}

#[doc(hidden)]
impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Error::new(if error.is_io() { ErrorKind::File } else { ErrorKind::Definition }, error.to_string())
    }
}

/// A result whose error is an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
