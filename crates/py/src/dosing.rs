//! Doses, their periodic steady state, and tables of them.

use std::path::PathBuf;

use kinetra::Covariate;
use pyo3::prelude::*;

use crate::definition::Simulation;
use crate::error::exception;
use crate::quantity::{Quantity, Unit, convert_values};

#[pyclass(frozen, eq, from_py_object, module = "kinetra._core")]
#[derive(Clone, PartialEq)]
pub struct Dose(pub kinetra::Dose);

/// The time, the duration, `every` and the count.
type Timing = (Quantity, Option<Quantity>, Option<Quantity>, usize);

#[pymethods]
impl Dose {
    #[new]
    fn new(
        target: String,
        amount: Quantity,
        timing: Timing,
        body_weight: Option<String>,
        molar_mass: Option<String>,
    ) -> PyResult<Self> {
        let (time, duration, every, count) = timing;
        let mut dose = kinetra::Dose::new(target, amount).at(time);
        (dose.duration, dose.every, dose.count) = (duration.map(Into::into), every.map(Into::into), count);
        (dose.body_weight, dose.molar_mass) = (body_weight, molar_mass);
        dose.validate().map_err(exception)?;
        Ok(Self(dose))
    }

    #[getter]
    fn target(&self) -> &str {
        &self.0.target
    }

    #[getter]
    fn amount(&self) -> Quantity {
        self.0.amount.clone().into()
    }

    #[getter]
    fn timing(&self) -> Timing {
        let kinetra::Dose { time, duration, every, count, .. } = self.0.clone();
        (time.into(), duration.map(Into::into), every.map(Into::into), count)
    }

    #[getter]
    fn body_weight(&self) -> Option<&str> {
        self.0.body_weight.as_deref()
    }

    #[getter]
    fn molar_mass(&self) -> Option<&str> {
        self.0.molar_mass.as_deref()
    }
}

#[pyclass(frozen, eq, from_py_object, module = "kinetra._core")]
#[derive(Clone, PartialEq)]
pub struct PeriodicSteadyState(pub kinetra::PeriodicSteadyState);

#[pymethods]
impl PeriodicSteadyState {
    #[new]
    fn new(
        doses: Vec<Dose>,
        preinit_changes: Vec<(String, Quantity)>,
        tolerances: (f64, f64),
        max_cycles: usize,
        accumulating: Vec<String>,
    ) -> PyResult<Self> {
        let mut periodic = kinetra::PeriodicSteadyState::new(doses.into_iter().map(|dose| dose.0));
        periodic.preinit_changes = convert_values(preinit_changes);
        (periodic.absolute_tolerance, periodic.relative_tolerance) = tolerances;
        (periodic.max_cycles, periodic.accumulating) = (max_cycles, accumulating);
        periodic.validate().map_err(exception)?;
        Ok(Self(periodic))
    }

    #[getter]
    fn doses(&self) -> Vec<Dose> {
        self.0.doses.iter().cloned().map(Dose).collect()
    }

    #[getter]
    fn preinit_changes(&self) -> Vec<(String, Quantity)> {
        convert_values(self.0.preinit_changes.clone())
    }

    #[getter]
    fn tolerances(&self) -> (f64, f64) {
        (self.0.absolute_tolerance, self.0.relative_tolerance)
    }

    #[getter]
    fn max_cycles(&self) -> usize {
        self.0.max_cycles
    }

    #[getter]
    fn accumulating(&self) -> Vec<String> {
        self.0.accumulating.clone()
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct NonmemFormat {
    targets: Vec<(Option<String>, String)>,
    time_unit: Option<Unit>,
    amount_unit: Option<Unit>,
    body_weight: Option<String>,
    molar_mass: Option<String>,
    covariates: Vec<(String, String, Option<Unit>)>,
    varying_covariates: Option<String>,
    columns: Vec<(String, Option<String>)>,
    ignore: Vec<String>,
    decimal: Option<char>,
    end: Option<f64>,
}

#[derive(FromPyObject)]
pub enum Table {
    Text(String),
    File(PathBuf),
}

#[pyfunction]
pub fn read_nonmem(
    py: Python<'_>,
    table: Table,
    options: NonmemFormat,
) -> PyResult<Vec<(String, Simulation)>> {
    let native = |unit: Option<Unit>| unit.map(|unit| unit.0);
    let covariate = |(column, target, unit)| Covariate::new(column, target, native(unit));
    let mut format = kinetra::NonmemFormat::default();
    (format.targets, format.columns, format.ignore) = (options.targets, options.columns, options.ignore);
    (format.time_unit, format.amount_unit) = (native(options.time_unit), native(options.amount_unit));
    (format.body_weight, format.molar_mass) = (options.body_weight, options.molar_mass);
    (format.decimal, format.end) = (options.decimal, options.end);
    format.covariates = options.covariates.into_iter().map(covariate).collect();
    format.varying_covariates =
        options.varying_covariates.map(|rule| rule.parse()).transpose().map_err(exception)?;
    let subjects = py.detach(|| match table {
        Table::Text(text) => format.parse(&text),
        Table::File(path) => format.read(path),
    });
    Ok(subjects
        .map_err(exception)?
        .into_iter()
        .map(|(id, simulation)| (id, Simulation(simulation)))
        .collect())
}
