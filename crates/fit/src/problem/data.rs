//! What was measured, and how that follows from a model.

use kinetra_units::Unit;

use super::Scale;

/// A measured quantity and its noise.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FitObservable {
    /// Its id. The formula of the noise may read it.
    pub id: String,
    /// Its name in reports.
    pub name: Option<String>,
    /// Its value.
    pub formula: String,
    /// The standard deviation of the noise, or the scale of a Laplace distribution.
    pub noise: String,
    /// The shape of the noise.
    pub distribution: NoiseDistribution,
    /// The scale on which the noise is added.
    pub scale: Scale,
    /// The names in `formula` to which each measurement gives its own values.
    pub placeholders: Vec<String>,
    /// The same for `noise`.
    pub noise_placeholders: Vec<String>,
    /// The unit of the formula and of the measurements.
    pub unit: Option<Unit>,
}

/// The shape of the noise of a measurement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum NoiseDistribution {
    #[default]
    Normal,
    Laplace,
}

/// One datum.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measurement {
    /// The index of its observable.
    pub observable: usize,
    /// The index of its experiment.
    pub experiment: usize,
    /// In the model's unit; infinite for the steady state that follows the last change.
    pub time: f64,
    /// What was measured.
    pub value: f64,
    /// The factor on its term of the objective.
    pub weight: f64,
    /// The value of each placeholder of the observable.
    pub overrides: Vec<Override>,
    /// The value of each placeholder of its noise.
    pub noise_overrides: Vec<Override>,
}

/// The value of a placeholder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Override {
    /// A number.
    Number(f64),
    /// The parameter with this index.
    Parameter(usize),
}

impl FitObservable {
    /// One with normal noise on the linear scale, and without placeholders.
    pub fn new(id: impl Into<String>, formula: impl Into<String>, noise: impl Into<String>) -> Self {
        Self { id: id.into(), formula: formula.into(), noise: noise.into(), ..Self::default() }
    }
}

impl Measurement {
    /// One with the weight 1, of the observable and the experiment with these indices.
    pub fn new(observable: usize, experiment: usize, time: f64, value: f64) -> Self {
        let (overrides, noise_overrides) = Default::default();
        Self { observable, experiment, time, value, weight: 1.0, overrides, noise_overrides }
    }
}
