//! Tables of doses and observations in the layout of NONMEM, read as one simulation per subject.

mod covariates;
mod event;
mod items;
mod records;
mod subject;
#[cfg(test)]
mod tests;

use std::path::Path;

use kinetra_units::Unit;

use super::Simulation;
use super::table::at_line;
use super::text_file::parse_file;
use crate::{Error, Result};

/// How to read a table with the columns ID, TIME, AMT, RATE, DUR, II, ADDL, SS, CMT and EVID, of which only
/// TIME and AMT are required. Start from the default and assign to the fields.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NonmemFormat {
    /// The target of the doses into each CMT. An entry without a CMT is for a table that doses only one.
    pub targets: Vec<(Option<String>, String)>,
    /// The unit of TIME, II and DUR, and the time in RATE; `None` for that of the header, else of the model.
    pub time_unit: Option<Unit>,
    /// The unit of AMT, and the amount in RATE; `None` for that of the header, else of each target.
    pub amount_unit: Option<Unit>,
    /// The [`body_weight`](super::Dose::body_weight) of every dose.
    pub body_weight: Option<String>,
    /// The [`molar_mass`](super::Dose::molar_mass) of every dose.
    pub molar_mass: Option<String>,
    /// The columns that set parameters.
    pub covariates: Vec<Covariate>,
    /// What a covariate does that changes within a subject; `None` refuses it.
    pub varying_covariates: Option<VaryingCovariates>,
    /// For a data item such as `TIME`, the name that it has in the header, or `None` to do without it.
    pub columns: Vec<(String, Option<String>)>,
    /// Lines to skip: those that start with a character such as `C`, or those with a value such as `FLAG=1`.
    pub ignore: Vec<String>,
    /// The decimal sign, `.` or `,`; `None` takes it from the numbers, and refuses where they leave a doubt.
    pub decimal: Option<char>,
    /// When the run of a subject without observations ends; `None` for the last time of the whole table.
    pub end: Option<f64>,
}

/// A column whose value sets a parameter before the initialization.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Covariate {
    /// The name in the header.
    pub column: String,
    /// What it sets.
    pub target: String,
    /// The unit of the column; `None` for that of the header, else of the target.
    pub unit: Option<Unit>,
}

impl Covariate {
    /// The `column`, in `unit`, sets `target`.
    pub fn new(column: impl Into<String>, target: impl Into<String>, unit: impl Into<Option<Unit>>) -> Self {
        Self { column: column.into(), target: target.into(), unit: unit.into() }
    }
}

/// Which value a covariate has between two records that differ in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VaryingCovariates {
    /// `first`: the subject's first value, throughout.
    First,
    /// `locf`: that of the earlier record.
    CarriedForward,
    /// `nocb`: that of the later record, as in NONMEM.
    CarriedBackward,
}

impl std::str::FromStr for VaryingCovariates {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "first" => Ok(Self::First),
            "locf" => Ok(Self::CarriedForward),
            "nocb" => Ok(Self::CarriedBackward),
            _ => Err(Error::definition(format!("varying_covariates is `{text}`; use first, locf or nocb"))),
        }
    }
}

impl NonmemFormat {
    /// Reads a file in UTF-8, UTF-16 or Windows-1252, and returns each ID with its simulation.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Vec<(String, Simulation)>> {
        parse_file(path.as_ref(), |text| self.parse(text))
    }

    /// Reads the text of a table, and returns each ID with its simulation.
    pub fn parse(&self, text: &str) -> Result<Vec<(String, Simulation)>> {
        subject::simulations(&records::read(text, self)?, self)
    }
}
