//! Time courses as other simulators write them.

use std::path::Path;

use kinetra_units::Unit;

use super::table::{Notation, Sheet, is_split, lenient, split_unit};
use super::text_file::parse_file;
use crate::{Error, Result, TimeCourse};

/// COPASI's headings, as what stands before and after an id.
const COPASI_HEADINGS: [(&str, &str); 4] =
    [("Values[", "]"), ("Compartments[", "]"), ("Compartments[", "].Volume"), ("(", ").Flux")];

/// The values of a column, and their unit if the table states it.
type Content = (Vec<f64>, Option<Unit>);

/// A time course from anywhere: a column `time`, and columns that are named like selections.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CourseTable {
    /// A column that cannot be read is an error only for one who needs it.
    columns: Vec<(String, Result<Content>)>,
}

impl CourseTable {
    /// Reads a file in UTF-8, UTF-16 or Windows-1252. See [`parse`](Self::parse).
    pub fn read(path: impl AsRef<Path>, decimal: Option<char>) -> Result<Self> {
        let path = path.as_ref();
        let place = |error: Error| error.within(path.display());
        let Self { columns } = parse_file(path, |text| Self::parse(text, decimal))?;
        Ok(Self {
            columns: columns.into_iter().map(|(name, content)| (name, content.map_err(place))).collect(),
        })
    }

    /// Reads the text of a table. Without a `decimal` sign, the numbers must leave no doubt of it.
    pub fn parse(text: &str, decimal: Option<char>) -> Result<Self> {
        let sheet = Sheet::new(text, &[], &likeness)?.ok_or_else(|| {
            Error::definition("no line names the time and other columns; add a header such as `time,A,[B]`")
        })?;
        let (header, notation) = (sheet.header(), Notation::new(&sheet, decimal)?);
        sheet.require_full_rows("time")?;

        let content = |column: usize| {
            let label = header.label(column);
            let number = |row| notation.required(&header, row, column);
            let unit = if whole_name(label).is_some() { None } else { header.unit(column, None)? };
            Ok((sheet.rows.iter().map(number).collect::<Result<_>>()?, unit))
        };
        let column = |column| (split_heading(header.label(column)).0.to_owned(), content(column));
        Ok(Self { columns: (0..header.width()).map(column).collect() })
    }

    /// With one more column. Its unit may also stand in the heading, as in `time (h)`.
    #[must_use]
    pub fn with_column(mut self, heading: &str, values: Vec<f64>, unit: Option<Unit>) -> Self {
        let (name, stated) = split_heading(heading);
        let refuse = |cause| Error::definition(format!("the column `{heading}`: {cause}"));
        let stated = stated.filter(|_| unit.is_none()).map(Unit::parse).transpose().map_err(refuse);
        self.columns.push((name.to_owned(), stated.map(|stated| (values, unit.or(stated)))));
        self
    }

    /// The names of the columns, without their units.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|(name, _)| name.as_str())
    }

    /// The values and the unit of a column, if there is one of this name.
    pub fn column(&self, name: &str) -> Result<Option<(&[f64], Option<&Unit>)>> {
        let mut named = self.columns.iter().filter(|column| column.0 == name).map(|column| &column.1);
        let Some(content) = named.next() else { return Ok(None) };
        if named.any(|other| other != content) {
            return Err(Error::definition(format!("the table has two columns `{name}`; remove one")));
        }
        content.as_ref().map(|(values, unit)| Some((&values[..], unit.as_ref()))).map_err(Error::clone)
    }

    /// The name of the column of times: `time` in any case, or else `t`.
    #[doc(hidden)]
    pub fn time_name(&self) -> Option<&str> {
        let exact = self.names().find(|name| *name == "time");
        exact
            .or_else(|| self.names().find(|name| is_time(name)))
            .or_else(|| self.names().find(|name| *name == "t"))
    }
}

impl From<&TimeCourse> for CourseTable {
    fn from(course: &TimeCourse) -> Self {
        let column = |(name, unit): (&String, &Option<Unit>)| {
            (name.clone(), Ok((course.column(name).unwrap_or_default(), unit.clone())))
        };
        let mut table = Self { columns: course.columns().iter().zip(course.units()).map(column).collect() };
        if !table.names().any(|name| name == "time") {
            table = table.with_column("time", course.time().to_vec(), None);
        }
        table
    }
}

fn is_time(name: &str) -> bool {
    name.eq_ignore_ascii_case("time")
}

/// A header names the time and something else. A title has numbers, or is split by blanks alone.
fn likeness(cells: &[String]) -> Option<usize> {
    let names_time = cells.iter().map(|cell| split_heading(cell).0).any(|name| is_time(name) || name == "t");
    let named = cells.iter().filter(|cell| !cell.is_empty() && lenient(cell).is_none()).count();
    (names_time && is_split(cells) && named > 1).then_some(1)
}

/// The name in a heading whose brackets hold no unit.
fn whole_name(heading: &str) -> Option<&str> {
    let is_selection = ["rateOf(", "value("].iter().any(|start| heading.starts_with(start));
    let id =
        COPASI_HEADINGS.iter().find_map(|(before, after)| heading.strip_prefix(before)?.strip_suffix(after));
    id.or(is_selection.then_some(heading))
}

fn split_heading(heading: &str) -> (&str, Option<&str>) {
    whole_name(heading).map_or_else(|| split_unit(heading), |name| (name, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_headings_of_other_simulators() {
        let text = "# Time\t[S]\tValues[h]\tCompartments[cell].Volume\t(R1).Flux\n0\t1\t2\t3\t4\n";
        let table = CourseTable::parse(text, None).unwrap();
        assert_eq!(table.names().collect::<Vec<_>>(), ["Time", "[S]", "h", "cell", "R1"]);
        assert_eq!(table.time_name(), Some("Time"));
        assert_eq!(table.column("h").unwrap(), Some((&[2.0][..], None)));
    }

    #[test]
    fn a_bad_column_fails_only_where_it_is_needed() {
        let table = CourseTable::parse("time (h);A (mg);note\n0;1,5;fine\n1;2;\n", None).unwrap();
        let mg = Unit::parse("mg").unwrap();
        assert_eq!(table.column("A").unwrap(), Some((&[1.5, 2.0][..], Some(&mg))));
        assert!(table.column("note").unwrap_err().to_string().starts_with("line 2: note is `fine`"));
    }
}
