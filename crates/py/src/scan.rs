//! Scans and their plans.

use std::num::NonZeroUsize;

use kinetra::{ErrorKind, Execution, OnError, ScanTable};
use numpy::ndarray::{Array, IntoDimension};
use numpy::{IntoPyArray, PyArray, PyArray1, PyArray2, PyArray3, PyReadonlyArray1};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::definition::Simulation;
use crate::error::exception;
use crate::model::Model;
use crate::observable::Observable;
use crate::quantity::{Quantity, Unit};
use crate::settings::Settings;
use crate::signals::Signals;

pyo3::import_exception!(kinetra.errors, ScanError);

#[pyclass(frozen, module = "kinetra._core")]
pub struct Dimension(kinetra::Dimension);

#[pymethods]
impl Dimension {
    #[new]
    fn new(
        id: String,
        values: Vec<(String, PyReadonlyArray1<'_, f64>, Option<Unit>)>,
        simulations: Option<Vec<PyRef<'_, Simulation>>>,
        models: Option<Vec<PyRef<'_, Model>>>,
        at: Option<Quantity>,
        labels: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let mut dimension = kinetra::Dimension::new(id);
        for (target, numbers, unit) in values {
            dimension = dimension.with_values(target, numbers.as_slice()?, unit.map(|unit| unit.0));
        }
        if let Some(simulations) = simulations {
            dimension = dimension.with_simulations(simulations.iter().map(|simulation| simulation.0.clone()));
        }
        if let Some(models) = models {
            dimension = dimension.with_models(models.iter().map(|model| model.0.clone()));
        }
        if let Some(time) = at {
            dimension = dimension.at(time);
        }
        if let Some(labels) = labels {
            dimension = dimension.with_labels(labels);
        }
        dimension.validate().map(|()| Self(dimension)).map_err(exception)
    }

    #[staticmethod]
    fn replicates(id: String, count: usize) -> PyResult<Self> {
        let dimension = kinetra::Dimension::replicates(id, count);
        dimension.validate().map(|()| Self(dimension)).map_err(exception)
    }

    #[getter]
    fn size(&self) -> usize {
        self.0.size()
    }
}

#[pyclass(frozen, module = "kinetra._core")]
pub struct Scan(pub kinetra::Scan);

#[pymethods]
impl Scan {
    #[new]
    fn new(simulation: &Simulation, dimensions: Vec<PyRef<'_, Dimension>>) -> PyResult<Self> {
        let start = kinetra::Scan::new(simulation.0.clone());
        let scan = dimensions.iter().fold(start, |scan, dimension| scan.with_dimension(dimension.0.clone()));
        scan.validate().map(|()| Self(scan)).map_err(exception)
    }
}

/// A name and the label of its unit.
type Output = (String, Option<String>);
/// The index of the dimension, the target, the label of its unit, and its values.
type Target<'py> = (usize, String, Option<String>, Bound<'py, PyArray1<f64>>);
/// The fields of `kinetra.result._chunk.Chunk` after its start.
type Chunk<'py> = (
    Option<Bound<'py, PyArray2<f64>>>,
    Bound<'py, PyArray3<f64>>,
    Bound<'py, PyArray2<f64>>,
    Vec<(usize, String)>,
    Vec<(String, usize, String, usize)>,
);

#[pyclass(frozen, module = "kinetra._core")]
pub struct ScanPlan(kinetra::ScanPlan);

#[pymethods]
impl ScanPlan {
    #[new]
    fn new(
        py: Python<'_>,
        model: &Model,
        scan: &Scan,
        observables: Vec<PyRef<'_, Observable>>,
        keep: Option<Vec<String>>,
        time: Option<Vec<Quantity>>,
    ) -> PyResult<Self> {
        let mut scan = scan.0.clone().with_observables(observables.iter().map(|it| it.0.clone()));
        if let Some(names) = keep {
            scan = scan.keeping(names);
        }
        if let Some(times) = time {
            scan = scan.on_grid(times);
        }
        py.detach(|| kinetra::ScanPlan::new(&model.0, &scan)).map(Self).map_err(exception)
    }

