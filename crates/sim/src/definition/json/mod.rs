//! A simulation as JSON, in memory and in a file.

pub(crate) mod node;
pub(crate) mod read;
#[cfg(test)]
mod tests;
pub(crate) mod write;

use std::path::Path;

use super::Simulation;
use super::text_file::parse_file;
use crate::{Result, write_atomically};

/// The version of the format that is written. sbmlsim's files have none and are read as version 1.
const FORMAT_VERSION: u32 = 1;

impl Simulation {
    /// The simulation as JSON, from which [`from_json`](Self::from_json) restores it exactly.
    pub fn to_json(&self) -> String {
        format!("{:#}", write::simulation(self))
    }

    /// Reads and validates what [`to_json`](Self::to_json) or sbmlsim wrote.
    pub fn from_json(text: &str) -> Result<Self> {
        let root = node::parse(text.trim_start_matches('\u{feff}'), "simulation", r#"{"end": 10}"#)?;
        let simulation = read::simulation(node::Place::root(&root))?;
        simulation.validate()?;
        Ok(simulation)
    }

    /// Reads a JSON file in UTF-8, UTF-16 or Windows-1252.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        parse_file(path.as_ref(), Self::from_json)
    }

    /// Validates the simulation and writes it as a JSON file. A failure leaves an existing file as it was.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        self.validate()?;
        write_atomically(path.as_ref(), |file| writeln!(file, "{}", self.to_json()))
    }
}
