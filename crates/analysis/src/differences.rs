//! The derivatives of a run by differences of second order, where it has no sensitivities.

use kinetra_sim::{Error, ErrorKind, Result, TimeCourse};

/// The two neighbours of a difference, in steps: central, forward and backward.
const STENCILS: [[f64; 2]; 3] = [[1.0, -1.0], [1.0, 2.0], [-1.0, -2.0]];

/// A value to differentiate by.
pub struct Direction<'a> {
    /// What an error calls it.
    pub name: &'a str,
    /// Its place among the values of the run.
    pub index: usize,
    /// Positive.
    pub step: f64,
    /// The least and the greatest value that it should be given.
    pub bounds: [f64; 2],
}

/// The step, as a share of the value, that balances the error of the formula against that of the integration. The
/// first grows with its square, and the second with its inverse.
pub fn balanced_share(relative_tolerance: f64) -> f64 {
    libm::cbrt(relative_tolerance)
}

/// Why there are no exact derivatives, if that is what `error` says.
pub fn cause_in(error: &Error) -> Option<String> {
    (error.kind() == ErrorKind::NotDifferentiable).then(|| error.to_string().replace("; use differences", ""))
}

/// The run at `values`, and its derivatives by row, then column, then direction.
///
/// A difference is one-sided where a central one would cross a bound or 0, or a run on one side fails.
pub fn differentiate(
    values: &[f64],
    directions: &[Direction],
    run_at: impl Fn(&[f64]) -> Result<TimeCourse>,
) -> Result<(TimeCourse, Vec<f64>)> {
    let centre = run_at(values)?;
    let mut derivatives = vec![0.0; centre.values().len() * directions.len()];
    for (place, direction) in directions.iter().enumerate() {
        let [(a, at_a), (b, at_b)] = neighbours(values, direction, &run_at).map_err(|error| {
            error.within(format_args!("with `{}` moved for a difference", direction.name))
        })?;
        let cells = centre.values().iter().zip(at_a.values()).zip(at_b.values());
        let own = derivatives.iter_mut().skip(place).step_by(directions.len());
        for (derivative, ((centre, at_a), at_b)) in own.zip(cells) {
            *derivative = (b / a * (at_a - centre) - a / b * (at_b - centre)) / (b - a);
        }
    }
    Ok((centre, derivatives))
}

/// The two runs of the best stencil that does not fail, each with its distance from the centre.
fn neighbours(
    values: &[f64],
    &Direction { index, step, bounds: [lower, upper], .. }: &Direction,
    run_at: impl Fn(&[f64]) -> Result<TimeCourse>,
) -> Result<[(f64, TimeCourse); 2]> {
    let value = values[index];
    let side_of = |value: f64| ((lower..=upper).contains(&value), value < 0.0);
    let mut stencils = STENCILS.map(|stencil| stencil.map(|steps| value + steps * step));
    stencils.sort_by_key(|stencil| stencil.iter().any(|&moved| side_of(moved) != side_of(value)));

    let run_with = |moved: f64| -> Result<_> {
        let mut values = values.to_vec();
        values[index] = moved;
        Ok((moved - value, run_at(&values)?))
    };
    let attempt = |[near, far]: [f64; 2]| -> Result<_> { Ok([run_with(near)?, run_with(far)?]) };
    let mut outcome = attempt(stencils[0]);
    for &stencil in &stencils[1..] {
        if outcome.as_ref().is_err_and(|error| error.kind() != ErrorKind::Interrupted) {
            outcome = attempt(stencil);
        }
    }
    outcome
}
