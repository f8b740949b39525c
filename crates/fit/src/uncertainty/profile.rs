//! Profile likelihoods and their intervals.

use std::num::NonZeroUsize;

use kinetra_sim::{Error, Interrupt, Result};
use serde::{Deserialize, Serialize};

use super::information::Information;
use super::walk::Walk;
use crate::Objective;
use crate::optimize::{Crew, Surface};
use crate::result::numbers;

/// Which profiles are computed, and how.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Profiling<'a> {
    /// Indices among the estimated parameters; by default all.
    pub parameters: Option<&'a [usize]>,
    /// The confidence level of the intervals.
    pub level: f64,
    /// The most threads, the calling one included; by default one for each core. Another engine gets one.
    pub threads: Option<NonZeroUsize>,
    /// Told on the calling thread how many profiles are finished.
    pub progress: Option<&'a (dyn Fn(usize) + Sync)>,
}

impl Default for Profiling<'_> {
    fn default() -> Self {
        Self { parameters: None, level: 0.95, threads: None, progress: None }
    }
}

/// The lowest cost at each value of one parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Profile {
    /// Its index among the estimated parameters.
    pub parameter: usize,
    /// The confidence level of the interval.
    pub level: f64,
    /// The cost at the optimum that it began from.
    pub optimum: f64,
    /// The cost at which the interval ends.
    pub threshold: f64,
    /// The lower end of the interval.
    pub lower: IntervalEnd,
    /// Its upper end.
    pub upper: IntervalEnd,
    /// By rising value, with the optimum among them.
    pub points: Vec<ProfilePoint>,
    /// The best point, if it is clearly better than the optimum. The fit should then be repeated from it.
    pub better: Option<ProfilePoint>,
}

/// The best fit with one parameter held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProfilePoint {
    /// The value at which it is held.
    pub value: f64,
    /// The cost.
    pub cost: f64,
    /// All estimated parameters.
    pub values: Vec<f64>,
}

/// An end of a confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct IntervalEnd {
    /// Where the profile crosses the threshold, or else how far it was followed.
    #[serde(with = "numbers")]
    pub value: f64,
    /// Why it ends there. The interval is open unless that is the threshold.
    pub kind: EndKind,
}

/// Why a profile ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EndKind {
    /// It crosses the threshold.
    Threshold,
    /// It reaches the bound of the parameter below the threshold.
    Bound,
    /// The simulations fail beyond.
    Failure,
    /// It was still below the threshold after the most steps, or far out in an unbounded range.
    StepLimit,
}

/// The profiles around the optimum `values`.
pub fn profile_likelihoods(
    objective: &Objective,
    values: &[f64],
    profiling: &Profiling,
    interrupt: &dyn Interrupt,
) -> Result<Vec<Profile>> {
    let count = objective.estimated().len();
    let parameters = profiling.parameters.map_or_else(|| (0..count).collect(), <[usize]>::to_vec);
    if let Some(index) = parameters.iter().find(|&&index| index >= count) {
        return Err(Error::definition(format!(
            "there is no profile of the parameter {index}: only {count} are estimated"
        )));
    }
    let information = Information::at(objective, values, interrupt)?;
    let rise = information.noise.quantile(profiling.level)?.powi(2) * information.noise.variance() / 2.0;
    let covariance = information.unit_covariance();

    let report = |halves: usize| profiling.progress.map_or((), |progress| progress(halves / 2));
    let crew = Crew::new(objective, profiling.threads, interrupt, &report);
    let walks = crew.run(2 * parameters.len(), |half, interrupt| {
        let parameter = parameters[half / 2];
        let surface = Surface::new(objective, &information.space, interrupt);
        let tangent = covariance.column(parameter).into_owned();
        Walk::new(&surface, &information, parameter, rise).follow([-1.0, 1.0][half % 2], &tangent)
    })?;
    crew.check()?;
    let mut walks = walks.into_iter().collect::<Result<Vec<_>>>()?.into_iter();

    let optimum = information.cost;
    let join = |parameter: usize| {
        let ((mut points, lower), (above, upper)) = walks.next().zip(walks.next())?;
        points.push(ProfilePoint { value: values[parameter], cost: optimum, values: values.to_vec() });
        points.extend(above);
        points.sort_by(|a, b| a.value.total_cmp(&b.value));
        let lowest = points.iter().min_by(|a, b| a.cost.total_cmp(&b.cost));
        let better = lowest.filter(|point| point.cost < optimum - information.noise.clear_gain()).cloned();
        let (level, threshold) = (profiling.level, optimum + rise);
        Some(Profile { parameter, level, optimum, threshold, lower, upper, points, better })
    };
    Ok(parameters.iter().copied().filter_map(join).collect())
}
