//! The table of a report.

use std::io::{self, Write};
use std::path::PathBuf;

use kinetra_sim::Quantity;

/// The values of a `<report>`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The path of the SED-ML file in its archive, or else its name.
    pub file: PathBuf,
    /// Its id, which is a safe name for a file.
    pub id: String,
    /// Its columns, without those that have failed.
    pub data_sets: Vec<DataSet>,
}

/// A column of a [`Report`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DataSet {
    /// Its id, which heads the column.
    pub id: String,
    /// Its label, name or id.
    pub label: String,
    /// The iterations and the subtasks of each repeated task, and then the rows.
    pub shape: Vec<usize>,
    /// The last axis changes fastest. `None` pads a run that is shorter than others.
    pub values: Vec<Option<f64>>,
}

impl Report {
    /// The indices into the values of the data sets at which any of them has one.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        let longest = self.data_sets.iter().map(|set| set.values.len()).max().unwrap_or(0);
        (0..longest).filter(|&row| self.data_sets.iter().any(|set| set.at(row).is_some()))
    }

    /// Writes each number with the fewest digits that restore it exactly.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(self.data_sets.iter().map(|set| &set.id))?;
        for row in self.rows() {
            let cell = |set: &DataSet| {
                set.at(row).map(|value| Quantity::from(value).to_string()).unwrap_or_default()
            };
            writer.write_record(self.data_sets.iter().map(cell))?;
        }
        writer.flush()
    }
}

impl DataSet {
    /// The value in one of the [`Report::rows`].
    pub fn at(&self, row: usize) -> Option<f64> {
        self.values.get(row).copied().flatten()
    }
}
