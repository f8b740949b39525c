//! Which SED-ML files of an archive are to run.

use std::path::{Path, PathBuf};

use kinetra_sbml::xml::{Entries, File, Source, entry_path};
use kinetra_sim::{Error, Result};

use crate::Outcome;

const MANIFEST: &str = "manifest.xml";

/// The master files, or all that the manifest lists if none is a master, or else all that there are.
pub(crate) fn files_to_run(entries: &Entries, outcome: &mut Outcome) -> Result<Vec<(PathBuf, Source)>> {
    let mut found = entries.with_root("sedML");
    let manifest = entries.with_root("omexManifest").into_iter().find(|entry| entry.0 == Path::new(MANIFEST));
    let mut listed = manifest.map(|(_, source)| listed_files(&source)).transpose()?.unwrap_or_default();
    if listed.is_empty() {
        let nothing =
            || Error::definition("the archive holds no SED-ML file; run its model with `kinetra simulate`");
        return if found.is_empty() { Err(nothing()) } else { Ok(found) };
    }
    if listed.iter().any(|file| file.1) {
        listed.retain(|file| file.1);
    }
    let mut chosen: Vec<(PathBuf, Source)> = Vec::new();
    for (location, _) in listed {
        // A name may hold a `%` that is no escape.
        let is_it = |path: &Path| {
            entry_path(&location).is_some_and(|it| it == path)
                || Path::new(location.trim_start_matches("./")) == path
        };
        match found.iter().position(|entry| is_it(&entry.0)) {
            Some(position) => chosen.push(found.remove(position)),
            None if chosen.iter().any(|entry| is_it(&entry.0)) => {}
            None => {
                let message =
                    format!("the archive has no SED-ML at `{location}`; add it or correct the manifest");
                Outcome::enter(&mut outcome.failures, Path::new(MANIFEST), &message);
            }
        }
    }
    Ok(chosen)
}

/// The location of each SED-ML file, and whether it is a master.
fn listed_files(manifest: &Source) -> Result<Vec<(String, bool)>> {
    let file = File::parse_any(manifest, "omexManifest")?;
    let mut listed = Vec::new();
    for content in file.root().children() {
        let format = content.attribute("format").unwrap_or_default().to_lowercase();
        if format.contains("sed-ml") || format.contains("sedml") {
            let master = content.attribute("master").unwrap_or_default().to_lowercase();
            listed.push((content.required("location")?.to_owned(), master == "true" || master == "1"));
        }
    }
    Ok(listed)
}
