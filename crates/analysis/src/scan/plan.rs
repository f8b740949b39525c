//! A scan that is checked against its models.

use std::collections::HashSet;

use kinetra_sim::{Model, Result, Settings};
use kinetra_units::Unit;

use super::case::{Axis, Case, Template};
use super::definition::{Dimension, Scan};
use super::memory;
use super::streams::Streams;

/// A [`Scan`] that is ready to run, whole or in parts. Its outputs are in the units of its first model.
pub struct ScanPlan {
    pub(super) dimensions: Vec<Dimension>,
    axes: Vec<Axis>,
    /// Never empty.
    pub(super) cases: Vec<Case>,
    times: Option<Vec<f64>>,
    warnings: Vec<String>,
}

/// The values that a dimension gives a target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScannedTarget {
    /// The index of the dimension.
    pub dimension: usize,
    /// The target as it was written.
    pub target: String,
    /// Its unit in the model.
    pub unit: Option<Unit>,
    /// In that unit.
    pub values: Vec<f64>,
}

impl ScanPlan {
    /// Plans `scan` for `model`, unless one of its dimensions lists the models.
    pub fn new(model: &Model, scan: &Scan) -> Result<Self> {
        scan.validate()?;
        let axes = axes_of(&scan.dimensions);
        let mut warnings = Vec::new();
        let shared = default_outputs(model, scan, &mut warnings)?;
        let template = Template { scan, axes: &axes, keep: scan.keep.as_deref().or(shared.as_deref()) };

        let choosing: Vec<(&Dimension, Axis)> = (scan.dimensions.iter().zip(axes.iter().copied()).rev())
            .filter(|(dimension, _)| dimension.models.is_some() || dimension.simulations.is_some())
            .collect();
        let mut cases: Vec<Case> = Vec::new();
        for number in 0..choosing.iter().map(|(_, axis)| axis.size).product() {
            let (mut pair, mut choices, mut rest) = ((model, &scan.simulation), Vec::new(), number);
            for &(dimension, axis) in &choosing {
                let position = rest % axis.size;
                rest /= axis.size;
                pair.0 = dimension.models.as_ref().map_or(pair.0, |models| &models[position]);
                pair.1 = dimension.simulations.as_ref().map_or(pair.1, |simulations| &simulations[position]);
                choices.push((axis, position));
            }
            let case = Case::new(&template, pair, choices.clone(), cases.first()).map_err(|error| {
                choosing.iter().zip(&choices).fold(error, |error, ((dimension, _), &(_, position))| {
                    error.within(format_args!("{}={}", dimension.id, dimension.label(position)))
                })
            })?;
            cases.push(case);
        }
        for warning in cases.iter().flat_map(|case| &case.warnings) {
            if !warnings.contains(warning) {
                warnings.push(warning.clone());
            }
        }
        Ok(Self { dimensions: scan.dimensions.clone(), axes, times: common_times(&cases), cases, warnings })
    }

    /// The number of points.
    pub fn size(&self) -> usize {
        self.axes.first().map_or(1, |axis| axis.size * axis.stride)
    }

    /// The position of `point` along each dimension.
    pub fn positions(&self, point: usize) -> impl Iterator<Item = usize> {
        self.axes.iter().map(move |axis| axis.position_of(point))
    }

    /// The labels and values of `point`, for a message.
    pub fn describe(&self, point: usize) -> String {
        let parts = self.dimensions.iter().zip(self.positions(point));
        parts.map(|(dimension, position)| dimension.describe(position)).collect::<Vec<_>>().join(", ")
    }

    /// The names and units of the outputs that have a value at each time.
    pub fn series(&self) -> &[(String, Option<Unit>)] {
        self.cases[0].observables.series()
    }

    /// The names and units of the outputs that have one value for each point.
    pub fn scalars(&self) -> &[(String, Option<Unit>)] {
        self.cases[0].observables.scalars()
    }

    /// The output times, if all points share them. There are none if all outputs are scalars.
    pub fn times(&self) -> Option<&[f64]> {
        self.times.as_deref()
    }

    /// The unit of the times, if the model declares one.
    pub fn time_unit(&self) -> Option<&Unit> {
        self.cases[0].plan.model().time_unit()
    }

