//! A loaded model, with what it records and the changes that it always starts with.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use kinetra_model::{Conservation, Equations, Form, Kind, Structure, Symbols, Target};
use kinetra_sbml::{Document, ReadError};
use kinetra_units::Unit;

use crate::definition::Quantity;
use crate::error::{Error, ErrorKind, Result};
use crate::native::{self, Compiled, ReducedCode};
use crate::plan::initial_values;
use crate::recording::Recording;
use crate::rules::Rules;
use crate::selection::{Selection, name_of, parse_settable};
use crate::tolerances::{Contents, contents};

/// An SBML model, ready to run. A clone is cheap and shares the compiled code; so may threads.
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
    warnings: Vec<String>,
    rules: OnceLock<Rules>,
    conservation: OnceLock<Conservation>,
    reduced: OnceLock<Result<Option<Arc<ReducedCode>>>>,
}

/// The SBML element behind an [`Entity`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum EntityKind {
    Species,
    Compartment,
    Parameter,
    LocalParameter,
    Reaction,
    SpeciesReference,
}

/// Something of a model that can be selected.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entity {
    /// Its id; `reaction.parameter` for a local parameter.
    pub id: String,
    /// Its name in the file.
    pub name: Option<String>,
    /// What it is.
    pub kind: EntityKind,
    /// The compartment of a species.
    pub compartment: Option<String>,
    /// Whether a change may set it.
    pub settable: bool,
    /// Whether its id means a concentration in the model's math.
    pub is_concentration: bool,
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Error::new(if error.is_io() { ErrorKind::File } else { ErrorKind::Definition }, error.to_string())
    }
}

impl Loaded {
    fn new(compiled: &Compiled, changes: Vec<(String, Quantity)>) -> Result<Self> {
        let overrides = initial_values(&compiled.structure, &changes)?;
        let slots = native::initial_slots(compiled, 0.0, &overrides);
        let (contents, size_warnings) = contents(&compiled.structure, |it| compiled.code.value(it, &slots));
        let warnings = compiled.structure.warnings.iter().cloned().chain(size_warnings).collect();
        Ok(Self {
            changes,
            overrides,
            slots,
            contents,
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

    /// Everything that has an id and a value.
    pub fn entities(&self) -> Vec<Entity> {
        let symbols = self.symbols();
        let describe = |symbol: &kinetra_model::Symbol| Entity {
            id: symbol.id.clone(),
            name: symbol.name.clone(),
            kind: match symbol.kind {
                Kind::Species => EntityKind::Species,
                Kind::Compartment => EntityKind::Compartment,
                Kind::Parameter => EntityKind::Parameter,
                Kind::LocalParameter => EntityKind::LocalParameter,
                Kind::Reaction => EntityKind::Reaction,
                Kind::SpeciesReference => EntityKind::SpeciesReference,
            },
            compartment: symbol.compartment.map(|compartment| symbols[compartment].id.clone()),
            settable: symbol.role.is_settable(),
            is_concentration: symbol.form == Form::Concentration,
        };
        symbols.iter().map(describe).collect()
    }

    /// The ids of the values that the integrator carries, in its order.
    pub fn state_ids(&self) -> Vec<String> {
        self.named_states().map(|(_, symbol)| self.symbols()[symbol].id.clone()).collect()
    }

    /// What a run records. By default that is the time, the amounts and concentrations of the species,
    /// the parameters, the reactions and the compartments that have a size.
    pub fn selections(&self) -> &[String] {
        &self.recording().names
    }

    /// Sets what a run records: `time`, the id of an entity (of a species, for its amount), `[S]` for a
    /// concentration, `rateOf(x)`, `initial(x)`, or any other selection of the [`layout`](Self::layout).
    pub fn set_selections<S: AsRef<str>>(&mut self, selections: &[S]) -> Result<()> {
        let named = |name: &S| Ok((name.as_ref().to_owned(), self.select(name.as_ref())?));
        let named = selections.iter().map(named).collect::<Result<_>>()?;
        self.recording = Arc::new(OnceLock::from(Arc::new(Recording::of_selections(self, named))));
        Ok(())
    }

    /// Goes back to the default selections.
    pub fn reset_selections(&mut self) {
        self.recording = Arc::default();
    }

    /// Whether `selection` can be recorded.
    pub fn has_selection(&self, selection: &str) -> bool {
        self.select(selection).is_ok()
    }

    /// The unit of `selection`, if the model declares it.
    pub fn unit_of(&self, selection: &str) -> Result<Option<Unit>> {
        Ok(self.select(selection)?.reading().unit(self))
    }

    /// The value of `selection` at the time 0, with the model's own changes and before any event.
    pub fn loaded_value(&self, selection: &str) -> Result<f64> {
        Ok(self.compiled.code.evaluate(self, self.select(selection)?, [&self.loaded.slots; 2]))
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

    /// Refuses a `target` that no change may set, with the reason.
    #[doc(hidden)]
    pub fn check_settable(&self, target: &str) -> Result<()> {
        parse_settable(target, self.symbols()).map(drop)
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

    pub(crate) fn select(&self, text: &str) -> Result<Selection> {
        let selection = Selection::parse(text, self)?;
        match selection.reading().obstacle(self) {
            Some(obstacle) => Err(Error::definition(format!("`{text}` {obstacle}"))),
            None => Ok(selection),
        }
    }

    /// The index and the symbol of each state that has an id.
    pub(crate) fn named_states(&self) -> impl Iterator<Item = (usize, usize)> {
        let layout = &self.structure().layout;
        let named = layout.states.clone().enumerate().filter(|(_, slot)| !layout.totals.contains(slot));
        named.filter_map(|(state, slot)| Some((state, layout.symbol_at(slot)?)))
    }

    /// For a species that math reads as a concentration, the size of its compartment as loaded.
    pub(crate) fn reference_size(&self, symbol: usize) -> Option<f64> {
        let species = &self.symbols()[symbol];
        Some(self.contents(species.compartment.filter(|_| species.form == Form::Concentration)?).size)
    }

    pub(crate) fn contents(&self, compartment: usize) -> Contents {
        self.loaded.contents[compartment]
    }

    pub(crate) fn recording(&self) -> &Arc<Recording> {
        self.recording.get_or_init(|| {
            let symbols = self.symbols();
            let has_size = |compartment: usize| symbols[compartment].has_value;
            let columns = [
                (Kind::Species, Form::Extensive),
                (Kind::Species, Form::Concentration),
                (Kind::Parameter, Form::Extensive),
                (Kind::Reaction, Form::Extensive),
                (Kind::Compartment, Form::Extensive),
            ];
            let mut named = vec![("time".to_owned(), Selection::Time)];
            for (kind, form) in columns {
                let is_column = |&symbol: &usize| {
                    symbols[symbol].kind == kind && (kind != Kind::Compartment || has_size(symbol))
                };
                let mut chosen: Vec<usize> = (0..symbols.len()).filter(is_column).collect();
                chosen.sort_by_key(|&symbol| kind == Kind::Species && !symbols[symbol].role.is_state());
                let targets = chosen.into_iter().map(|symbol| Target { symbol, form });
                named.extend(targets.map(|target| (name_of(target, symbols), Selection::Value(target))));
            }
            Arc::new(Recording::of_selections(self, named))
        })
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model").field("id", &self.id()).finish_non_exhaustive()
    }
}
