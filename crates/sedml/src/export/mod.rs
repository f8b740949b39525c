//! Writes a model with its simulations as a COMBINE archive.
//!
//! Tools agree on little of SED-ML beyond a time course with new values for parameters: COPASI passes over `addXML`
//! and takes one subtask. All else therefore goes into a flat copy of the model, as initial values and events.

mod algorithm;
mod check;
mod column;
mod dependence;
mod document;
mod draft;
mod grid;
mod ids;
mod loops;
mod mathml;
mod original;
mod package;
mod plots;
mod protocol;
mod sbml;
mod start;
mod task;
mod xml;

use std::path::Path;

use kinetra_analysis::scan::{Scan, ScanPlan};
use kinetra_sbml::Document;
use kinetra_sim::{Error, ErrorKind, Interrupt, Model, Quantity, Result, Settings, write_atomically};

use document::ModelFile;
use draft::Draft;
use ids::Ids;
use original::Original;
use package::Entry;
use task::Task;

/// A COMBINE archive in the making: one model, and SED-ML for its simulations and scans.
///
/// What would give other numbers there is an error, and what else is lost is among the [`warnings`](Self::warnings).
pub struct Export {
    model: Model,
    original: Original,
    /// What each task starts from.
    draft: Draft,
    tasks: Vec<Task>,
}

impl Export {
    /// For the model in an SBML file, with the files of its submodels.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let model = Model::load(path)?;
        let original = Original::of_file(path, model.included_files())?;
        Ok(Self::new(model, kinetra_sbml::read_file(path)?, original))
    }

    /// For SBML text.
    pub fn from_sbml(text: &str) -> Result<Self> {
        Ok(Self::new(Model::from_sbml(text)?, kinetra_sbml::read_text(text)?, Original::of_text(text)?))
    }

    fn new(model: Model, document: Document, original: Original) -> Self {
        let mut draft = Draft::new(document, &model);
        draft.is_edited = original.namespace.is_none();
        Self { model, original, draft, tasks: Vec::new() }
    }

    /// Sets what the simulations that are added from now on report, as [`Model::set_selections`] does.
    pub fn set_selections<S: AsRef<str>>(&mut self, selections: &[S]) -> Result<()> {
        self.model.set_selections(selections)
    }

    /// Sets the values that precede those simulations, as [`Model::set_changes`] does.
    pub fn set_changes(&mut self, changes: Vec<(String, Quantity)>) -> Result<()> {
        self.model.set_changes(changes)
    }

    /// Adds a scan with a report and plots; [`Scan::new`] makes one of a single simulation. The `name` begins
    /// its ids. A steady state is computed here.
    pub fn add(
        &mut self,
        name: Option<&str>,
        scan: &Scan,
        settings: &Settings,
        interrupt: &dyn Interrupt,
    ) -> Result<()> {
        settings.validate()?;
        if scan.has_observables() {
            return Err(Error::definition(
                "an archive has no observables, since SED-ML computes on the output rows and not on the solution \
                 between them; export the selections that they read",
            ));
        }
        let plan = ScanPlan::new(&self.model, scan).map_err(|error| of_simulation(error, name))?;
        let mut tasks = Vec::new();
        for part in plan.parts()? {
            if interrupt.requested() {
                return Err(Error::new(ErrorKind::Interrupted, "the export was interrupted"));
            }
            let name = [name, part.label.as_deref()]
                .into_iter()
                .flatten()
                .map(String::from)
                .reduce(|a, b| a + " " + &b);
            let task = Task::new(name.clone(), self.draft.clone(), &part, plan.series(), settings, interrupt);
            tasks.push(task.map_err(|error| of_simulation(error, name.as_deref()))?);
        }
        self.tasks.extend(tasks);
        Ok(())
    }

    /// What the archive says differently, or not at all. None of it changes a value at an output time.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.original.files.is_empty() {
            warnings.push(
                "the archive holds only flat copies of the model, since its files would not find each other there; \
                 keep the submodels as files that it names by relative paths"
                    .to_owned(),
            );
        }
        for task in &self.tasks {
            for warning in &task.warnings {
                let is_common = self.tasks.iter().all(|other| other.warnings.contains(warning));
                match &task.name {
                    Some(name) if !is_common => warnings.push(format!("the simulation `{name}`: {warning}")),
                    _ if !warnings.contains(warning) => warnings.push(warning.clone()),
                    _ => {}
                }
            }
        }
        warnings
    }

    /// The archive. The same model and simulations give the same bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        if self.tasks.is_empty() {
            return Err(Error::definition("there is nothing to export; add a simulation"));
        }
        // In lower case, so that they also differ where file names have no case.
        let mut names = Ids::of([original::LOCATION.trim_end_matches(".xml").to_owned()]);
        let mut location = |task: &Task| {
            let name = task.name.as_deref().unwrap_or("simulated").to_ascii_lowercase();
            names.fresh(&format!("model {name}")) + ".xml"
        };
        let locations: Vec<String> = self.tasks.iter().map(&mut location).collect();
        let flat = sbml::namespace(&self.draft.document);
        let (mut entries, mut tasks) = (self.original.files.clone(), Vec::new());
        for (task, location) in self.tasks.iter().zip(&locations) {
            entries.extend(task.copy.iter().map(|copy| Entry::sbml(location, copy.clone())));
            tasks.push(match self.original.namespace.as_ref().filter(|_| task.copy.is_none()) {
                Some(namespace) => (task, ModelFile { location: original::LOCATION, namespace }),
                None => (task, ModelFile { location, namespace: &flat }),
            });
        }
        entries.insert(0, Entry::sed_ml("simulation.sedml", document::write(&self.model, &tasks)));
        entries.insert(0, package::manifest(&entries));
        package::zip(&entries)
    }

    /// Writes the archive, which replaces a file at `path` in one step.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.to_bytes()?;
        write_atomically(path.as_ref(), |out| out.write_all(&bytes))
    }
}

fn of_simulation(error: Error, name: Option<&str>) -> Error {
    name.into_iter().fold(error, |error, name| error.within(format_args!("the simulation `{name}`")))
}