    /// The times at which any of the simulations has a change.
    #[doc(hidden)]
    pub fn change_times(&self) -> Vec<f64> {
        let of_case = |case: &Case| {
            let factor = case.time_factor();
            case.plan.change_times().into_iter().map(move |time| time * factor)
        };
        let mut times: Vec<f64> = self.cases.iter().flat_map(of_case).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    /// Output times that are closer than this are one.
    #[doc(hidden)]
    pub fn time_resolution(&self) -> f64 {
        self.cases.iter().map(|case| case.plan.time_resolution() * case.time_factor()).fold(0.0, f64::max)
    }

    /// Every scanned target.
    pub fn targets(&self) -> Vec<ScannedTarget> {
        let targets = self.cases[0].inputs.iter().map(|input| {
            let (dimension, rank) = input.source;
            let target = self.dimensions[dimension].values[rank].target.clone();
            ScannedTarget { dimension, target, unit: input.unit.clone(), values: input.numbers.to_vec() }
        });
        targets.collect()
    }

    /// What the user should know before the run, such as a dose that the scan overwrites.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// A warning if the scan has replicates, and nothing in its runs is random with these `settings`.
    #[doc(hidden)]
    pub fn idle_replicates(&self, settings: &Settings) -> Option<String> {
        let dimension = self.dimensions.iter().find(|dimension| dimension.replicates > Some(1))?;
        let is_random = settings.method.is_stochastic()
            || self.cases.iter().any(|case| case.plan.model().may_order_events_at_random());
        let cause = "its replicates are all the same, since nothing in these runs is random; \
                     choose the method `ssa` or `langevin`";
        (!is_random).then(|| dimension.fault(cause).to_string())
    }

    /// Without replicates, the key of a point is its number.
    pub(super) fn streams(&self) -> Option<Streams> {
        let index = self.dimensions.iter().position(|dimension| dimension.replicates.is_some())?;
        Some(Streams::new(self.axes[index], self.size()))
    }

    /// Fails unless the memory that is free now holds `numbers_per_point` for every point.
    #[doc(hidden)]
    pub fn require_memory(&self, numbers_per_point: usize) -> Result<()> {
        memory::Budget::default().require(self.size(), numbers_per_point)
    }
}

fn axes_of(dimensions: &[Dimension]) -> Vec<Axis> {
    let mut stride: usize = dimensions.iter().map(Dimension::size).product();
    let axis_of = |dimension: &Dimension| {
        stride /= dimension.size();
        Axis { size: dimension.size(), stride }
    };
    dimensions.iter().map(axis_of).collect()
}

/// What to keep if the scan does not say, and it is not simply what `model` records: each selection once,
/// and of several models those selections of the first that all have.
fn default_outputs(model: &Model, scan: &Scan, warnings: &mut Vec<String>) -> Result<Option<Vec<String>>> {
    if scan.keep.is_some() || !scan.observables.is_empty() {
        return Ok(None);
    }
    let listing = scan.dimensions.iter().find_map(|dimension| Some((dimension, dimension.models.as_ref()?)));
    let selections = listing.map_or(model, |(_, models)| &models[0]).selections();
    let mut seen = HashSet::with_capacity(selections.len());
    let names: Vec<_> = selections.iter().filter(|name| seen.insert(*name) && *name != "time").collect();
    let Some((dimension, models)) = listing else {
        let has_repeats = seen.len() < selections.len() && !names.is_empty();
        return Ok(has_repeats.then(|| names.into_iter().cloned().collect()));
    };
    let (shared, others): (Vec<_>, Vec<_>) =
        names.into_iter().cloned().partition(|name| models.iter().all(|model| model.has_selection(name)));
    if let [first, rest @ ..] = others.as_slice() {
        if shared.is_empty() {
            return Err(dimension.fault("its models share no selection of the first; run them apart"));
        }
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        let cause =
            format!("the result lacks `{first}`{more}, which not all models have; choose with `keep`");
        warnings.push(dimension.fault(cause).to_string());
    }
    Ok((!shared.is_empty()).then_some(shared))
}

fn common_times(cases: &[Case]) -> Option<Vec<f64>> {
    let outputs = &cases[0].observables;
    if outputs.series().is_empty() && !outputs.scalars().is_empty() {
        return Some(Vec::new());
    }
    let times = cases[0].plan.output_times()?;
    let resolution = cases[0].plan.time_resolution();
    let agrees = |case: &Case| {
        let is_near = |(own, first): (&f64, &f64)| (own * case.time_factor() - first).abs() <= resolution;
        case.plan
            .output_times()
            .is_some_and(|own| own.len() == times.len() && own.iter().zip(&times).all(is_near))
    };
    cases[1..].iter().all(agrees).then_some(times)
}
