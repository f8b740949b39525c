//! A COMBINE archive in the making.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::error::exception;
use crate::model::Model;
use crate::scan::Scan;
use crate::settings::Settings;
use crate::signals::Signals;

#[pyclass(module = "kinetra._core")]
pub struct Export(kinetra::sedml::Export);

#[pymethods]
impl Export {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| kinetra::sedml::Export::load(path)).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn from_sbml(py: Python<'_>, text: &str) -> PyResult<Self> {
        py.detach(|| kinetra::sedml::Export::from_sbml(text)).map(Self).map_err(exception)
    }

    /// `model` is the same SBML as it was loaded, and gives its changes and selections.
    fn add(
        &mut self,
        py: Python<'_>,
        name: Option<&str>,
        model: &Model,
        scan: &Scan,
        settings: &Settings,
    ) -> PyResult<()> {
        Signals::detach(py, |signals| {
            self.0.set_changes(model.0.changes().to_vec())?;
            self.0.set_selections(model.0.selections())?;
            self.0.add(name, &scan.0, &settings.0, signals)
        })
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.to_bytes()).map_err(exception)
    }
}
