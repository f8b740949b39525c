//! Runs that are differentiated by the variables of their plan.

use super::{MAX_OUTPUT_VALUES, Plan, too_much_output};
use crate::error::{Error, ErrorKind, Result};
use crate::interrupt::Interrupt;
use crate::native;
use crate::reduced::Reduced;
use crate::settings::Settings;
use crate::time_course::TimeCourse;

/// For fits and sensitivities.
#[doc(hidden)]
impl Plan {
    /// What rules out [`run_differentiated`](Self::run_differentiated), as a clause such as "the model has delays".
    pub fn why_not_differentiable(&self, settings: &Settings) -> Option<String> {
        let cause = if settings.engine.is_some() {
            "only the native engine has sensitivities"
        } else if settings.method.is_stochastic() {
            "the run is stochastic"
        } else if settings.reduced != Reduced::Never {
            "the reduced model has no sensitivities"
        } else if self.regimen.is_some() {
            "the simulation starts from a periodic steady state"
        } else if self.schedule.is_none() {
            "the output has no fixed times"
        } else {
            self.model.compiled().obstacle_to_derivatives()?
        };
        Some(cause.to_owned())
    }

    /// Runs the plan with the values `variables`, and also returns the derivatives of the result by those with the
    /// indices `by`: by row, then by column, then in the order of `by`. The method is always the BDF.
    ///
    /// An error of the kind [`ErrorKind::NotDifferentiable`] leaves differences of plain runs as a way out.
    pub fn run_differentiated(
        &self,
        settings: &Settings,
        interrupt: &dyn Interrupt,
        variables: &[f64],
        by: &[usize],
    ) -> Result<(TimeCourse, Vec<f64>)> {
        let refuse =
            |cause: String| Error::new(ErrorKind::NotDifferentiable, format!("{cause}; use differences"));
        if let Some(cause) = self.why_not_differentiable(settings) {
            return Err(refuse(format!("there are no exact derivatives, since {cause}")));
        }
        assert!(variables.len() == self.variables && by.iter().all(|&variable| variable < self.variables));
        let (rows, columns) = (self.schedule.as_ref().map_or(0, |it| it.rows.len()), self.columns().len());
        if rows.saturating_mul(columns * (1 + by.len())) > MAX_OUTPUT_VALUES {
            return Err(too_much_output(rows, columns * (1 + by.len())));
        }
        let run = |by| native::run_differentiated(self, settings, interrupt, variables, by);
        let mut course = match run(by) {
            Err(error) if error.kind() == ErrorKind::Integration && !by.is_empty() => {
                run(&[])?;
                return Err(refuse(format!(
                    "the states can be integrated and their sensitivities cannot ({error})"
                )));
            }
            outcome => outcome?,
        };
        let derivatives = std::mem::take(&mut course.derivatives);
        Ok((course, derivatives))
    }
}
