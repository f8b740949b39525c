//! A loaded model, with the changes that it always starts with.

mod entities;
mod initial_value;
mod moieties;
mod selections;

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use kinetra_model::{Conservation, Equations, Form, Structure, Symbols, Target};
use kinetra_sbml::Document;
use kinetra_units::Unit;

pub use entities::Entity;
pub use initial_value::InitialValue;
pub use moieties::Moiety;

use crate::definition::Quantity;
use crate::error::{Error, Result};
use crate::native::{self, Compiled, ReducedCode};
use crate::plan::initial_values;
use crate::recording::Recording;
use crate::rules::Rules;
use crate::tiny_values::Starts;
use crate::tolerances::{Contents, contents};

/// An SBML model, ready to run. A clone is cheap and shares the compiled code, also between threads.
#[derive(Clone)]
pub struct Model {
    compiled: Arc<Compiled>,
    loaded: Arc<Loaded>,
    included_files: Arc<[PathBuf]>,
    /// Empty until it is set or the default is needed.
    recording: Arc<OnceLock<Arc<Recording>>>,
    origin: Option<Arc<dyn Any + Send + Sync>>,
}

/// The model as loaded: initialized at the time 0, with its own changes.
struct Loaded {
    changes: Vec<(String, Quantity)>,
    overrides: Vec<(Target, f64)>,
    slots: Vec<f64>,
    /// By compartment.
    contents: Vec<Contents>,
    starts: Starts,
    warnings: Vec<String>,
    rules: OnceLock<Rules>,
    conservation: OnceLock<Conservation>,
    reduced: OnceLock<Result<Option<Arc<ReducedCode>>>>,
}

impl Loaded {
    fn new(compiled: &Compiled, changes: Vec<(String, Quantity)>) -> Result<Self> {
        let overrides = initial_values(&compiled.structure, &changes)?;
        let slots = native::initial_slots(compiled, 0.0, &overrides);
        let loaded = |target| compiled.code.value(target, &slots);
        let (contents, size_warnings) = contents(&compiled.structure, loaded);
        let starts = Starts::new(&compiled.structure, loaded);
        let warnings = compiled.structure.warnings.iter().cloned().chain(size_warnings).collect();
        Ok(Self {
            changes,
            overrides,
            slots,
            contents,
            starts,
            warnings,
            rules: OnceLock::new(),
            conservation: OnceLock::new(),
            reduced: OnceLock::new(),
        })
    }
}

impl Model {
    /// Reads an SBML file, which may be gzipped or in a COMBINE archive.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_document(&kinetra_sbml::read_file(path)?).map_err(|error| error.within(path.display()))
    }

    /// Reads SBML text.
    pub fn from_sbml(text: &str) -> Result<Self> {
        Self::from_document(&kinetra_sbml::read_text(text)?)
    }

    #[doc(hidden)]
    pub fn from_document(document: &Document) -> Result<Self> {
        let (structure, equations) =
            kinetra_model::derive(document).map_err(|error| Error::definition(error.to_string()))?;
        let compiled = Arc::new(Compiled::new(structure, equations)?);
        let loaded = Arc::new(Loaded::new(&compiled, Vec::new())?);
        let included_files = document.included_files.as_slice().into();
        Ok(Self { compiled, loaded, included_files, recording: Arc::default(), origin: None })
    }

    /// The id in the file.
    pub fn id(&self) -> &str {
        &self.structure().id
    }

    /// The name in the file.
    pub fn name(&self) -> Option<&str> {
        self.structure().name.as_deref()
    }

    /// The other files that the submodels of a hierarchical model were read from.
    pub fn included_files(&self) -> &[PathBuf] {
        &self.included_files
    }

    /// The unit of time, if the model declares one.
    pub fn time_unit(&self) -> Option<&Unit> {
        self.structure().time_unit.as_ref()
    }

    /// Faults of the file that do not stop a simulation.
    pub fn warnings(&self) -> &[String] {
        &self.loaded.warnings
    }

    /// The values that are set before every initialization, unless the simulation sets them itself.
    pub fn changes(&self) -> &[(String, Quantity)] {
        &self.loaded.changes
    }

    /// Replaces the model's own [`changes`](Self::changes).
    pub fn set_changes(&mut self, changes: Vec<(String, Quantity)>) -> Result<()> {
        let mut changed = Self { loaded: Arc::new(Loaded::new(&self.compiled, changes)?), ..self.clone() };
        // The moieties are those of the model as loaded, so their names must be looked up anew.
        if self.recording.get().is_some_and(|it| it.selections().any(|it| it.reading().is_of_moiety())) {
            changed.set_selections(self.selections())?;
        }
        *self = changed;
        Ok(())
    }

    /// Where another engine finds the SBML. Its [`Opener`](crate::foreign::Opener) knows the type.
    #[doc(hidden)]
    pub fn origin(&self) -> Option<&(dyn Any + Send + Sync)> {
        self.origin.as_deref()
    }

    #[doc(hidden)]
    pub fn with_origin(self, origin: impl Any + Send + Sync) -> Self {
        Self { origin: Some(Arc::new(origin)), ..self }
    }

    #[doc(hidden)]
    pub fn has_delays(&self) -> bool {
        !self.equations().lookups.is_empty()
    }

    /// Whether two events can tie in their priority, so that the seed decides their order.
    #[doc(hidden)]
    pub fn may_order_events_at_random(&self) -> bool {
        self.rules().events.iter().filter(|event| event.has_priority).count() > 1
    }

    pub(crate) fn rules(&self) -> &Rules {
        self.loaded.rules.get_or_init(|| Rules::of_equations(self.equations()))
    }

    pub(crate) fn compiled(&self) -> &Compiled {
        &self.compiled
    }

    /// `None` if the model has no moiety that can be reduced.
    pub(crate) fn reduced_code(&self) -> Result<Option<Arc<ReducedCode>>> {
        let compile = || {
            let code = ReducedCode::new(&self.compiled, self.conservation(), &self.loaded.slots);
            Ok(code.map_err(|error| error.within("in the reduced model"))?.map(Arc::new))
        };
        self.loaded.reduced.get_or_init(compile).clone()
    }

    pub(crate) fn structure(&self) -> &Structure {
        &self.compiled.structure
    }

    pub(crate) fn equations(&self) -> &Equations {
        &self.compiled.code.equations
    }

    pub(crate) fn symbols(&self) -> &Symbols {
        &self.structure().symbols
    }

    pub(crate) fn overrides(&self) -> &[(Target, f64)] {
        &self.loaded.overrides
    }

    pub(crate) fn loaded_slots(&self) -> &[f64] {
        &self.loaded.slots
    }

    /// What the reactions conserve in the model as loaded.
    pub(crate) fn conservation(&self) -> &Conservation {
        self.loaded.conservation.get_or_init(|| self.structure().network.conservation(&self.loaded.slots))
    }

    /// For a species that math reads as a concentration, the size of its compartment as loaded.
    pub(crate) fn reference_size(&self, symbol: usize) -> Option<f64> {
        let species = &self.symbols()[symbol];
        Some(self.contents(species.compartment.filter(|_| species.form == Form::Concentration)?).size)
    }

    pub(crate) fn contents(&self, compartment: usize) -> Contents {
        self.loaded.contents[compartment]
    }

    pub(crate) fn starts(&self) -> &Starts {
        &self.loaded.starts
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model").field("id", &self.id()).finish_non_exhaustive()
    }
}
