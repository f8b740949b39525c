//! Measurements: a table with any columns, of numbers or of text.

use std::path::Path;

use kinetra_units::Unit;

use super::table::{Notation, Row, Sheet, is_missing, is_split, lenient, split_unit};
use super::text_file::parse_file;
use crate::{Error, Result};

/// Enough lines to get past any title.
const SAMPLED_LINES: usize = 200;

/// A table in which nothing is an error until one needs it as a number.
#[derive(Clone, Debug, PartialEq)]
pub struct DataTable {
    /// The line of each row.
    pub lines: Vec<usize>,
    /// Those that have a name.
    pub columns: Vec<DataColumn>,
}

/// A column of a [`DataTable`].
#[derive(Clone, Debug, PartialEq)]
pub struct DataColumn {
    /// Its heading, without the unit.
    pub name: String,
    /// From the heading, or from a row below it.
    pub unit: Result<Option<Unit>>,
    /// The text of each cell, and its number; `None` if it is missing.
    pub cells: Vec<(String, Result<Option<f64>>)>,
}

impl DataTable {
    /// Reads a file in UTF-8, UTF-16 or Windows-1252. See [`parse`](Self::parse).
    pub fn read(path: impl AsRef<Path>, decimal: Option<char>) -> Result<Self> {
        parse_file(path.as_ref(), |text| Self::parse(text, decimal))
    }

    /// Reads the text of a table. Without a `decimal` sign, the numbers must leave no doubt of it.
    pub fn parse(text: &str, decimal: Option<char>) -> Result<Self> {
        let widths = widths_of_records(text);
        let sheet = Sheet::new(text, &[], &|cells| likeness(cells, &widths))?.ok_or_else(|| {
            Error::definition(
                "no line names two or more columns; add a header such as `time (h),level (mg/l)`",
            )
        })?;
        let (header, notation) = (sheet.header(), Notation::new(&sheet, decimal)?);
        sheet.require_full_rows("measurement")?;

        let column = |column: usize| {
            let heading = header.label(column);
            let (name, stated) = Self::split_heading(heading);
            let cell = |row: &Row| (row.cell(column).to_owned(), notation.number(&header, row, column));
            DataColumn {
                name: name.to_owned(),
                unit: if split_unit(heading).1.is_some() { Ok(stated) } else { header.unit(column, None) },
                cells: sheet.rows.iter().map(cell).collect(),
            }
        };
        Ok(Self {
            lines: sheet.rows.iter().map(|row| row.line).collect(),
            columns: (0..header.width()).filter(|&at| !is_missing(header.label(at))).map(column).collect(),
        })
    }

    /// The name and the unit in `level (mg/l)`. Brackets that hold no unit are part of the name.
    pub fn split_heading(heading: &str) -> (&str, Option<Unit>) {
        match split_unit(heading) {
            (name, None | Some("" | "-")) => (name, None),
            (name, Some(unit)) => Unit::parse(unit).map_or((heading, None), |unit| (name, Some(unit))),
        }
    }
}

/// The numbers of cells in the first lines that hold a number, by any delimiter.
fn widths_of_records(text: &str) -> Vec<usize> {
    let width = |cells: Vec<&str>| {
        cells.iter().any(|cell| lenient(cell.trim_matches([' ', '"'])).is_some()).then_some(cells.len())
    };
    let splits = |line| {
        let by_sign = [',', ';', '\t', '|'].map(|delimiter| str::split(line, delimiter).collect());
        by_sign.into_iter().chain([str::split_whitespace(line).collect()])
    };
    text.split(['\n', '\r']).take(SAMPLED_LINES).flat_map(splits).filter_map(width).collect()
}

/// A header has names and no numbers, unless it starts with the time. Unlike a title, it is as wide as the records.
fn likeness(cells: &[String], widths: &[usize]) -> Option<usize> {
    let is_time = |cell: &String| split_unit(cell).0.eq_ignore_ascii_case("time");
    let is_named = cells.first().is_some_and(is_time) || cells.iter().all(|cell| lenient(cell).is_none());
    let named = cells.iter().filter(|cell| !is_missing(cell)).count();
    let score = usize::from(widths.contains(&cells.len())) + usize::from(cells.iter().any(is_time));
    (is_split(cells) && is_named && named > 1).then_some(score)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_no_header_and_a_bad_cell_fails_alone() {
        let text = "Exposure, by dose\n\ngroup;dose (mg);level (mean)\nlow;1,5;BLQ\nhigh;3;\n";
        let DataTable { lines, columns } = DataTable::parse(text, None).unwrap();
        assert_eq!(lines, [4, 5]);
        assert_eq!(columns.iter().map(|it| &it.name).collect::<Vec<_>>(), ["group", "dose", "level (mean)"]);
        assert_eq!(columns[1].unit, Ok(Some(Unit::parse("mg").unwrap())));
        assert_eq!(columns[1].cells[0].1, Ok(Some(1.5)));
        assert!(
            columns[2].cells[0].1.as_ref().unwrap_err().to_string().starts_with("line 4: level (mean) is")
        );
        assert_eq!(columns[2].cells[1].1, Ok(None));
    }
}
