//! A simulation checked against a model, with no units and no names left.

mod accumulation;
mod changes;
mod clock;
mod derivatives;
mod dosage;
mod dose_variables;
mod fitted;
mod formula;
mod influence;
mod observed;
mod outline;
mod output;
mod regimen;
mod running;
mod variables;

use std::sync::Arc;

use kinetra_model::Target;
use kinetra_units::Unit;

pub(crate) use changes::{Amount, Instant, initial_values};
pub(crate) use dosage::Dosage;
pub use fitted::{NamedVariables, Sample};
pub(crate) use formula::{FIRST_VARIABLE, Formula};
pub use outline::{Addition, Moment, Outline, Setting};
pub(crate) use output::{MAX_OUTPUT_VALUES, OutputTime, Schedule, too_much_output};
pub(crate) use regimen::Regimen;
pub use variables::Variable;

use crate::definition::{Output, Presimulation, Quantity, Simulation};
use crate::error::{Error, ErrorKind, Result};
use crate::handover::Handover;
use crate::model::Model;
use crate::recording::Recording;
use clock::Clock;
use formula::VariableNamed;

/// A [`Simulation`] that is checked against a [`Model`] and converted to its units. It can run many times.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) model: Model,
    pub(crate) clock: Clock,
    /// What is set before the initialization, after the model's own changes.
    pub(crate) overrides: Vec<(Target, Amount)>,
    pub(crate) steady_state: Option<SteadyTest>,
    /// Set if the run goes on from its end to a steady state, which is its last row.
    pub(crate) final_steady_state: Option<SteadyTest>,
    /// What is repeated for a periodic steady state.
    pub(crate) regimen: Option<Regimen>,
    /// What the doses of the instants and of the regimen add.
    pub(crate) dosages: Vec<Dosage>,
    /// By ascending time.
    pub(crate) instants: Vec<Instant>,
    /// `None` for the steps of the integrator.
    pub(crate) schedule: Option<Schedule>,
    /// What the schedule was made from.
    output: Output,
    pub(crate) recording: Arc<Recording>,
    /// What an observer is shown.
    pub(crate) observed: Option<Arc<Recording>>,
    /// The symbols of whose doses it is told.
    pub(crate) dosed: Vec<usize>,
    /// How many values each point of a scan brings.
    pub(crate) variables: usize,
    /// Set if the run goes on from another.
    pub(crate) handover: Option<Handover>,
}

/// When an equilibration is over.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SteadyTest {
    pub absolute_tolerance: f64,
    pub relative_tolerance: f64,
    pub max_time: f64,
}

impl Plan {
    /// Plans `simulation` for `model`, with the selections and the changes that the model has now.
    pub fn new(model: &Model, simulation: &Simulation) -> Result<Self> {
        Self::reading(model, simulation, &|_| None)
    }

    /// The same, where the formulas of changes may read variables.
    fn reading(model: &Model, simulation: &Simulation, variable: VariableNamed) -> Result<Self> {
        simulation.validate()?;
        let clock = Clock::new(model, simulation)?;
        let mut preinit_changes = simulation.preinit_changes.clone();
        preinit_changes
            .extend(simulation.presimulation.iter().flat_map(Presimulation::preinit_changes).cloned());
        let mut steady_state = None;
        if let Some(Presimulation::SteadyState(steady)) = &simulation.presimulation {
            let (absolute_tolerance, relative_tolerance) =
                (steady.absolute_tolerance, steady.relative_tolerance);
            let max_time = clock.convert(&steady.max_time).map_err(|error| error.within("max_time"))?;
            steady_state = Some(SteadyTest { absolute_tolerance, relative_tolerance, max_time });
        }
        let own = initial_values(model.structure(), &preinit_changes)
            .map_err(|error| error.within("preinit_changes"))?;
        let overrides = own.into_iter().map(|(target, value)| (target, Amount::Number(value))).collect();
        let (instants, mut dosages) = changes::instants(model, &clock, simulation, variable)?;
        let mut regimen = None;
        if let Some(Presimulation::PeriodicSteadyState(periodic)) = &simulation.presimulation {
            let planned = Regimen::new(periodic, &simulation.doses, &mut dosages, model, &clock);
            regimen = Some(planned.map_err(|error| error.within("the periodic steady state"))?);
        }
        let schedule = Schedule::of_output(&simulation.output, &clock, &instants, model.selections().len())?;
        let (output, recording) = (simulation.output.clone(), model.recording().clone());
        Ok(Self {
            model: model.clone(),
            clock,
            overrides,
            steady_state,
            final_steady_state: None,
            regimen,
            dosages,
            instants,
            schedule,
            output,
            recording,
            observed: None,
            dosed: Vec::new(),
            variables: 0,
            handover: None,
        })
    }

    /// Makes the output exactly one row for each of the ascending `times`, which include the `time_shift`.
    ///
    /// A time at a jump sees the state after it. Of a time that is there twice, the first sees the state
    /// before. The values come from the dense solution, and not from a line between steps.
    pub fn on_grid(mut self, times: &[Quantity]) -> Result<Self> {
        let schedule = Schedule::of_grid(times, &self.clock, &self.instants, self.columns().len());
        self.schedule = Some(schedule.map_err(|error| error.within("time"))?);
        Ok(self)
    }

    /// The selections that a run records.
    pub fn columns(&self) -> &[String] {
        &self.recording.names
    }

    /// The unit of each column, if the model declares it.
    pub fn units(&self) -> &[Option<Unit>] {
        &self.recording.units
    }

    /// Whether a run starts from a steady state, periodic or not.
    pub(crate) fn starts_settled(&self) -> bool {
        self.steady_state.is_some() || self.regimen.is_some()
    }

    /// Whether a run must remember how it was initialized.
    pub(crate) fn reads_initial_values(&self) -> bool {
        let reads_them = |entry: &(Target, Amount)| entry.1.selections().iter().any(|it| it.is_initial());
        self.observed.iter().chain([&self.recording]).any(|recording| recording.reads_initial_values)
            || self.instants.iter().flat_map(|instant| &instant.values).any(reads_them)
    }

    /// The error of a run that fails at `time`.
    pub(crate) fn failure_at(&self, time: f64, cause: impl std::fmt::Display) -> Error {
        Error::new(ErrorKind::Integration, format!("at the time {}: {cause}", self.clock.describe(time)))
    }
}

/// For the other crates.
#[doc(hidden)]
impl Plan {
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The start and the end, in the model's unit and without the shift.
    pub fn span(&self) -> (f64, f64) {
        (self.clock.start, self.clock.end)
    }

    pub fn time_shift(&self) -> f64 {
        self.clock.shift
    }

    /// Whether the output times are known in advance, and not the steps of the integrator.
    pub fn is_gridded(&self) -> bool {
        self.schedule.is_some()
    }

    /// The times of the changes and of the starts of doses, as a result reports them.
    pub fn change_times(&self) -> Vec<f64> {
        self.instants.iter().map(|instant| instant.time + self.clock.shift).collect()
    }

    /// Output times that are closer than this are one.
    pub fn time_resolution(&self) -> f64 {
        self.clock.resolution()
    }

    /// `time` in the model's unit. A bare number is in the simulation's `time_unit`.
    pub fn convert_time(&self, time: &Quantity) -> Result<f64> {
        self.clock.convert(time)
    }

    /// The times that a result reports, unless they are the steps of the integrator.
    pub fn output_times(&self) -> Option<Vec<f64>> {
        Some(self.schedule.as_ref()?.rows.iter().map(|row| row.reported).collect())
    }
}
