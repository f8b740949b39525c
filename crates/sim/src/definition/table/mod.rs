//! Tables of numbers as people and spreadsheets save them.

mod cells;
mod header;
mod numbers;

pub(super) use cells::{Row, Sheet, is_split};
pub(super) use header::{Header, name_of, split_unit};
pub(super) use numbers::{Notation, is_missing, label, lenient};

use crate::Error;

pub(super) fn at_line(line: usize, message: impl Into<String>) -> Error {
    Error::definition(message).within(format_args!("line {line}"))
}
