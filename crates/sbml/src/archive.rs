//! The models in a COMBINE archive or another zip file.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::element::Element;
use crate::error::{ReadError, Result};
use crate::file::{File, root_name};
use crate::limits::{MAX_ARCHIVE_ENTRIES, MAX_BYTES};
use crate::location::{Location, normalize};
use crate::source::{Source, decode, read_at_most, unpacking_error};

/// How much of an entry is unpacked to find its root element.
const HEAD_BYTES: u64 = 16 << 10;

pub(crate) struct Archive {
    name: Option<String>,
    /// The text of each entry that was unpacked, by its path.
    pub texts: BTreeMap<PathBuf, String>,
}

impl Archive {
    /// Knows entries by the `roots` of their XML, since manifests are often missing or wrong.
    pub fn unpack(bytes: &[u8], name: Option<String>, roots: &[&str]) -> Result<Archive> {
        let damaged = |cause: io::Error| unpacking_error(name.as_deref(), "archive", &cause);
        let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|cause| damaged(cause.into()))?;
        if zip.len() > MAX_ARCHIVE_ENTRIES {
            let message =
                format!("the archive has more than {MAX_ARCHIVE_ENTRIES} entries; extract the model");
            return Err(ReadError::new(name.as_deref(), None, message));
        }
        let mut texts = BTreeMap::new();
        let mut allowance = MAX_BYTES;
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index).map_err(|cause| {
                let message =
                    format!("cannot unpack the archive ({cause}); extract the model with another tool");
                ReadError::new(name.as_deref(), None, message)
            })?;
            let mut head = Vec::new();
            entry.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(damaged)?;
            if root_name(&decode(head.clone())).is_some_and(|root| roots.contains(&root)) {
                let path = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
                let content = read_at_most(head.chain(entry), allowance, Vec::new()).map_err(damaged)?;
                allowance -= content.len();
                texts.insert(normalize(Path::new(&path)), decode(content));
            }
        }
        Ok(Archive { name, texts })
    }

    /// The one model that is not a part of another.
    pub fn into_only_model(self) -> Result<Source> {
        let archive = Rc::new(self);
        let parts = archive.parts();
        let paths: Vec<&PathBuf> = archive.texts.keys().filter(|path| !parts.contains(*path)).collect();
        let message = match paths[..] {
            [path] => return Ok(archive.entry(path)),
            [] if archive.texts.is_empty() => {
                "the archive holds no SBML model; check that it is the right file".to_owned()
            }
            _ => {
                let paths: Vec<_> = archive.texts.keys().map(|path| path.to_string_lossy()).collect();
                format!(
                    "the archive holds {} models ({}); extract the one to load",
                    paths.len(),
                    paths.join(", ")
                )
            }
        };
        Err(ReadError::new(archive.name.as_deref(), None, message))
    }

    /// The entries that another entry names as an external model.
    fn parts(self: &Rc<Self>) -> BTreeSet<PathBuf> {
        const EXTERNAL: &str = "externalModelDefinition";
        let mut parts = BTreeSet::new();
        for (path, _) in self.texts.iter().filter(|(_, text)| text.contains(EXTERNAL)) {
            let source = self.entry(path);
            let Ok(file) = File::parse(&source) else { continue };
            let externals =
                file.root().children().flat_map(Element::children).filter(|e| e.name() == EXTERNAL);
            let named = externals.filter_map(|external| source.locate(external.attribute("source")?).ok());
            parts.extend(named.filter(|part| part != path));
        }
        parts
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.texts.contains_key(path)
    }

    /// An entry that the archive [contains](Archive::contains).
    pub fn entry(self: &Rc<Self>, path: &Path) -> Source {
        let name = match &self.name {
            Some(archive) => format!("{archive} ({})", path.display()),
            None => path.display().to_string(),
        };
        let location = Location::Archive(Rc::clone(self), path.to_owned());
        Source { name: Some(name), text: self.texts[path].clone(), location }
    }
}
