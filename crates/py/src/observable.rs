//! Observables, and the calls of a custom one into Python.

use kinetra::observables::{self, Custom, Formula, Pk, PkDose, Values};
use kinetra::{Error, ErrorKind};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::error::exception;
use crate::quantity::{Quantity, Unit};

#[pyclass(frozen, module = "kinetra._core")]
pub struct Observable(pub observables::Observable);

#[derive(FromPyObject)]
enum Dose {
    Target(String),
    Fixed(Quantity),
}

#[pymethods]
impl Observable {
    #[staticmethod]
    fn formula(id: String, formula: String, unit: Option<Unit>) -> PyResult<Self> {
        Self::checked(Formula::new(id, formula).with_unit(unit.map(|unit| unit.0)).into())
    }

    #[staticmethod]
    fn pk(
        id: String,
        selection: String,
        dose: Option<Dose>,
        route: Option<&str>,
        parameters: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let dose = dose.map(|dose| match dose {
            Dose::Target(id) => PkDose::Target(id),
            Dose::Fixed(amount) => PkDose::Fixed(amount.into()),
        });
        let route = route.map(str::parse).transpose().map_err(exception)?.unwrap_or_default();
        let mut pk = Pk::new(id, selection);
        (pk.dose, pk.route, pk.parameters) = (dose, route, parameters);
        Self::checked(pk.into())
    }

    /// `function` takes the times and a list of values, and returns a float or an array of floats.
    #[staticmethod]
    fn custom(
        id: String,
        function: Py<PyAny>,
        unit: Option<Unit>,
        symbols: Vec<String>,
        is_series: bool,
    ) -> PyResult<Self> {
        let mut custom = Custom::new(id, symbols, move |times, values| {
            Python::attach(|py| call(function.bind(py), times, values).map_err(|error| failure(py, &error)))
        });
        (custom.unit, custom.is_series) = (unit.map(|unit| unit.0), is_series);
        Self::checked(custom.into())
    }
}

impl Observable {
    fn checked(observable: observables::Observable) -> PyResult<Self> {
        observable.validate().map(|()| Self(observable)).map_err(exception)
    }
}

fn call(function: &Bound<'_, PyAny>, times: Vec<f64>, values: Vec<Values>) -> PyResult<Values> {
    let py = function.py();
    let values = values.into_iter().map(|values| match values {
        Values::Scalar(value) => value.into_bound_py_any(py),
        Values::Series(values) => Ok(values.into_pyarray(py).into_any()),
    });
    let returned = function.call1((times.into_pyarray(py), values.collect::<PyResult<Vec<_>>>()?))?;
    match returned.extract::<PyReadonlyArray1<'_, f64>>() {
        Ok(array) => Ok(Values::Series(array.as_array().to_vec())),
        Err(_) => returned.extract().map(Values::Scalar),
    }
}

/// Ctrl-C may strike while the function runs, and is no fault of the point.
fn failure(py: Python<'_>, error: &PyErr) -> Error {
    let is_fault = error.is_instance_of::<PyException>(py);
    Error::new(
        if is_fault { ErrorKind::Integration } else { ErrorKind::Interrupted },
        error.value(py).to_string(),
    )
}
