//! The documents of a COMBINE archive, or one that stands alone, for readers of other formats.

#![allow(missing_docs)] // Shared only with the other crates, through `xml`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::archive::Archive;
use crate::error::Result;
use crate::file::root_name;
use crate::source::{Source, is_zip, read_bounded};

pub enum Bundle {
    Archive(Entries),
    Single(Source),
}

/// The models, SED-ML files and manifests of an archive. They stay in memory, and name only each other.
pub struct Entries(Rc<Archive>);

impl Bundle {
    pub fn open(path: &Path) -> Result<Bundle> {
        Bundle::unpack(read_bounded(path)?, Some(path))
    }

    pub fn unpack(bytes: Vec<u8>, path: Option<&Path>) -> Result<Bundle> {
        if !is_zip(&bytes) {
            return Source::unpack(bytes, path).map(Bundle::Single);
        }
        let name = path.map(|path| path.display().to_string());
        let archive = Archive::unpack(&bytes, name, &["sbml", "sedML", "omexManifest"])?;
        Ok(Bundle::Archive(Entries(Rc::new(archive))))
    }
}

impl Entries {
    /// The entries with this root element. Their paths are relative and have no `..`.
    pub fn with_root(&self, root: &str) -> Vec<(PathBuf, Source)> {
        let found = self.0.texts.iter().filter(|(_, text)| root_name(text) == Some(root));
        found.map(|(path, _)| (path.clone(), self.0.entry(path))).collect()
    }
}
