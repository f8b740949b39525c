//! How a file is run.

use std::num::NonZeroUsize;
use std::sync::Arc;

use kinetra_sim::{Error, ErrorKind, Interrupt, Model, Result, Settings, nearest};

use crate::kisao::PARAMETERS;

/// Gives a model what another engine needs to read its SBML.
type AttachOrigin = dyn Fn(Model, &str) -> Result<Model> + Send + Sync;

/// How a file is run.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// For all that the file leaves open. A method other than `auto` takes the place of its algorithms.
    pub settings: Settings,
    /// The names of the `settings` that hold even where the file states others, such as `relative_tolerance`.
    pub fixed: Vec<String>,
    /// The most threads, the calling one included; by default one for each core.
    pub threads: Option<NonZeroUsize>,
    #[doc(hidden)]
    pub attach_origin: Option<Arc<AttachOrigin>>,
}

impl Options {
    /// Whether a file can state `setting`, so that it may be among the `fixed` ones.
    #[doc(hidden)]
    pub fn can_fix(setting: &str) -> bool {
        PARAMETERS.iter().any(|known| known.2 == setting)
    }

    pub(crate) fn is_fixed(&self, setting: &str) -> bool {
        self.fixed.iter().any(|name| name == setting)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if let Some(unknown) = self.fixed.iter().find(|name| !Self::can_fix(name)) {
            let hint = nearest(unknown, PARAMETERS.map(|known| known.2));
            return Err(Error::definition(format!("fixed: a file states no setting `{unknown}`{hint}")));
        }
        self.settings.validate()
    }
}

/// What all parts of a run are given.
pub(crate) struct Context<'a> {
    pub options: &'a Options,
    pub interrupt: &'a dyn Interrupt,
}

impl Context<'_> {
    pub fn stop_if_requested(&self) -> Result<()> {
        match self.interrupt.requested() {
            true => Err(Error::new(ErrorKind::Interrupted, "the run was interrupted")),
            false => Ok(()),
        }
    }
}
