//! A problem that is ready to be evaluated on an engine.

use std::num::NonZeroUsize;
use std::time::Duration;

use kinetra_fit::{EngineInfo, Optimization, Order, Progress};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use super::{FitResult, Problem};
use crate::error::exception;
use crate::settings::Settings;
use crate::signals::Signals;

/// The llh, chi2, log prior, log posterior and cost; the gradient; the simulations, sigmas and residuals; the
/// warnings.
type Evaluation<'py> = ([f64; 5], Vec<f64>, Bound<'py, PyArray1<f64>>, Vec<String>);

/// The size, the seed, the method, the most iterations, and the first points.
type Search = (usize, u64, String, usize, Vec<Vec<f64>>);

#[pyclass(frozen, module = "kinetra._core")]
pub struct Objective {
    pub objective: kinetra_fit::Objective,
    pub engine: EngineInfo,
}

#[pymethods]
impl Objective {
    /// `sources` are the `Source` of each model, and `engine` is its name, version and integrator.
    #[new]
    fn new(
        py: Python<'_>,
        problem: &Problem,
        settings: &Settings,
        sources: Vec<Py<PyAny>>,
        engine: (String, String, String),
    ) -> PyResult<Self> {
        let mut problem = problem.0.clone();
        for (it, source) in problem.models.iter_mut().zip(sources) {
            it.model = it.model.clone().with_origin(source);
        }
        let objective = py.detach(|| kinetra_fit::Objective::new(&problem, &settings.0));
        let (name, version, integrator) = engine;
        Ok(Self {
            objective: objective.map_err(exception)?,
            engine: EngineInfo::new(name, integrator, version),
        })
    }

    #[getter]
    fn gradient_note(&self) -> Option<&str> {
        self.objective.gradient_note()
    }

    fn evaluate<'py>(&self, py: Python<'py>, values: Vec<f64>, gradient: bool) -> PyResult<Evaluation<'py>> {
        let order = if gradient { Order::Gradient } else { Order::Value };
        let it = Signals::detach(py, |signals| self.objective.evaluate(&values, order, signals))?;
        let by_measurement = [it.simulations, it.sigmas, it.residuals].concat();
        let sums = [it.llh, it.chi2, it.log_prior, it.unnorm_log_posterior, it.cost];
        Ok((sums, it.llh_gradient, by_measurement.into_pyarray(py), it.warnings))
    }

    /// The result so far, and what a signal handler or `progress` raised to end it.
    #[allow(clippy::too_many_arguments)]
    fn optimize(
        &self,
        py: Python<'_>,
        search: Search,
        only: Option<Vec<usize>>,
        resume: Option<&FitResult>,
        seconds: Option<f64>,
        threads: Option<NonZeroUsize>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<(FitResult, Option<PyErr>)> {
        let signals = Signals::new();
        let report = |now: Progress| signals.tell(progress.as_ref(), now.finished);
        let mut optimization = Optimization::default();
        let method;
        (
            optimization.size,
            optimization.search.seed,
            method,
            optimization.search.max_iterations,
            optimization.search.initial,
        ) = search;
        optimization.search.method = method.parse().map_err(exception)?;
        optimization.only = only.as_deref();
        optimization.resume = resume.map(|result| &result.0);
        optimization.time_limit = seconds.and_then(|it| Duration::try_from_secs_f64(it.max(0.0)).ok());
        optimization.threads = threads;
        optimization.progress = Some(&report);
        optimization.engine = Some(self.engine.clone());
        let outcome = py.detach(|| kinetra_fit::optimize(&self.objective, &optimization, &signals));
        match (outcome, signals.into_result().err()) {
            (Ok(result), raised) => Ok((FitResult(result), raised)),
            (Err(error), raised) => Err(raised.unwrap_or_else(|| exception(error))),
        }
    }
}
