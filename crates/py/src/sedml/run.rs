//! Running a SED-ML file.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use kinetra::sedml::{DataSet, ImageFormat, Options, Report};
use kinetra::{Error, Model};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::settings::Settings;
use crate::signals::Signals;

/// The id, the label, the shape and the values, with NaN for padding.
type DataSetRow<'py> = (String, String, Vec<usize>, Bound<'py, PyArray1<f64>>);

/// The SED-ML file, the id, the indices of the rows of its table, and the data sets.
type ReportRow<'py> = (PathBuf, String, Bound<'py, PyArray1<usize>>, Vec<DataSetRow<'py>>);

/// `source_of` makes of SBML text what the other engines read. `output` is a folder and a format of plots.
#[pyfunction]
pub fn run_sedml<'py>(
    py: Python<'py>,
    path: PathBuf,
    settings: &Settings,
    fixed: Vec<String>,
    threads: Option<NonZeroUsize>,
    source_of: Py<PyAny>,
    output: Option<(PathBuf, Option<String>)>,
) -> PyResult<Bound<'py, PyDict>> {
    let (outcome, files) = Signals::detach(py, |signals| {
        let attach_origin = move |model: Model, text: &str| {
            let source = Python::attach(|py| source_of.call1(py, (text,)));
            Ok(model.with_origin(source.map_err(|error| Error::definition(error.to_string()))?))
        };
        let mut options = Options::default();
        (options.settings, options.threads) = (settings.0.clone(), threads);
        options.fixed = fixed.into_iter().filter(|name| Options::can_fix(name)).collect();
        options.attach_origin = Some(Arc::new(attach_origin));
        let outcome = kinetra::sedml::run(path, &options, signals)?;
        let Some((folder, plots)) = output else { return Ok((outcome, Vec::new())) };
        let format = plots.map(|name| if name == "svg" { ImageFormat::Svg } else { ImageFormat::Png });
        let files = kinetra::sedml::save(&outcome, &folder, format, signals)?;
        Ok((outcome, files))
    })?;
    let fields = PyDict::new(py);
    fields
        .set_item("reports", outcome.reports.into_iter().map(|it| report_row(py, it)).collect::<Vec<_>>())?;
    fields.set_item("files", files)?;
    fields.set_item("substitutions", outcome.substitutions)?;
    fields.set_item("warnings", outcome.warnings)?;
    fields.set_item("failures", outcome.failures)?;
    fields.set_item("seed", outcome.seed)?;
    Ok(fields)
}

fn report_row(py: Python<'_>, report: Report) -> ReportRow<'_> {
    let rows = report.rows().collect::<Vec<_>>().into_pyarray(py);
    let data_set = |set: DataSet| {
        let values: Vec<f64> = set.values.iter().map(|value| value.unwrap_or(f64::NAN)).collect();
        (set.id, set.label, set.shape, values.into_pyarray(py))
    };
    (report.file, report.id, rows, report.data_sets.into_iter().map(data_set).collect())
}
