//! The flag that reads subjects who share a simulation and differ in some values.

use std::path::PathBuf;

use clap::Args;

use super::{SimulationOptions, Values};
use crate::cli::report::Scale;
use crate::cli::wrong_usage;
use crate::{Model, Result};

#[derive(Args, Default)]
pub(in crate::cli) struct PopulationOptions {
    /// A table with a row for each subject and a column for each target, such as `BW (kg)`;
    /// --covariate, --ignore and --decimal apply to it too
    #[arg(long, value_name = "FILE", group = "table", help_heading = "Scan")]
    pub population: Option<PathBuf>,
}

impl PopulationOptions {
    /// The IDs of the subjects and their values, if there is a table.
    pub fn read(
        &self,
        model: &Model,
        options: &SimulationOptions,
    ) -> Result<Option<(Vec<String>, Vec<Values>)>> {
        let Some(path) = &self.population else { return Ok(None) };
        let population = options.population_format().read(path, model).map_err(wrong_usage)?;
        let values = |(target, numbers, unit)| Values { target, numbers, unit, scale: Scale::Linear };
        Ok(Some((population.ids, population.columns.into_iter().map(values).collect())))
    }
}
