//! `-o FILE.omex`: a command's model and simulation as a COMBINE archive.

use std::path::{Path, PathBuf};

use super::console;
use super::options::ColumnOptions;
use crate::sedml::Export;
use crate::{Interrupt, Result, Scan, Settings};

pub(super) fn write(
    archives: &[&PathBuf],
    model: &Path,
    scan: &Scan,
    columns: &ColumnOptions,
    settings: &Settings,
    interrupt: &dyn Interrupt,
) -> Result<()> {
    if archives.is_empty() {
        return Ok(());
    }
    let mut export = Export::load(model)?;
    if let Some(selections) = columns.selected() {
        export.set_selections(&selections)?;
    }
    export.add(None, scan, settings, interrupt)?;
    export.warnings().iter().for_each(console::warn);
    if columns.has_units() {
        console::warn("the archive reports in the units of the model, and not in those of --unit");
    }
    archives.iter().try_for_each(|path| export.write(path))
}
