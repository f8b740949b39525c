//! One simulation, and the measurements that are read from it.

use kinetra_analysis::differences::{cause_in, differentiate};
use kinetra_sim::{Error, Interrupt, Plan, Result, TimeCourse};

use super::{Objective, Order, differences};
use crate::problem::{Measurement, Override};

/// Where an input of an observation comes from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    Time,
    Column(usize),
    /// A parameter of the problem, and the factor to the unit in which it is read.
    Parameter(usize, f64),
    Placeholder(usize),
    NoisePlaceholder(usize),
}

impl Source {
    /// The parameter that it is in `measurement`, if it is one.
    pub fn parameter(self, measurement: &Measurement) -> Option<usize> {
        let value = match self {
            Source::Time | Source::Column(_) => return None,
            Source::Parameter(parameter, _) => return Some(parameter),
            Source::Placeholder(index) => measurement.overrides[index],
            Source::NoisePlaceholder(index) => measurement.noise_overrides[index],
        };
        if let Override::Parameter(parameter) = value { Some(parameter) } else { None }
    }
}

/// The measurements of one observable in a run.
#[derive(Debug)]
pub(super) struct Series {
    pub observable: usize,
    /// By input of its observation.
    pub sources: Vec<Source>,
    /// The index and the row of each.
    pub measurements: Vec<(usize, usize)>,
}

#[derive(Debug)]
pub(super) struct Run {
    /// The first of the experiments that it stands for.
    pub experiment: usize,
    /// Its variables are the parameters of the problem.
    pub plan: Plan,
    /// By parameter, the factor to the unit of the model.
    pub factors: Vec<f64>,
    pub series: Vec<Series>,
    /// The estimated parameters on which its measurements depend. Those that the plan reads come first.
    pub parameters: Vec<usize>,
    /// How many those are.
    pub influential: usize,
    /// By parameter of the problem, its place in `parameters`.
    pub positions: Vec<Option<u32>>,
    /// Set if the plan has no sensitivities at any point.
    pub why_differences: Option<String>,
}

/// The result of a run.
pub(super) struct Table {
    course: TimeCourse,
    /// By row, column and influential parameter.
    derivatives: Vec<f64>,
    directions: usize,
    /// Set if the derivatives are differences.
    pub note: Option<String>,
}

impl Table {
    pub fn of_values(course: TimeCourse) -> Self {
        Self { course, derivatives: Vec::new(), directions: 0, note: None }
    }

    pub fn warnings(&self) -> &[String] {
        self.course.warnings()
    }

    pub fn time(&self, row: usize) -> f64 {
        self.course.time()[row]
    }

    pub fn row(&self, row: usize) -> &[f64] {
        let columns = self.course.columns().len();
        &self.course.values()[row * columns..][..columns]
    }

    pub fn derivatives(&self, row: usize, column: usize) -> &[f64] {
        &self.derivatives[(row * self.course.columns().len() + column) * self.directions..][..self.directions]
    }
}

impl Run {
    /// The estimated parameters that the plan reads.
    pub fn influential(&self) -> &[usize] {
        &self.parameters[..self.influential]
    }

    pub fn position_of(&self, parameter: usize) -> Option<usize> {
        self.positions[parameter].map(|position| position as usize)
    }

    /// The variables of the plan.
    pub fn variables(&self, parameters: &[f64]) -> Vec<f64> {
        parameters.iter().zip(&self.factors).map(|(value, factor)| value * factor).collect()
    }

    pub fn simulate(
        &self,
        objective: &Objective,
        parameters: &[f64],
        order: Order,
        interrupt: &dyn Interrupt,
    ) -> Result<Table> {
        let (settings, by) = (&objective.settings, self.influential());
        let run_at = |parameters: &[f64]| self.plan.run_at(settings, interrupt, &self.variables(parameters));
        if order == Order::Value || by.is_empty() {
            return run_at(parameters).map(Table::of_values);
        }
        let table = |(course, derivatives), note| Table { course, derivatives, directions: by.len(), note };
        let note = match self.plan.run_differentiated(settings, interrupt, &self.variables(parameters), by) {
            Ok((course, mut derivatives)) => {
                for cell in derivatives.chunks_exact_mut(by.len()) {
                    cell.iter_mut().zip(by).for_each(|(derivative, &it)| *derivative *= self.factors[it]);
                }
                return Ok(table((course, derivatives), None));
            }
            Err(error) if let Some(cause) = cause_in(&error) => {
                differences::note(self.why_differences.as_ref().unwrap_or(&cause))
            }
            Err(error) => return Err(error),
        };
        let directions = differences::directions(objective, parameters, by);
        Ok(table(differentiate(parameters, &directions, run_at)?, Some(note)))
    }

    /// `error` with the name of the experiment.
    pub fn place(&self, objective: &Objective, error: Error) -> Error {
        error.within(format_args!("the experiment `{}`", objective.problem.experiments[self.experiment].id))
    }
}
