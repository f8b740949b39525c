//! The result of a fit. Python reads its tables from its JSON.

use std::num::NonZeroUsize;

use kinetra_fit::{Ending, Profiling, StartStatus};
use pyo3::prelude::*;

use super::Objective;
use crate::error::exception;
use crate::signals::Signals;

#[pyclass(frozen, module = "kinetra._core")]
pub struct FitResult(pub kinetra_fit::FitResult);

impl FitResult {
    fn best_values(&self) -> PyResult<&[f64]> {
        Ok(&self.0.require_best().map_err(exception)?.values)
    }

    fn changed(&self, change: impl FnOnce(&mut kinetra_fit::FitResult)) -> Self {
        let mut result = self.0.clone();
        change(&mut result);
        Self(result)
    }
}

#[pymethods]
impl FitResult {
    #[staticmethod]
    fn from_json(text: &str) -> PyResult<Self> {
        kinetra_fit::FitResult::from_json(text).map(Self).map_err(exception)
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    /// The index of the best start.
    #[getter]
    fn best(&self) -> PyResult<usize> {
        Ok(self.0.require_best().map_err(exception)?.index)
    }

    #[getter]
    fn reached_best(&self) -> usize {
        self.0.reached_best()
    }

    /// How many starts have run to their end.
    #[getter]
    fn finished(&self) -> usize {
        self.0.starts.iter().filter(|start| start.status != StartStatus::Unfinished).count()
    }

    /// The indices of the starts that are yet to finish.
    #[getter]
    fn missing(&self) -> Vec<usize> {
        self.0.missing(self.0.size)
    }

    fn is_of(&self, objective: &Objective) -> bool {
        self.0.fingerprint == objective.objective.problem().fingerprint()
    }

    /// With the starts of `parts`, which ran side by side for these `seconds`.
    fn merged(&self, parts: Vec<Bound<'_, Self>>, seconds: f64, is_interrupted: bool) -> PyResult<Self> {
        let mut whole = self.0.clone();
        parts.iter().try_for_each(|part| whole.merge(part.get().0.clone())).map_err(exception)?;
        whole.seconds = self.0.seconds + seconds;
        if is_interrupted {
            whole.ending = Ending::Interrupted;
        }
        Ok(Self(whole))
    }

    fn report(&self, py: Python<'_>, objective: &Objective) -> PyResult<String> {
        let subject = kinetra::fit::Subject::Fit(&self.0);
        let report = Signals::detach(py, |it| kinetra::fit::report(&objective.objective, subject, it))?;
        Ok(report.html().to_owned())
    }

    fn with_uncertainty(&self, py: Python<'_>, objective: &Objective) -> PyResult<Self> {
        let values = self.best_values()?;
        let found =
            Signals::detach(py, |it| kinetra_fit::fisher_uncertainty(&objective.objective, values, it))?;
        Ok(self.changed(|result| result.uncertainty = Some(found)))
    }

    fn with_bands(&self, py: Python<'_>, objective: &Objective, level: f64, points: usize) -> PyResult<Self> {
        let values = self.best_values()?;
        let found = Signals::detach(py, |signals| {
            kinetra_fit::prediction_bands(&objective.objective, values, level, points, signals)
        })?;
        Ok(self.changed(|result| result.bands = Some(found)))
    }

    /// The profiles of `parameters` take the place of their earlier ones.
    fn with_profiles(
        &self,
        py: Python<'_>,
        objective: &Objective,
        parameters: Vec<usize>,
        level: f64,
        threads: Option<NonZeroUsize>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let values = self.best_values()?;
        let found = Signals::detach(py, |signals| {
            let report = |finished| signals.tell(progress.as_ref(), finished);
            let mut profiling = Profiling::default();
            (profiling.parameters, profiling.level, profiling.threads) =
                (Some(&parameters[..]), level, threads);
            profiling.progress = Some(&report);
            kinetra_fit::profile_likelihoods(&objective.objective, values, &profiling, signals)
        })?;
        Ok(self.changed(|result| {
            result.profiles.retain(|profile| !parameters.contains(&profile.parameter));
            result.profiles.extend(found);
            result.profiles.sort_by_key(|profile| profile.parameter);
        }))
    }
}
