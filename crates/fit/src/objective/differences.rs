//! The steps of the differences that a run takes where it has no sensitivities.

use kinetra_analysis::differences::{Direction, balanced_share};

use super::Objective;
use crate::problem::{FitParameter, Scale};

/// A parameter on the linear scale is stepped as if it were at least this share of its usual size.
const LEAST_SIZE: f64 = 1e-3;

/// Tells the user that a gradient is not exact.
pub(super) fn note(cause: &str) -> String {
    format!("the gradient is found by differences, since {cause}")
}

/// One for each of the `parameters` whose index is in `by`.
pub(super) fn directions<'a>(
    objective: &'a Objective,
    parameters: &[f64],
    by: &[usize],
) -> Vec<Direction<'a>> {
    let share = balanced_share(objective.settings.relative_tolerance) / 4.0;
    let direction = |&index: &usize| {
        let parameter = &objective.problem.parameters[index];
        let step = share * size_of(parameter, parameters[index]);
        Direction { name: &parameter.id, index, step, bounds: [parameter.lower, parameter.upper] }
    };
    by.iter().map(direction).collect()
}

/// The change of `parameter` over which its effect is taken to bend.
fn size_of(parameter: &FitParameter, value: f64) -> f64 {
    let usable = |size: &f64| size.is_normal();
    let bounds = [parameter.lower, parameter.upper].map(f64::abs).into_iter().filter(usable);
    let usual = Some(parameter.nominal.abs()).filter(usable).or(bounds.reduce(f64::max)).unwrap_or(1.0);
    match parameter.scale {
        Scale::Log | Scale::Log10 if value.is_normal() => value.abs(),
        _ => value.abs().max(LEAST_SIZE * usual),
    }
}
