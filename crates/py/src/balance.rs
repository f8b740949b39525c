//! Balances, and the findings of an audit as plain dicts.

use std::path::PathBuf;

use kinetra::balance::{self, Audit, BalanceReport, BalanceResult, TableAudit, Weight};
use kinetra::{CourseTable, Interrupt};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::definition::Simulation;
use crate::error::exception;
use crate::model::Model;
use crate::quantity::{Quantity, Unit, convert_values};
use crate::settings::Settings;
use crate::signals::Signals;

/// The findings for each balance, the unit of time, the report as text, and the warnings.
type Report<'py> = (Vec<Bound<'py, PyDict>>, Option<String>, String, Vec<String>);

#[pyclass(frozen, eq, from_py_object, module = "kinetra._core")]
#[derive(Clone, PartialEq)]
pub struct Balance(balance::Balance);

#[derive(FromPyObject, IntoPyObject)]
enum Factor {
    Formula(String),
    Number(f64),
}

#[derive(FromPyObject)]
pub enum Table<'py> {
    File(PathBuf),
    Columns(Vec<(String, PyReadonlyArray1<'py, f64>, Option<Unit>)>),
}

#[pymethods]
impl Balance {
    #[new]
    fn new(
        id: String,
        terms: Vec<(String, Factor)>,
        inflow: Option<String>,
        outflow: Option<String>,
        scale: Option<Quantity>,
        unit: Option<Unit>,
    ) -> PyResult<Self> {
        let mut balance = balance::Balance::new(id);
        (balance.terms, balance.inflow, balance.outflow) = (convert_values(terms), inflow, outflow);
        (balance.scale, balance.unit) = (scale.map(Into::into), unit.map(|unit| unit.0));
        balance.validate().map(|()| Self(balance)).map_err(exception)
    }
}

impl From<Factor> for Weight {
    fn from(factor: Factor) -> Self {
        match factor {
            Factor::Formula(formula) => formula.into(),
            Factor::Number(value) => value.into(),
        }
    }
}

impl From<Weight> for Factor {
    fn from(weight: Weight) -> Self {
        match weight {
            Weight::Number(value) => Self::Number(value),
            formula => Self::Formula(formula.to_string()),
        }
    }
}

#[pyfunction]
pub fn check_balances<'py>(
    py: Python<'py>,
    model: &Model,
    simulation: &Simulation,
    balances: Option<Vec<Balance>>,
    settings: &Settings,
    threshold: f64,
    refine: bool,
) -> PyResult<Report<'py>> {
    let audit = Audit::default().with_threshold(threshold).with_refinement(refine);
    report(py, balances, |balances, interrupt| {
        balance::check_balances(&model.0, &simulation.0, balances, &settings.0, &audit, interrupt)
    })
}

#[pyfunction]
pub fn check_table<'py>(
    py: Python<'py>,
    table: Table<'py>,
    balances: Option<Vec<Balance>>,
    model: Option<&Model>,
    cumulative: Vec<(String, String)>,
    threshold: f64,
    decimal: Option<char>,
) -> PyResult<Report<'py>> {
    let table = match table {
        Table::File(path) => py.detach(|| CourseTable::read(path, decimal)).map_err(exception)?,
        Table::Columns(columns) => {
            columns.into_iter().fold(CourseTable::default(), |table, (name, values, unit)| {
                table.with_column(&name, values.as_array().to_vec(), unit.map(|unit| unit.0))
            })
        }
    };
    let mut audit = TableAudit::default();
    (audit.model, audit.cumulative, audit.threshold) =
        (model.map(|model| model.0.clone()), cumulative, threshold);
    report(py, balances, |balances, interrupt| balance::check_table(&table, balances, &audit, interrupt))
}

/// Runs `check` without the GIL.
fn report(
    py: Python<'_>,
    balances: Option<Vec<Balance>>,
    check: impl FnOnce(Option<&[balance::Balance]>, &dyn Interrupt) -> kinetra::Result<BalanceReport> + Send,
) -> PyResult<Report<'_>> {
    let balances: Option<Vec<_>> = balances.map(|all| all.into_iter().map(|balance| balance.0).collect());
    let report = Signals::detach(py, |signals| check(balances.as_deref(), signals))?;
    let text = report.to_string();
    let findings = report.balances.into_iter().map(|result| findings(py, result)).collect::<PyResult<_>>()?;
    Ok((findings, report.time_unit.map(|unit| unit.to_string()), text, report.warnings))
}

/// By the names of the fields of the Python class.
fn findings(py: Python<'_>, result: BalanceResult) -> PyResult<Bound<'_, PyDict>> {
    let fields = PyDict::new(py);
    fields.set_item("_text", format!("{result:#}"))?;
    fields.set_item("holds", result.holds())?;
    fields.set_item("unit", result.unit.map(|unit| unit.to_string()))?;
    fields.set_item("terms", convert_values::<_, Factor>(result.terms))?;
    for (name, text) in [
        ("id", result.id),
        ("verdict", result.verdict.to_string()),
        ("explanation", result.explanation),
        ("scale_origin", result.scale_origin.to_string()),
        ("test", result.test.to_string()),
    ] {
        fields.set_item(name, text)?;
    }
    for (name, value) in [
        ("initial", result.initial),
        ("max_abs", result.max_abs),
        ("max_scaled", result.max_scaled),
        ("scale", result.scale),
        ("threshold", result.threshold),
    ] {
        fields.set_item(name, value)?;
    }
    for (name, values) in [
        ("time", result.time),
        ("total", result.total),
        ("inflow", result.inflow),
        ("outflow", result.outflow),
        ("jumped", result.jumped),
        ("residual", result.residual),
    ] {
        fields.set_item(name, values.into_pyarray(py))?;
    }
    let jumps = result.jumps.into_iter();
    let jumps =
        jumps.map(|it| (it.time, it.cause.to_string(), it.target, it.effect.to_string(), it.set, it.added));
    fields.set_item("jumps", jumps.collect::<Vec<_>>())?;
    let leaks = result.leaks.iter().map(|leak| (leak.source.id(), leak.source.to_string(), leak.amount));
    fields.set_item("leaks", leaks.collect::<Vec<_>>())?;
    let runs = result.refinement.into_iter().map(|run| {
        let (control, residual) = (run.control.to_string(), run.residual.into_pyarray(py));
        (control, run.relative_tolerance, run.maximum_time_step, run.max_abs, run.max_scaled, residual)
    });
    fields.set_item("refinement", runs.collect::<Vec<_>>())?;
    Ok(fields)
}
