//! What experiments need: tables of measurements, and the pieces of their pages.

use std::path::PathBuf;

use kinetra::{DataColumn, DataTable, html};
use pyo3::prelude::*;

use crate::error::exception;
use crate::quantity::Unit;

/// A number, which is NaN if it is missing, or else the text and why that is no number.
#[derive(IntoPyObject)]
pub enum Cell {
    Number(f64),
    Text((String, String)),
}

/// The name, the unit, why the unit cannot be read, and the cells.
type Column = (String, Option<Unit>, Option<String>, Vec<Cell>);

/// The line of each row, and the columns.
#[pyfunction]
pub fn read_data(
    py: Python<'_>,
    path: PathBuf,
    decimal: Option<char>,
) -> PyResult<(Vec<usize>, Vec<Column>)> {
    let table = py.detach(|| DataTable::read(path, decimal)).map_err(exception)?;
    let cell = |(text, number): (String, kinetra::Result<Option<f64>>)| match number {
        Ok(number) => Cell::Number(number.unwrap_or(f64::NAN)),
        Err(error) => Cell::Text((text, error.to_string())),
    };
    let column = |DataColumn { name, unit, cells }| {
        let fault = unit.as_ref().err().map(ToString::to_string);
        (name, unit.ok().flatten().map(Unit), fault, cells.into_iter().map(cell).collect())
    };
    Ok((table.lines, table.columns.into_iter().map(column).collect()))
}

#[pyfunction]
pub fn split_heading(heading: &str) -> (&str, Option<Unit>) {
    let (name, unit) = DataTable::split_heading(heading);
    (name, unit.map(Unit))
}

/// A piece of a page. There is no way to make one from a string but by escaping it.
#[pyclass(frozen, from_py_object, module = "kinetra._core")]
#[derive(Clone)]
pub struct Markup(html::Markup);

#[derive(FromPyObject)]
enum Content {
    Markup(Markup),
    Text(String),
}

impl From<Content> for html::Markup {
    fn from(content: Content) -> Self {
        match content {
            Content::Markup(markup) => markup.0,
            Content::Text(text) => text.into(),
        }
    }
}

fn joined(parts: Vec<Content>) -> html::Markup {
    parts.into_iter().collect()
}

fn borrowed(pairs: &[(String, String)]) -> Vec<(&str, String)> {
    pairs.iter().map(|(name, value)| (name.as_str(), value.clone())).collect()
}

#[pymethods]
impl Markup {
    #[new]
    fn new(parts: Vec<Content>) -> Self {
        Self(joined(parts))
    }

    #[staticmethod]
    fn heading(text: &str) -> Self {
        Self(html::heading(text))
    }

    #[staticmethod]
    fn paragraph(text: &str) -> Self {
        Self(html::paragraph(text))
    }

    #[staticmethod]
    fn note(text: &str) -> Self {
        Self(html::note(text))
    }

    #[staticmethod]
    fn highlights(numbers: Vec<(String, String)>) -> Self {
        Self(html::highlights(borrowed(&numbers)))
    }

    #[staticmethod]
    fn facts(facts: Vec<(String, String)>) -> Self {
        Self(html::facts(borrowed(&facts)))
    }

    #[staticmethod]
    fn warnings(messages: Vec<String>) -> Self {
        Self(html::warnings(&messages))
    }

    #[staticmethod]
    fn failures(messages: Vec<String>) -> Self {
        Self(html::failures(&messages))
    }

    #[staticmethod]
    fn link(text: &str, path: &str) -> Self {
        Self(html::link(text, path))
    }

    #[staticmethod]
    fn image(png: &str, width: u32, description: &str, caption: &str, files: Vec<Content>) -> Self {
        Self(html::image(png, width, description, caption, joined(files)))
    }

    /// Each of the `columns` has its heading, whether it holds numbers, and its cells.
    #[staticmethod]
    fn table(heading: &str, names: Vec<Content>, columns: Vec<(String, bool, Vec<Content>)>) -> Self {
        let add = |table: html::Table, (heading, has_numbers, cells): (String, bool, Vec<Content>)| {
            let cells = cells.into_iter();
            if has_numbers { table.numbers(&heading, cells) } else { table.texts(&heading, cells) }
        };
        Self(columns.into_iter().fold(html::Table::new(heading, names.into_iter()), add).into())
    }

    #[staticmethod]
    fn page(title: String, subtitle: String, sections: Vec<(String, Vec<Content>)>) -> String {
        let mut page = html::Page::new(title, subtitle);
        for (heading, parts) in sections {
            page.section(&heading, joined(parts));
        }
        page.render()
    }
}
