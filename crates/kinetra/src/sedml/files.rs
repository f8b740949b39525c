//! The folder of reports and plots.

use std::fs;
use std::path::{Path, PathBuf};

use kinetra_sim::write_atomically;

use super::{ImageFormat, Outcome, frame};
use crate::{Error, ErrorKind, Interrupt, Result};

/// Writes each report to `folder/<path of its SED-ML file>/<id>.csv`, and the plots beside them. Returns the files.
///
/// Files of these names are replaced. A link inside of `folder` is never followed.
pub fn save(
    outcome: &Outcome,
    folder: impl AsRef<Path>,
    plots: Option<ImageFormat>,
    interrupt: &dyn Interrupt,
) -> Result<Vec<PathBuf>> {
    let place = |file: &Path, id: &str, suffix: &str| match interrupt.requested() {
        true => Err(Error::new(ErrorKind::Interrupted, "the run was interrupted")),
        false => prepare(folder.as_ref(), &file.join(format!("{id}.{suffix}"))),
    };
    let mut files = Vec::new();
    for report in &outcome.reports {
        let path = place(&report.file, &report.id, "csv")?;
        write_atomically(&path, |out| report.write_csv(out))?;
        files.push(path);
    }
    for (plot, format) in outcome.plots.iter().filter_map(|plot| Some((plot, plots?))) {
        let path = place(&plot.file, &plot.id, format.extension())?;
        write_atomically(&path, |out| out.write_all(&format.encode(&frame::draw(plot))?))?;
        files.push(path);
    }
    Ok(files)
}

/// Makes the folders on the way to `folder/relative`, and returns that path.
fn prepare(folder: &Path, relative: &Path) -> Result<PathBuf> {
    let refuse = |path: &Path, cause: &dyn std::fmt::Display| {
        Error::new(
            ErrorKind::File,
            format!("cannot write to {}: {cause}; name another folder", path.display()),
        )
    };
    let mut path = folder.to_owned();
    for part in relative {
        fs::create_dir_all(&path).map_err(|cause| refuse(&path, &cause))?;
        path.push(part);
        if path.is_symlink() {
            return Err(refuse(&path, &"it is a link, which may lead out of the folder"));
        }
    }
    Ok(path)
}
