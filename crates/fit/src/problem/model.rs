//! A model together with the text that it came from.

use std::path::Path;

use kinetra_sim::formats::{read_sbml_text, unpack_sbml_text};
use kinetra_sim::{Error, Model, Result};

/// A model of a problem.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProblemModel {
    /// Its name within the problem.
    pub id: String,
    /// The SBML, which is stored with the problem.
    pub sbml: String,
    /// The model that was loaded from it.
    pub model: Model,
}

impl ProblemModel {
    /// Reads a file as [`Model::load`] does. The id is that in the file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self::new(Model::load(path)?, read_sbml_text(path)?))
    }

    /// Reads SBML text. The id is that in the text.
    pub fn from_sbml(text: impl Into<String>) -> Result<Self> {
        let text = text.into();
        Ok(Self::new(Model::from_sbml(&text)?, text))
    }

    /// A `model` that was loaded from a file with this `content`.
    #[doc(hidden)]
    pub fn of_content(model: Model, content: Vec<u8>) -> Result<Self> {
        Ok(Self::new(model, unpack_sbml_text(content)?))
    }

    /// A `model` that was loaded from `sbml`.
    pub fn new(model: Model, sbml: String) -> Self {
        let id = if model.id().is_empty() { "model" } else { model.id() };
        Self { id: id.to_owned(), sbml, model }
    }

    /// The SBML, if it is all that a reader needs.
    pub(crate) fn whole_sbml(&self) -> Result<&str> {
        if self.sbml.contains("externalModelDefinition") && Model::from_sbml(&self.sbml).is_err() {
            return Err(Error::definition(format!(
                "the model `{}` takes submodels from other files; flatten it into one file, as libSBML can",
                self.id
            )));
        }
        Ok(&self.sbml)
    }
}
