//! Text files in the encodings that editors, shells and spreadsheets write.

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{Error, ErrorKind, Result};

/// The content of a file, or an error that names it.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path)
        .map_err(|cause| Error::new(ErrorKind::File, format!("cannot read {}: {cause}", path.display())))
}

/// Parses the text of a file, whose name then stands in front of any error.
pub(super) fn parse_file<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    parse(&decode(&read_bytes(path)?)).map_err(|error| error.within(path.display()))
}

/// A byte order mark decides. Without one, UTF-16 shows in a first character that is ASCII.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let without_mark = match bytes {
        [0, _, ..] => UTF_16BE,
        [_, 0, ..] => UTF_16LE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    without_mark.decode(bytes).0
}
