//! What a fit found, and its file.

mod json;
pub(crate) mod numbers;
mod start;

use kinetra_sim::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};

use crate::optimize::Search;
use crate::uncertainty::{Bands, Profile, Uncertainty};
use crate::{FitSettings, Objective};

pub use start::{Start, StartStatus};

/// The starts of an optimization, and what was computed at the best of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FitResult {
    /// The id of the problem.
    pub problem: String,
    /// Tells the problem from any other.
    pub fingerprint: String,
    /// The ids of the estimated parameters, in the order of all values here. Those are on the linear scale.
    pub parameters: Vec<String>,
    /// Whether the cost is the negative logarithm of a likelihood or a posterior, and not a loss.
    pub is_likelihood: bool,
    /// The version of Kinetra.
    pub kinetra_version: String,
    /// What simulated the models.
    pub engine: EngineInfo,
    /// The tolerances of the simulations, and their most steps.
    #[serde(with = "crate::problem::json::settings")]
    pub settings: FitSettings,
    /// Their longest step, if that was limited.
    pub maximum_time_step: Option<f64>,
    /// Why the gradients were differences, if they were.
    pub gradient_note: Option<String>,
    /// What decides each start.
    pub search: Search,
    /// How many starts were asked for.
    pub size: usize,
    /// Why the optimization ended.
    pub ending: Ending,
    /// The wall time, summed over the parts of a resumed or merged result.
    pub seconds: f64,
    /// In the order of their indices.
    pub starts: Vec<Start>,
    /// From [`fisher_uncertainty`](crate::fisher_uncertainty).
    pub uncertainty: Option<Uncertainty>,
    /// From [`profile_likelihoods`](crate::profile_likelihoods).
    pub profiles: Vec<Profile>,
    /// From [`prediction_bands`](crate::prediction_bands).
    pub bands: Option<Bands>,
}

/// A simulator, as a report names it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct EngineInfo {
    /// Such as `native` or `roadrunner`.
    pub name: String,
    /// Its method of integration.
    pub integrator: String,
    /// Its version.
    pub version: String,
}

#[doc(hidden)]
impl EngineInfo {
    pub fn new(name: String, integrator: String, version: String) -> Self {
        Self { name, integrator, version }
    }

    /// The native engine, with the method that `objective` asks of it.
    pub fn native(objective: &Objective) -> Self {
        Self {
            name: "native".into(),
            integrator: objective.settings().method.integrator().into(),
            version: env!("CARGO_PKG_VERSION").into(),
        }
    }
}

/// Why an optimization ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// Every start that was asked for has run.
    Finished,
    /// The time was up.
    TimeLimit,
    /// The caller stopped it.
    Interrupted,
}

/// A likelihood ratio of 1.01 tells no two fits apart.
pub(crate) const SAME_LIKELIHOOD: f64 = 0.01;
/// A loss has no natural unit, so this is a fraction of it.
pub(crate) const SAME_LOSS: f64 = 1e-4;
/// The loss of a perfect fit is noise, which this fraction of the loss at a start is taken to exceed.
const NEGLIGIBLE_LOSS: f64 = 1e-12;

impl FitResult {
    /// The start with the lowest cost, and of equals the first. `None` if no start has a cost.
    pub fn best(&self) -> Option<&Start> {
        self.starts.iter().filter(|start| start.cost.is_finite()).min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// The best start, or an error that says why there is none.
    pub fn require_best(&self) -> Result<&Start> {
        self.best().ok_or_else(|| {
            let cause = match self.starts.iter().find_map(|start| start.message.as_ref()) {
                Some(message) => format!("no start could be simulated; at the first, {message}"),
                None => "the optimization ended before it had evaluated a point".to_owned(),
            };
            Error::new(ErrorKind::Integration, format!("the fit has no best value: {cause}"))
        })
    }

    /// The starts that have a cost, from the best to the worst.
    pub fn ranked(&self) -> Vec<&Start> {
        let mut ranked: Vec<_> = self.starts.iter().filter(|start| start.cost.is_finite()).collect();
        ranked.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        ranked
    }

    /// How far above the best cost another counts as the same.
    pub fn cost_tolerance(&self) -> f64 {
        match self.best() {
            Some(best) if !self.is_likelihood => SAME_LOSS * best.cost + NEGLIGIBLE_LOSS * best.initial_cost,
            _ => SAME_LIKELIHOOD,
        }
    }

    /// How many starts reached the best cost, the best one included.
    pub fn reached_best(&self) -> usize {
        let limit = self.best().map_or(f64::NEG_INFINITY, |best| best.cost + self.cost_tolerance());
        self.starts.iter().filter(|start| start.cost <= limit).count()
    }

    /// The indices below `size` of the starts that have not run to their end.
    pub fn missing(&self, size: usize) -> Vec<usize> {
        (0..size).filter(|&index| !self.has_finished(index)).collect()
    }

    pub(crate) fn has_finished(&self, index: usize) -> bool {
        let found = self.starts.binary_search_by_key(&index, |start| start.index);
        found.is_ok_and(|at| self.starts[at].status != StartStatus::Unfinished)
    }

    /// Adds the starts of another part of the same optimization.
    ///
    /// The uncertainty, the profiles and the bands stay only if the best point does.
    pub fn merge(&mut self, other: FitResult) -> Result<()> {
        self.check_same_optimization(&other)?;
        let best_before = self.best().map(|best| best.values.clone());
        self.starts.extend(other.starts);
        self.gradient_note = self.gradient_note.take().or(other.gradient_note);
        self.starts.sort_by_key(|start| (start.index, start.status == StartStatus::Unfinished));
        self.starts.dedup_by_key(|start| start.index);
        if self.best().map(|best| &best.values) != best_before.as_ref() {
            (self.uncertainty, self.profiles, self.bands) = (None, Vec::new(), None);
        }
        self.size = self.size.max(other.size);
        self.seconds += other.seconds;
        let is_complete = (0..self.size).all(|index| self.has_finished(index));
        self.ending = if is_complete { Ending::Finished } else { self.ending.max(other.ending) };
        Ok(())
    }

    pub(crate) fn check_same_optimization(&self, other: &FitResult) -> Result<()> {
        let (ours, theirs) = (&self.search, &other.search);
        let difference = if self.fingerprint != other.fingerprint || self.parameters != other.parameters {
            "another problem, or from this one before it was changed".to_owned()
        } else if ours.seed != theirs.seed {
            format!("the seed {}, not {}", ours.seed, theirs.seed)
        } else if ours.method != theirs.method {
            format!("the method `{}`, not `{}`", ours.method, theirs.method)
        } else if ours.max_iterations != theirs.max_iterations {
            format!("a limit of {} iterations, not {}", ours.max_iterations, theirs.max_iterations)
        } else if ours.initial != theirs.initial {
            "other initial values".to_owned()
        } else if self.engine.name != other.engine.name {
            format!("the engine `{}`, not `{}`", self.engine.name, other.engine.name)
        } else if let Some(setting) = self.settings.difference_from(&other.settings) {
            format!("another `{setting}`")
        } else if self.maximum_time_step != other.maximum_time_step {
            "another `maximum_time_step`".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::definition(format!(
            "the earlier starts come from {difference}; use what they used, or begin a new optimization"
        )))
    }
}
