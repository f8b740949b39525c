//! An estimation problem as plain data.
//!
//! Its formulas are PEtab math over the parameters, the placeholders, `time` and the selections of the model, so
//! `S` is an amount and `[S]` a concentration.

mod data;
pub(crate) mod formula;
pub(crate) mod json;
mod model;
pub(crate) mod names;
mod numbers;
mod parameter;
mod prior;
mod settings;
pub(crate) mod validation;

use kinetra_sim::Simulation;

pub use data::{FitObservable, Measurement, NoiseDistribution, Override};
pub use model::ProblemModel;
pub use parameter::{FitParameter, Prior, PriorFamily, Scale};
#[doc(hidden)]
pub use prior::LogDensity;
pub use settings::{AtChange, FitSettings, Loss};

/// Models, what was done to them, what was measured, and the parameters that are to explain it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[allow(missing_docs)] // Each part is described at its type.
pub struct Problem {
    pub id: String,
    pub models: Vec<ProblemModel>,
    pub parameters: Vec<FitParameter>,
    pub experiments: Vec<Experiment>,
    pub observables: Vec<FitObservable>,
    /// In the user's order, which results keep.
    pub measurements: Vec<Measurement>,
    pub at_change: AtChange,
    pub loss: Loss,
    pub settings: FitSettings,
    /// The name of the engine that it is evaluated on.
    pub engine: String,
    /// Whether the nominal values are a guess to start from. Those of PEtab are often the answer.
    pub has_start_values: bool,
}

/// One run of a model, in which measurements were taken.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Experiment {
    /// Its name.
    pub id: String,
    /// The index of its model.
    pub model: usize,
    /// What happens. The measurements take the place of its output and of its end, and the formulas of its
    /// changes may read the parameters of the problem.
    pub simulation: Simulation,
    /// Targets that are set before the initialization, each to a formula over the parameters of the problem.
    pub initial_values: Vec<(String, String)>,
}

impl Experiment {
    /// One that runs `simulation` on the model with the index `model`.
    pub fn new(id: impl Into<String>, model: usize, simulation: Simulation) -> Self {
        Self { id: id.into(), model, simulation, initial_values: Vec::new() }
    }
}
