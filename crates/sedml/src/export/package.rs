//! The zip file and its manifest.

use std::io::{Cursor, Write};

use kinetra_sim::{Error, Result};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::xml::element;

const MANIFEST: &str = "manifest.xml";
const SED_ML: &str = "sed-ml";

#[derive(Clone)]
pub(super) struct Entry {
    location: String,
    /// The name of its COMBINE specification.
    format: &'static str,
    text: String,
}

impl Entry {
    pub fn sbml(location: &str, text: String) -> Self {
        Self { location: location.to_owned(), format: "sbml", text }
    }

    pub fn sed_ml(location: &str, text: String) -> Self {
        Self { location: location.to_owned(), format: SED_ML, text }
    }
}

/// Lists the archive itself and `entries`, with the SED-ML as the file to open.
pub(super) fn manifest(entries: &[Entry]) -> Entry {
    let uri = |format: &str| format!("http://identifiers.org/combine.specifications/{format}");
    let content = |location: &str, format| {
        (element("content").attribute("location", location).attribute("format", uri(format)))
            .attribute("master", format == SED_ML)
    };
    let format = "omex-manifest";
    let root = element("omexManifest").attribute("xmlns", uri(format)).with(content(".", "omex"));
    let listed = entries.iter().map(|entry| content(&format!("./{}", entry.location), entry.format));
    Entry { location: MANIFEST.to_owned(), format, text: root.with_all(listed).into_file() }
}

/// All entries get one fixed date, so that the bytes depend on the content alone.
pub(super) fn zip(entries: &[Entry]) -> Result<Vec<u8>> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::DEFAULT);
    let pack = || -> zip::result::ZipResult<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for entry in entries {
            zip.start_file(&entry.location, options)?;
            zip.write_all(entry.text.as_bytes())?;
        }
        Ok(zip.finish()?.into_inner())
    };
    pack().map_err(|cause| Error::definition(format!("cannot pack the archive: {cause}")))
}
