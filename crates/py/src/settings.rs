//! The settings of the integrator.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::engine::PythonOpener;
use crate::error::exception;

#[pyclass(frozen, from_py_object, module = "kinetra._core")]
#[derive(Clone)]
pub struct AbsoluteTolerance(kinetra::AbsoluteTolerance);

#[pymethods]
impl AbsoluteTolerance {
    #[new]
    fn new(amount: f64, concentration: f64, other: f64, ids: Vec<(String, f64)>) -> PyResult<Self> {
        let mut settings = kinetra::Settings::default();
        let tolerance = &mut settings.absolute_tolerance;
        tolerance.amount = amount;
        tolerance.concentration = concentration;
        tolerance.other = other;
        tolerance.ids = ids;
        settings.validate().map_err(exception)?;
        Ok(Self(settings.absolute_tolerance))
    }
}

#[pyclass(frozen, module = "kinetra._core")]
pub struct Settings(pub kinetra::Settings);

#[pymethods]
impl Settings {
    /// The default settings, with `values` in place of those that they name.
    #[new]
    fn new(values: &Bound<'_, PyDict>) -> PyResult<Self> {
        let mut settings = kinetra::Settings::default();
        for (name, value) in values {
            match name.extract()? {
                "method" => settings.method = value.extract::<&str>()?.parse().map_err(exception)?,
                "engine" => {
                    let (name, open) = value.extract()?;
                    settings.engine = Some(Arc::new(PythonOpener { name, open }));
                }
                "seed" => settings.seed = value.extract()?,
                "relative_tolerance" => settings.relative_tolerance = value.extract()?,
                "absolute_tolerance" => settings.absolute_tolerance = value.extract::<AbsoluteTolerance>()?.0,
                "initial_time_step" => settings.initial_time_step = value.extract()?,
                "minimum_time_step" => settings.minimum_time_step = value.extract()?,
                "maximum_time_step" => settings.maximum_time_step = value.extract()?,
                "maximum_num_steps" => settings.maximum_num_steps = value.extract()?,
                "maximum_bdf_order" => settings.maximum_bdf_order = value.extract()?,
                "reduced" => {
                    settings.reduced = match value.extract::<bool>() {
                        Ok(is_reduced) => is_reduced.into(),
                        Err(_) => kinetra::Reduced::During(value.extract()?),
                    }
                }
                other => return Err(PyValueError::new_err(format!("the engine has no setting `{other}`"))),
            }
        }
        settings.validate().map_err(exception)?;
        Ok(Self(settings))
    }

    #[getter]
    fn integrator(&self) -> &'static str {
        self.0.method.integrator()
    }
}
