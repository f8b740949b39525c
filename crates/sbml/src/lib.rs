//! Reads SBML Levels 1 to 3 into one flat document.

mod archive;
mod bundle;
mod comp;
mod document;
mod element;
mod error;
mod file;
mod level1;
mod limits;
mod location;
mod mathml;
mod model;
mod packages;
mod source;
mod units;
mod walk;

use std::path::Path;

pub use document::*;
pub use error::ReadError;
use file::File;
pub use mathml::AVOGADRO;
use source::Source;

/// What readers of other XML formats share with that of SBML.
#[doc(hidden)]
pub mod xml {
    pub use crate::bundle::{Bundle, Entries};
    pub use crate::element::Element;
    pub use crate::file::File;
    pub use crate::location::entry_path;
    pub use crate::mathml::read as read_math;
    pub use crate::source::Source;

    pub fn read_model(source: &Source) -> Result<crate::Document, crate::ReadError> {
        crate::read(source)
    }
}

/// Reads an SBML file, which may be gzipped or the one model of a COMBINE archive.
pub fn read_file(path: &Path) -> Result<Document, ReadError> {
    read(&Source::open(path)?)
}

/// The SBML text in a file that [`read_file`] accepts.
pub fn read_file_text(path: &Path) -> Result<String, ReadError> {
    Ok(Source::open(path)?.text)
}

/// The SBML text in the content of such a file.
pub fn unpack_text(bytes: Vec<u8>) -> Result<String, ReadError> {
    Ok(Source::unpack(bytes, None)?.text)
}

/// Reads the content of a file that [`read_file`] accepts. It cannot refer to other files on disk.
pub fn read_bytes(bytes: &[u8]) -> Result<Document, ReadError> {
    read(&Source::unpack(bytes.to_vec(), None)?)
}

/// Reads SBML text. It cannot refer to other files.
pub fn read_text(text: &str) -> Result<Document, ReadError> {
    read(&Source::from_text(text)?)
}

fn read(source: &Source) -> Result<Document, ReadError> {
    let file = File::parse(source)?;
    let model = file.model()?;
    let warnings = packages::check(&file)?;
    let mut document = match comp::has_submodels(model) {
        true => comp::flatten(model)?,
        false => model::read(model, units::Units::of(model))?,
    };
    model::keep_sized_compartments(&mut document);
    document.warnings.extend(warnings);
    Ok(document)
}
