//! The check that a file can be written, so that no long run is lost to a mistyped path.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Refuses one of the `inputs` too.
pub(super) fn check_writable(path: &Path, inputs: &[&PathBuf]) -> Result<()> {
    probe(path, inputs).map_err(|cause| unwritable(path, cause))
}

/// The same for a folder that is made when there is something to put into it.
pub(super) fn check_fillable(folder: &Path) -> Result<()> {
    let existing = folder.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
    let refuse =
        |cause: std::io::Error| unwritable(folder, format_args!("{}; name another folder", cause.kind()));
    tempfile::tempfile_in(existing).map(drop).map_err(refuse)
}

pub(super) fn unwritable(path: &Path, cause: impl Display) -> Error {
    Error::definition(format!("cannot write {}: {cause}", path.display()))
}

fn probe(path: &Path, inputs: &[&PathBuf]) -> std::result::Result<(), String> {
    let resolved = fs::canonicalize(path).ok();
    if resolved.is_some() && inputs.iter().any(|input| fs::canonicalize(input).ok() == resolved) {
        return Err("it is an input of this run; choose another name".into());
    }
    match fs::metadata(path) {
        Ok(existing) if existing.is_dir() => return Err("it is a folder; name a file in it".into()),
        Ok(existing) if existing.permissions().readonly() => return Err("the file is read-only".into()),
        Ok(pipe_or_device) if !pipe_or_device.is_file() => return Ok(()),
        Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => return Err(cause.to_string()),
        _ => {}
    }
    let parent = resolved.as_deref().unwrap_or(path).parent();
    let folder = parent.filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(format!("the folder {} does not exist; create it first", folder.display()));
    }
    tempfile::tempfile_in(folder)
        .map(drop)
        .map_err(|cause| format!("no file can be created in its folder: {}", cause.kind()))
}
