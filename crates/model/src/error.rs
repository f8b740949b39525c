//! Why a document has no equations.

use kinetra_sbml::Position;

/// A message with the place, the cause and a remedy.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ModelError(String);

impl ModelError {
    pub(crate) fn new(position: Position, message: impl AsRef<str>) -> Self {
        Self(format!("{position}: {}", message.as_ref()))
    }

    /// For a fault that no single element of the file is to blame for.
    pub(crate) fn of_model(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

pub(crate) type Result<T> = std::result::Result<T, ModelError>;
