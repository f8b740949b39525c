//! The names and units of the columns.

use kinetra_units::Unit;

use super::{Row, at_line};
use crate::{Error, Result, nearest};

/// The name and the unit in a cell such as `time (h)` or `[S] [mg/l]`.
pub(in crate::definition) fn split_unit(cell: &str) -> (&str, Option<&str>) {
    let opening = cell.match_indices(['(', '[']).map(|(index, _)| index).find(|&index| index > 0);
    let (name, unit) = match opening.zip(cell.strip_suffix([')', ']'])) {
        Some((opening, rest)) => (&rest[..opening], Some(rest[opening + 1..].trim())),
        None => (cell, None),
    };
    (name.trim_start_matches(['#', '@']).trim(), unit)
}

pub(in crate::definition) fn name_of(cell: &str) -> String {
    split_unit(cell).0.to_uppercase()
}

pub(in crate::definition) struct Header<'t> {
    row: &'t Row,
    /// A second row of the header, with units.
    units: Option<&'t Row>,
}

impl<'t> Header<'t> {
    pub fn new(row: &'t Row, units: Option<&'t Row>) -> Self {
        Self { row, units }
    }

    pub fn line(&self) -> usize {
        self.row.line
    }

    /// The number of columns up to the last that has a name.
    pub fn width(&self) -> usize {
        self.row.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn label(&self, column: usize) -> &'t str {
        &self.row.cells[column]
    }

    /// The error for a `row` that lacks a value in `column`.
    pub fn missing(&self, row: &Row, column: usize) -> Error {
        at_line(row.line, format!("{} is missing; fill it in", self.label(column)))
    }

    /// A column that the user has named.
    pub fn column(&self, name: &str) -> Result<usize> {
        self.find(&[name_of(name)])?.ok_or_else(|| {
            let mut hint = nearest(name, &self.row.cells);
            if hint.is_empty() {
                hint = format!("; the columns are {}", self.row.cells.join(", "));
            }
            at_line(self.row.line, format!("there is no column `{name}`{hint}"))
        })
    }

    /// The column that has one of these names, as `name_of` gives them.
    pub fn find(&self, names: &[String]) -> Result<Option<usize>> {
        let mut found = (0..self.width()).filter(|&column| names.contains(&name_of(self.label(column))));
        match (found.next(), found.next()) {
            (Some(first), Some(second)) => {
                let (first, second) = (self.label(first), self.label(second));
                Err(at_line(
                    self.row.line,
                    format!("the columns {first} and {second} mean the same; remove one"),
                ))
            }
            (column, _) => Ok(column),
        }
    }

    /// The unit of a column: the `given` one or that of the header, which must not contradict each other.
    pub fn unit(&self, column: usize, given: Option<&Unit>) -> Result<Option<Unit>> {
        let label = self.label(column);
        let below = || Some(self.units?.cells.get(column)?.trim_matches(['(', ')', '[', ']']));
        let stated = split_unit(label).1.or_else(below).filter(|unit| !["", "-", "."].contains(unit));
        match (stated.map(|text| (text, Unit::parse(text))), given) {
            (Some((text, Ok(stated))), Some(given)) if stated != *given => Err(at_line(
                self.row.line,
                format!("the column {label} is in {text}, but is to be read in {given}; make the two agree"),
            )),
            (Some((_, Err(cause))), None) => {
                Err(at_line(self.row.line, format!("the column {label}: {cause}; state its unit")))
            }
            (Some((_, stated)), None) => Ok(stated.ok()),
            _ => Ok(given.cloned()),
        }
    }
}
