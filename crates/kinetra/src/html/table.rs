//! Tables of a bounded length.

use super::markup::{Markup, element};
use super::page::note;

const MOST_ROWS: usize = 500;
const GAUGE: [f64; 2] = [72.0, 12.0];

pub struct Table {
    columns: Vec<Column>,
    rows: usize,
}

struct Column {
    heading: String,
    class: &'static str,
    cells: Vec<Markup>,
}

impl Table {
    /// A table whose rows have these names.
    pub fn new(heading: &str, names: impl ExactSizeIterator<Item: Into<Markup>>) -> Self {
        Self { columns: Vec::new(), rows: names.len() }.column(heading, "name", names)
    }

    pub fn texts(self, heading: &str, cells: impl Iterator<Item: Into<Markup>>) -> Self {
        self.column(heading, "text", cells)
    }

    pub fn numbers(self, heading: &str, cells: impl Iterator<Item: Into<Markup>>) -> Self {
        self.column(heading, "number", cells)
    }

    /// A column with nothing in it is left out.
    fn column(
        mut self,
        heading: &str,
        class: &'static str,
        cells: impl Iterator<Item: Into<Markup>>,
    ) -> Self {
        let cells: Vec<Markup> = cells.take(MOST_ROWS).map(Into::into).collect();
        if !cells.iter().all(Markup::is_empty) {
            self.columns.push(Column { heading: heading.to_owned(), class, cells });
        }
        self
    }
}

impl From<Table> for Markup {
    fn from(Table { columns, rows }: Table) -> Self {
        if rows == 0 {
            return Self::default();
        }
        let heading = |column: &Column| element("th").class(column.class).with(column.heading.as_str());
        let row = |row: usize| {
            let cell =
                |column: &Column| element("td").class(column.class).with_all(column.cells.get(row).cloned());
            element("tr").with_all(columns.iter().map(cell))
        };
        let table = element("table")
            .with(element("thead").with(element("tr").with_all(columns.iter().map(heading))))
            .with(element("tbody").with_all((0..rows.min(MOST_ROWS)).map(row)));
        let rest =
            (rows > MOST_ROWS).then(|| note(&format!("These are the first {MOST_ROWS} of {rows} rows.")));
        element("div").class("scroll").with(table).with_all(rest).into()
    }
}

/// A cell that shows a position between 0 and 1, and a stretch around it.
pub(crate) fn gauge(position: f64, stretch: Option<[f64; 2]>) -> Markup {
    let [width, height] = GAUGE;
    let x = |share: f64| height / 2.0 + share.clamp(0.0, 1.0) * (width - height);
    let line = |[from, to]: [f64; 2]| {
        element("line").at([("x1", x(from)), ("x2", x(to)), ("y1", height / 2.0), ("y2", height / 2.0)])
    };
    element("svg")
        .class("gauge")
        .at([("width", width), ("height", height)])
        .with(line([0.0, 1.0]))
        .with_all(stretch.map(|ends| line(ends).class("stretch")))
        .with(element("circle").at([("cx", x(position)), ("cy", height / 2.0), ("r", 3.0)]))
        .into()
}