    #[getter]
    fn size(&self) -> usize {
        self.0.size()
    }

    #[getter]
    fn series(&self) -> Vec<Output> {
        outputs(self.0.series())
    }

    #[getter]
    fn scalars(&self) -> Vec<Output> {
        outputs(self.0.scalars())
    }

    #[getter]
    fn times<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<f64>>> {
        self.0.times().map(|times| PyArray1::from_slice(py, times))
    }

    #[getter]
    fn time_unit(&self) -> Option<String> {
        self.0.time_unit().map(ToString::to_string)
    }

    #[getter]
    fn change_times(&self) -> Vec<f64> {
        self.0.change_times()
    }

    #[getter]
    fn time_resolution(&self) -> f64 {
        self.0.time_resolution()
    }

    #[getter]
    fn targets<'py>(&self, py: Python<'py>) -> Vec<Target<'py>> {
        let targets = self.0.targets().into_iter().map(|it| {
            (it.dimension, it.target, it.unit.map(|unit| unit.to_string()), it.values.into_pyarray(py))
        });
        targets.collect()
    }

    #[getter]
    fn warnings(&self) -> &[String] {
        self.0.warnings()
    }

    fn idle_replicates(&self, settings: &Settings) -> Option<String> {
        self.0.idle_replicates(&settings.0)
    }

    fn describe(&self, point: usize) -> String {
        self.0.describe(point)
    }

    fn require_memory(&self, numbers_per_point: usize) -> PyResult<()> {
        self.0.require_memory(numbers_per_point).map_err(exception)
    }

    fn check_engine(&self, settings: &Settings) -> PyResult<()> {
        self.0.check_engine(&settings.0).map_err(exception)
    }

    /// Runs the points from `start` up to `stop` without the GIL, and hands the arrays to NumPy as they are.
    fn run<'py>(
        &self,
        py: Python<'py>,
        points: (usize, usize),
        settings: &Settings,
        threads: Option<NonZeroUsize>,
        flag: bool,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Chunk<'py>> {
        let signals = Signals::new();
        let report = progress.map(|progress| {
            let signals = &signals;
            move |finished: usize| signals.call(|py| progress.call1(py, (finished,)).map(drop))
        });
        let mut execution = Execution::default();
        execution.threads = threads;
        execution.on_error = if flag { OnError::Flag } else { OnError::Raise };
        execution.progress = report.as_ref().map(|report| report as _);

        let outcome = py.detach(|| self.0.run_part(points.0..points.1, &settings.0, &execution, &signals));
        drop(report);
        signals.into_result()?;
        let ScanTable { points, rows, time, series, scalars, failures, warnings, .. } =
            outcome.map_err(|error| match error.kind() {
                ErrorKind::Integration => ScanError::new_err(error.to_string()),
                _ => exception(error),
            })?;

        Ok((
            self.0.times().is_none().then(|| shaped(py, time, (points, rows))).transpose()?,
            shaped(py, series, (self.0.series().len(), points, rows))?,
            shaped(py, scalars, (self.0.scalars().len(), points))?,
            failures.into_iter().map(|(point, error)| (point, error.to_string())).collect(),
            warnings.into_iter().map(|it| (it.subject, it.point, it.message, it.count)).collect(),
        ))
    }
}

fn outputs(named: &[(String, Option<kinetra::Unit>)]) -> Vec<Output> {
    named.iter().map(|(name, unit)| (name.clone(), unit.as_ref().map(ToString::to_string))).collect()
}

fn shaped<S: IntoDimension>(
    py: Python<'_>,
    values: Vec<f64>,
    shape: S,
) -> PyResult<Bound<'_, PyArray<f64, S::Dim>>> {
    let array = Array::from_shape_vec(shape.into_dimension(), values);
    Ok(array.map_err(|error| PyRuntimeError::new_err(error.to_string()))?.into_pyarray(py))
}
