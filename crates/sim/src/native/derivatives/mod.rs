//! The derivatives of a run by the variables of its plan.
//!
//! At an instant a run keeps a tangent of every slot (`tangents`), for a time that may itself move (`instant`).
//! Between two instants the stepper carries those of the states (`segment`).

mod code;
mod instant;
mod partials;
mod segment;
mod tangents;

pub(super) use code::DerivativeCode;
pub(crate) use partials::Partials;
pub(super) use tangents::Tangents;

use super::batch::Batch;
use super::integrator::Integrator;
use super::tuning::Tuning;
use crate::error::Result;
use crate::interrupt::Interrupt;
use crate::plan::Plan;
use crate::points::OnePoint;
use crate::settings::Settings;
use crate::time_course::TimeCourse;

/// What a run is differentiated by.
#[derive(Clone)]
pub(super) struct Directions {
    /// The variable of each.
    variables: Vec<usize>,
    /// The magnitude of that variable, or 1 where it is 0.
    sizes: Vec<f64>,
}

impl Directions {
    pub fn count(&self) -> usize {
        self.variables.len()
    }
}

/// Runs `plan` with the values `variables`, and differentiates its rows by those with the indices `by`.
pub(crate) fn run_differentiated(
    plan: &Plan,
    settings: &Settings,
    interrupt: &dyn Interrupt,
    variables: &[f64],
    by: &[usize],
) -> Result<TimeCourse> {
    let size = |&variable: &usize| Some(variables[variable].abs()).filter(|it| it.is_normal()).unwrap_or(1.0);
    let directions = Directions { variables: by.to_vec(), sizes: by.iter().map(size).collect() };
    let tuning = Tuning { directions: Some(directions), ..Tuning::new(&plan.model, settings)? };
    let integrator = Integrator::with_sensitivities(plan, &tuning, by.len());
    Batch::new(plan, &tuning, interrupt, integrator).run_alone(OnePoint::at(variables))
}
