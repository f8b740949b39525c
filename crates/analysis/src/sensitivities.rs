//! The derivatives of a time course by values of the model.

use kinetra_sim::{
    Error, ErrorKind, Interrupt, Model, Observer, Plan, Points, Result, Settings, Simulation, TimeCourse,
};
use kinetra_units::Unit;

/// A run, and the derivative of each of its values by each of some parameters.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sensitivities {
    /// The run itself.
    pub course: TimeCourse,
    /// The parameters, each with its unit if it has one.
    pub parameters: Vec<(String, Option<Unit>)>,
    /// By row, then column, then parameter.
    pub derivatives: Vec<f64>,
    /// Those of the run, and why differences stand in for exact derivatives if they do.
    pub warnings: Vec<String>,
}

impl Sensitivities {
    /// The derivative of a selection by a parameter, in each row.
    pub fn derivative(&self, selection: &str, parameter: &str) -> Option<Vec<f64>> {
        let (column, by) = self.position(selection, parameter)?;
        let count = self.parameters.len();
        let rows = self.derivatives.chunks(self.course.columns().len() * count);
        Some(rows.map(|row| row[column * count + by]).collect())
    }

    /// The unit of that derivative, if both have one.
    pub fn unit(&self, selection: &str, parameter: &str) -> Option<Unit> {
        let (column, by) = self.position(selection, parameter)?;
        Some(self.course.units()[column].as_ref()? / self.parameters[by].1.as_ref()?)
    }

    fn position(&self, selection: &str, parameter: &str) -> Option<(usize, usize)> {
        let column = self.course.columns().iter().position(|name| name == selection)?;
        Some((column, self.parameters.iter().position(|it| it.0 == parameter)?))
    }
}

/// Runs a simulation that has output times, and differentiates the selections of the model by `parameters`.
///
/// A parameter is anything that a scan can vary, and means the same: the value that the simulation sets or
/// doses it with, or else its initial value. Each derivative holds the other parameters fixed.
pub fn sensitivities<S: AsRef<str>>(
    model: &Model,
    simulation: &Simulation,
    parameters: &[S],
    settings: &Settings,
    interrupt: &dyn Interrupt,
) -> Result<Sensitivities> {
    settings.method.require_deterministic("the derivative of a run")?;
    let written = Plan::new(model, simulation)?;
    if !written.is_gridded() {
        return Err(Error::definition(
            "sensitivities need output times; give the simulation `times` or `steps`",
        ));
    }
    if parameters.is_empty() {
        return Err(Error::definition("there is nothing to differentiate by; name at least one parameter"));
    }
    let (mut plan, mut values, mut described) = (written.clone(), Vec::new(), Vec::new());
    for name in parameters.iter().map(S::as_ref) {
        if described.iter().any(|(known, _)| known == name) {
            return Err(Error::definition(format!("`{name}` is twice in the parameters; keep one")));
        }
        let variable = plan.vary(name, None)?;
        if variable.warning.is_some() {
            return Err(Error::definition(format!(
                "the simulation sets `{name}` to a formula or to different values, so there is no one value to \
                 differentiate by; leave it out"
            )));
        }
        values.push(if variable.replaces_zero { 0.0 } else { written.nominal_value(name)? });
        described.push((name.to_owned(), variable.unit));
    }
    let by = Vec::from_iter(0..values.len());
    let ((course, derivatives), note) = match plan.run_differentiated(settings, interrupt, &values, &by) {
        Err(error) if error.kind() == ErrorKind::NotDifferentiable => {
            let cause = error.to_string().replace("; use differences", "");
            let note = format!("the sensitivities are finite differences: {cause}");
            (differences(&plan, settings, interrupt, &values)?, Some(note))
        }
        outcome => (outcome?, None),
    };
    let warnings = course.warnings().iter().cloned().chain(note).collect();
    Ok(Sensitivities { course, parameters: described, derivatives, warnings })
}

/// Differences of second order: central ones, but one-sided at 0, below which a model may not be defined.
fn differences(
    plan: &Plan,
    settings: &Settings,
    interrupt: &dyn Interrupt,
    values: &[f64],
) -> Result<(TimeCourse, Vec<f64>)> {
    // This share balances the truncation against the error of the integration.
    let share = libm::cbrt(settings.relative_tolerance);
    let stencil = |&value: &f64| match value {
        0.0 => [(share, 2.0 / share), (2.0 * share, -0.5 / share)],
        _ => [share * value, -share * value].map(|step| (step, 0.5 / step)),
    };
    let stencils: Vec<[(f64, f64); 2]> = values.iter().map(stencil).collect();
    let mut runs = Runs { points: vec![values.to_vec()], started: 0, outcomes: Vec::new() };
    for (by, stencil) in stencils.iter().enumerate() {
        for (step, _) in stencil {
            let mut point = values.to_vec();
            point[by] += step;
            runs.points.push(point);
        }
    }
    plan.run_points(settings, interrupt, &mut runs)?;
    runs.outcomes.sort_by_key(|outcome| outcome.0);
    let mut courses: Vec<TimeCourse> = runs.outcomes.into_iter().map(|it| it.1).collect::<Result<_>>()?;
    let centre = courses.remove(0);

    let mut derivatives = Vec::with_capacity(centre.values().len() * values.len());
    for (cell, value) in centre.values().iter().enumerate() {
        derivatives.extend(stencils.iter().zip(courses.chunks(2)).map(|(stencil, pair)| {
            stencil
                .iter()
                .zip(pair)
                .map(|((_, weight), run)| weight * (run.values()[cell] - value))
                .sum::<f64>()
        }));
    }
    Ok((centre, derivatives))
}

struct Runs {
    points: Vec<Vec<f64>>,
    started: usize,
    outcomes: Vec<(usize, Result<TimeCourse>)>,
}

impl Points for Runs {
    fn next(&mut self, variables: &mut [f64]) -> Option<(usize, Option<Box<dyn Observer>>)> {
        variables.copy_from_slice(self.points.get(self.started)?);
        self.started += 1;
        Some((self.started - 1, None))
    }

    fn finish(&mut self, index: usize, outcome: Result<TimeCourse>) {
        self.outcomes.push((index, outcome));
    }
}
