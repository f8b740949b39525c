//! What brings a model into its starting state.

use super::checks::{require, require_positive_time, validate_preinit_changes};
use super::{Dose, Quantity};
use crate::Result;

/// A run before the simulation, whose final state the simulation starts from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Presimulation {
    /// Runs until nothing changes any more.
    SteadyState(SteadyState),
    /// Repeats a regimen until each cycle is like the one before.
    PeriodicSteadyState(PeriodicSteadyState),
}

impl Presimulation {
    /// What it sets before the initialization.
    #[doc(hidden)]
    pub fn preinit_changes(&self) -> &[(String, Quantity)] {
        match self {
            Self::SteadyState(steady_state) => &steady_state.preinit_changes,
            Self::PeriodicSteadyState(steady_state) => &steady_state.preinit_changes,
        }
    }
}

/// Runs the model until every state `x` has `|dx/dt| <= absolute_tolerance + relative_tolerance * |x|`.
///
/// Where it is safe, Newton's method covers the last stretch, and a slow state that passes this test far from its
/// limit is followed further, up to `max_time`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SteadyState {
    /// Set before the initialization, together with those of the simulation.
    pub preinit_changes: Vec<(String, Quantity)>,
    /// The absolute part of the test; `1e-8` by default.
    pub absolute_tolerance: f64,
    /// The relative part of the test; `1e-6` by default.
    pub relative_tolerance: f64,
    /// A model that has not settled after this time is an error; `1e8` by default.
    pub max_time: Quantity,
}

impl SteadyState {
    /// Checks all that can be checked without a simulation and a model.
    pub fn validate(&self) -> Result<()> {
        validate_tolerances(self.absolute_tolerance, self.relative_tolerance)?;
        require_positive_time("the max_time of the steady state", &self.max_time)?;
        validate_preinit_changes(&self.preinit_changes)
    }
}

impl Default for SteadyState {
    fn default() -> Self {
        Self {
            preinit_changes: Vec::new(),
            absolute_tolerance: 1e-8,
            relative_tolerance: 1e-6,
            max_time: 1e8.into(),
        }
    }
}

impl From<SteadyState> for Presimulation {
    fn from(steady_state: SteadyState) -> Self {
        Self::SteadyState(steady_state)
    }
}

/// Starts a run in the state that a regimen leads to if it has been given since long before the start.
///
/// The regimen ends just before the start: the doses of the run itself are those of the simulation. An
/// infusion that has begun by then runs to its end. States that only accumulate start at their initial values.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PeriodicSteadyState {
    /// The regimen. Each dose needs `every`; its `time` places it in the cycle, and its `count` is not used.
    /// If there are none, it is the simulation's doses that have `every` and begin less than that after the start.
    pub doses: Vec<Dose>,
    /// Set before the initialization, together with those of the simulation.
    pub preinit_changes: Vec<(String, Quantity)>,
    /// The absolute part of the distance that a state may have from its limit; `1e-9` by default.
    pub absolute_tolerance: f64,
    /// The relative part of that distance; `1e-6` by default.
    pub relative_tolerance: f64,
    /// A model that has not settled after this many periods is an error; 10,000 by default.
    pub max_cycles: usize,
    /// More states that only accumulate. Those that the equations do not read are found without this.
    pub accumulating: Vec<String>,
}

impl PeriodicSteadyState {
    /// The steady state of `doses`, with the default tolerances.
    pub fn new(doses: impl IntoIterator<Item = Dose>) -> Self {
        Self { doses: doses.into_iter().collect(), ..Self::default() }
    }

    /// Checks all that can be checked without a simulation and a model.
    pub fn validate(&self) -> Result<()> {
        for dose in &self.doses {
            dose.validate()?;
            require(dose.every.is_some(), || {
                format!("{dose} needs `every` for a periodic steady state; give the time between two doses")
            })?;
        }
        validate_tolerances(self.absolute_tolerance, self.relative_tolerance)?;
        require(self.max_cycles >= 1, || "max_cycles must be at least 1".into())?;
        validate_preinit_changes(&self.preinit_changes)
    }
}

impl Default for PeriodicSteadyState {
    fn default() -> Self {
        Self {
            doses: Vec::new(),
            preinit_changes: Vec::new(),
            absolute_tolerance: 1e-9,
            relative_tolerance: 1e-6,
            max_cycles: 10_000,
            accumulating: Vec::new(),
        }
    }
}

impl From<PeriodicSteadyState> for Presimulation {
    fn from(steady_state: PeriodicSteadyState) -> Self {
        Self::PeriodicSteadyState(steady_state)
    }
}

fn validate_tolerances(absolute: f64, relative: f64) -> Result<()> {
    for (name, value) in [("absolute_tolerance", absolute), ("relative_tolerance", relative)] {
        require(value.is_finite() && value >= 0.0, || {
            format!("the {name} of the steady state is {value}; give a finite number that is not negative")
        })?;
    }
    require(absolute > 0.0 || relative > 0.0, || {
        "both tolerances of the steady state are 0; make at least one positive".into()
    })
}
