//! An estimation problem as plain data.

use std::path::PathBuf;

use kinetra_fit::FitSettings;
use pyo3::prelude::*;

use super::study::Study;
use crate::error::exception;
use crate::quantity::Unit;
use crate::settings::Settings;

/// The id, the nominal value, the bounds, the scale, whether it is estimated, and the unit.
type ParameterRow = (String, f64, f64, f64, String, bool, Option<Unit>);

/// The indices of the observable and the experiment, the time and the value.
type MeasurementRow = (usize, usize, f64, f64);

/// The relative tolerance, the arguments of an `AbsoluteTolerance`, and the most steps.
type Accuracy = (f64, (f64, f64, f64, Vec<(String, f64)>), Option<u64>);

#[pyclass(frozen, module = "kinetra._core")]
pub struct Problem(pub kinetra_fit::Problem);

#[pymethods]
impl Problem {
    #[new]
    fn new(py: Python<'_>, study: Study<'_>) -> PyResult<Self> {
        let (study, frame) = study.into_parts()?;
        py.detach(|| study.to_problem(frame)).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn from_petab(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| kinetra_fit::Problem::from_petab(&path)).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn from_json(py: Python<'_>, text: &str) -> PyResult<Self> {
        py.detach(|| kinetra_fit::Problem::from_json(text)).map(Self).map_err(exception)
    }

    fn to_json(&self) -> PyResult<String> {
        self.0.to_json().map_err(exception)
    }

    /// The path of the YAML file, and what it changes or leaves out.
    fn to_petab(&self, folder: PathBuf) -> PyResult<(PathBuf, Vec<String>)> {
        Ok((self.0.to_petab(&folder).map_err(exception)?, self.0.petab_notes()))
    }

    /// A copy with the name of an engine, and with the accuracy of `settings`.
    fn with_engine(&self, engine: String, settings: &Settings) -> Self {
        let mut problem = self.0.clone();
        (problem.engine, problem.settings) = (engine, FitSettings::of(&settings.0));
        Self(problem)
    }

    #[getter]
    fn id(&self) -> &str {
        &self.0.id
    }

    #[getter]
    fn engine(&self) -> &str {
        &self.0.engine
    }

    #[getter]
    fn has_start_values(&self) -> bool {
        self.0.has_start_values
    }

    #[getter]
    fn accuracy(&self) -> Accuracy {
        let (settings, absolute) = (&self.0.settings, &self.0.settings.absolute_tolerance);
        let absolute = (absolute.amount, absolute.concentration, absolute.other, absolute.ids.clone());
        (settings.relative_tolerance, absolute, settings.maximum_num_steps)
    }

    #[getter]
    fn sbml(&self) -> Vec<&str> {
        self.0.models.iter().map(|model| model.sbml.as_str()).collect()
    }

    #[getter]
    fn parameters(&self) -> Vec<ParameterRow> {
        let row = |it: &kinetra_fit::FitParameter| {
            let scale = it.scale.to_string();
            (it.id.clone(), it.nominal, it.lower, it.upper, scale, it.estimate, it.unit.clone().map(Unit))
        };
        self.0.parameters.iter().map(row).collect()
    }

    #[getter]
    fn experiments(&self) -> Vec<&str> {
        self.0.experiments.iter().map(|experiment| experiment.id.as_str()).collect()
    }

    /// What the data call each, and its unit.
    #[getter]
    fn observables(&self) -> Vec<(&str, Option<String>)> {
        let mut described = Vec::new();
        for observable in &self.0.observables {
            // A selection is no id, so it is the name of the observable that was made for it.
            let is_selection =
                |name: &&str| kinetra_fit::study::Study::id_of_selection(name) == observable.id;
            let label = observable.name.as_deref().filter(is_selection).unwrap_or(&observable.id);
            described.push((label, observable.unit.as_ref().map(ToString::to_string)));
        }
        described
    }

    #[getter]
    fn measurements(&self) -> Vec<MeasurementRow> {
        self.0.measurements.iter().map(|it| (it.observable, it.experiment, it.time, it.value)).collect()
    }
}
