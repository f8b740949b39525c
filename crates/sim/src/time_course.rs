//! The result of one run.

use std::sync::Arc;

use kinetra_solve::Statistics;
use kinetra_units::Unit;

use crate::handover::Handover;
use crate::recording::Recording;

/// A table with a row for each output time and a column for each selection, in the model's units.
#[derive(Clone, Debug)]
pub struct TimeCourse {
    pub(crate) recording: Arc<Recording>,
    pub(crate) observed: Vec<f64>,
    pub(crate) time: Vec<f64>,
    pub(crate) values: Vec<f64>,
    /// Of a run that is differentiated: by row, column and direction.
    pub(crate) derivatives: Vec<f64>,
    pub(crate) warnings: Vec<String>,
    pub(crate) statistics: Statistics,
    pub(crate) handover: Handover,
}

impl TimeCourse {
    /// The selections.
    pub fn columns(&self) -> &[String] {
        &self.recording.names
    }

    /// The unit of each column, if the model declares it.
    pub fn units(&self) -> &[Option<Unit>] {
        &self.recording.units
    }

    /// The time of each row. At a jump two rows have the same time.
    pub fn time(&self) -> &[f64] {
        &self.time
    }

    /// The table, row by row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The values of one selection.
    pub fn column(&self, selection: &str) -> Option<Vec<f64>> {
        let column = self.columns().iter().position(|name| name == selection)?;
        Some(self.values.iter().skip(column).step_by(self.columns().len()).copied().collect())
    }

    /// What the user should know of this run, such as a violated constraint.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// What the observer of a point of a scan has made of the solution.
    #[doc(hidden)]
    pub fn observed(&self) -> &[f64] {
        &self.observed
    }

    /// The work of the integrator.
    pub fn statistics(&self) -> Statistics {
        self.statistics
    }

    /// The times and the table, without a copy.
    pub fn into_values(self) -> (Vec<f64>, Vec<f64>) {
        (self.time, self.values)
    }
}
