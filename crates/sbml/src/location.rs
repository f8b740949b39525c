//! Finds the files that a file names. Nothing is ever fetched from a network.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use crate::archive::Archive;
use crate::error::Result;
use crate::source::Source;

/// Where a text came from.
#[derive(Clone)]
pub(crate) enum Location {
    Memory,
    Disk(PathBuf),
    /// An entry, which can name only other entries.
    Archive(Rc<Archive>, PathBuf),
}

impl Source {
    /// The canonical path of an existing file, or the end of a sentence on why there is none.
    pub fn locate(&self, uri: &str) -> std::result::Result<PathBuf, String> {
        let relative = local_path(uri).ok_or(
            "is on a network, and nothing is ever fetched; save it beside this file and give its name as the source",
        )?;
        let beside = |file: &Path| file.parent().unwrap_or(file).join(&relative);
        match &self.location {
            Location::Memory => Err("cannot be found from text; load the model from its file".to_owned()),
            Location::Disk(file) => {
                let path = beside(file);
                let found = path.canonicalize().ok().filter(|path| path.is_file());
                found.ok_or_else(|| format!("is not a file at {}; put it there", path.display()))
            }
            Location::Archive(archive, entry) => Some(normalize(&beside(entry)))
                .filter(|path| archive.contains(path))
                .ok_or_else(|| "is not in the archive; add it".to_owned()),
        }
    }

    /// Opens a path from [`Source::locate`].
    pub fn open_neighbour(&self, path: &Path) -> Result<Source> {
        match &self.location {
            Location::Archive(archive, _) => Ok(archive.entry(path)),
            _ => Source::open(path),
        }
    }
}

/// The path in a relative or a `file:` URI.
fn local_path(uri: &str) -> Option<String> {
    let path = match uri.split_once(':') {
        Some(("file", path)) => path.strip_prefix("//").filter(|path| path.starts_with('/')).unwrap_or(path),
        // A single letter is a drive of Windows.
        Some((scheme, _)) if scheme.len() > 1 && !scheme.contains(['/', '\\']) => return None,
        _ => uri,
    };
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy().replace('\\', "/");
    // `file:///C:/model.xml` has a slash before its drive.
    if cfg!(windows) && matches!(path.as_bytes(), [b'/', drive, b':', ..] if drive.is_ascii_alphabetic()) {
        return Some(path[1..].to_owned());
    }
    // Windows would look for `//host/share` on the network.
    (!path.starts_with("//")).then_some(path)
}

/// The entry that a manifest's `location` names.
pub fn entry_path(location: &str) -> Option<PathBuf> {
    local_path(location).map(|path| normalize(Path::new(&path)))
}

/// Resolves `.` and `..` in the path of an archive's entry.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => normal.push(name),
            Component::ParentDir => _ = normal.pop(),
            _ => {}
        }
    }
    normal
}
