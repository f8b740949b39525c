//! From a file on disk to its text: compression and character encodings.

#![allow(missing_docs)] // Shared only with the other crates, through `xml`.

use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::archive::Archive;
use crate::error::{ReadError, Result};
use crate::limits::{MAX_BYTES, MAX_MEBIBYTES};
use crate::location::Location;

/// The text of one file.
#[derive(Clone)]
pub struct Source {
    /// For messages.
    pub name: Option<String>,
    pub text: String,
    pub(crate) location: Location,
}

impl Source {
    pub fn open(path: &Path) -> Result<Source> {
        Source::unpack(read_bounded(path)?, Some(path))
    }

    /// Tells the formats apart by their content, whatever the name of the file.
    pub fn unpack(mut bytes: Vec<u8>, path: Option<&Path>) -> Result<Source> {
        let name = path.map(|path| path.display().to_string());
        if bytes.starts_with(b"\x1f\x8b") {
            bytes = read_at_most(flate2::bufread::MultiGzDecoder::new(&bytes[..]), MAX_BYTES, Vec::new())
                .map_err(|cause| unpacking_error(name.as_deref(), "gzip file", &cause))?;
        }
        if is_zip(&bytes) {
            return Archive::unpack(&bytes, name, &["sbml"])?.into_only_model();
        }
        if bytes.len() > MAX_BYTES {
            return Err(too_large(name.as_deref()));
        }
        let location = path.map_or(Location::Memory, |path| Location::Disk(path.to_owned()));
        Ok(Source { name, text: decode(bytes), location })
    }

    pub(crate) fn from_text(text: &str) -> Result<Source> {
        if text.len() > MAX_BYTES {
            return Err(too_large(None));
        }
        Ok(Source {
            name: None,
            text: text.trim_start_matches('\u{feff}').to_owned(),
            location: Location::Memory,
        })
    }

    /// An edited copy, which finds other files as this one does.
    pub fn with_text(&self, text: String) -> Result<Source> {
        if text.len() > MAX_BYTES {
            return Err(too_large(self.name.as_deref()));
        }
        Ok(Source { name: self.name.clone(), text, location: self.location.clone() })
    }

    pub fn error(&self, message: impl Into<String>) -> ReadError {
        ReadError::new(self.name.as_deref(), None, message)
    }
}

pub(crate) fn read_bounded(path: &Path) -> Result<Vec<u8>> {
    let name = path.display().to_string();
    let read = || {
        let file = std::fs::File::open(path)?;
        match usize::try_from(file.metadata()?.len()) {
            Ok(size @ ..=MAX_BYTES) => read_at_most(file, MAX_BYTES, Vec::with_capacity(size + 1)),
            _ => Err(io::ErrorKind::FileTooLarge.into()),
        }
    };
    read().map_err(|cause| match cause.kind() {
        io::ErrorKind::FileTooLarge => too_large(Some(&name)),
        _ => ReadError::io(&name, &cause),
    })
}

pub(crate) fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

pub(crate) fn read_at_most(reader: impl Read, limit: usize, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

fn too_large(name: Option<&str>) -> ReadError {
    let message =
        format!("the content is larger than the limit of {MAX_MEBIBYTES} MiB; check that it is a model");
    ReadError::new(name, None, message)
}

pub(crate) fn unpacking_error(name: Option<&str>, format: &str, cause: &io::Error) -> ReadError {
    if cause.kind() == io::ErrorKind::FileTooLarge {
        return too_large(name);
    }
    ReadError::new(name, None, format!("the {format} is truncated or damaged ({cause}); get a new copy"))
}

/// Trusts the bytes over the XML declaration, which editors leave unchanged when they convert a file.
/// Ids and numbers are ASCII, so a wrong guess can only garble a name.
pub(crate) fn decode(bytes: Vec<u8>) -> String {
    let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding).or(match bytes[..] {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    });
    if let Some(encoding) = marked {
        return encoding.decode(&bytes).0.trim_start_matches('\u{feff}').to_owned();
    }
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let bytes = error.as_bytes();
        let declared = declared_encoding(bytes).filter(|&e| e != UTF_8 && e.is_ascii_compatible());
        declared.unwrap_or(WINDOWS_1252).decode(bytes).0.into_owned()
    })
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let label = start.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    Encoding::for_label(label.as_bytes())
}
