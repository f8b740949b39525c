//! The derivatives of a time course by values of the model.

use kinetra_sim::{Error, Interrupt, Model, Plan, Result, Settings, Simulation, TimeCourse};
use kinetra_units::Unit;

use crate::differences::{Direction, balanced_share, cause_in, differentiate};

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
        Err(error) if let Some(cause) = cause_in(&error) => {
            let share = balanced_share(settings.relative_tolerance);
            let direction = |&index: &usize| Direction {
                name: parameters[index].as_ref(),
                index,
                step: if values[index] == 0.0 { share } else { share * values[index].abs() },
                bounds: [f64::NEG_INFINITY, f64::INFINITY],
            };
            let directions: Vec<_> = by.iter().map(direction).collect();
            let found =
                differentiate(&values, &directions, |values| plan.run_at(settings, interrupt, values))?;
            (found, Some(format!("the sensitivities are finite differences: {cause}")))
        }
        outcome => (outcome?, None),
    };
    let warnings = course.warnings().iter().cloned().chain(note).collect();
    Ok(Sensitivities { course, parameters: described, derivatives, warnings })
}
