//! From text to a header and rows of cells, without titles, comments and empty lines.

use kinetra_units::Unit;

use super::header::{Header, name_of};
use super::{at_line, is_missing, label, lenient};
use crate::{Error, Result};

const BLANK: u8 = b' ';
const DELIMITERS: [u8; 5] = [b',', b';', b'\t', b'|', BLANK];
/// How far from the top the header may be.
const MAX_TITLE_LINES: usize = 1000;

pub(in crate::definition) struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    /// Empty past the end of a short row.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

pub(in crate::definition) struct Sheet {
    pub delimiter: u8,
    pub header: Row,
    /// A second row of the header.
    units: Option<Row>,
    pub rows: Vec<Row>,
    /// The rows between and below them that hold no data.
    pub notes: Vec<Row>,
}

/// How many of the expected names some cells have; `None` if they cannot be the header.
type Likeness<'l> = &'l dyn Fn(&[String]) -> Option<usize>;

impl Sheet {
    /// `None` if no line is like a header. Lines that start with a mark in `ignore` are comments.
    pub fn new(text: &str, ignore: &[String], likeness: Likeness) -> Result<Option<Self>> {
        if ignore.iter().any(String::is_empty) {
            return Err(Error::definition(
                "`ignore` has an empty entry; give a mark such as `C`, or `FLAG=1`",
            ));
        }
        if text.contains('\0') {
            return Err(Error::definition("this is no text file; save a workbook as CSV"));
        }
        let text =
            text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{feff}', '\u{200b}', '\u{1a}'], "");
        let lines: Vec<&str> = text.lines().collect();
        let Some((delimiter, header)) = find_header(&lines, likeness) else { return Ok(None) };
        let body = lines[header.line..]
            .iter()
            .map(|line| if is_comment(line, delimiter, ignore) { "" } else { line });
        let mut rows = split(&body.collect::<Vec<_>>().join("\n"), delimiter, header.line);
        for row in &rows {
            refuse_open_quote(row, delimiter, header.cells.len())?;
        }
        rows.retain(|row| !repeats(row, &header));
        let first_line = rows.first().map(|row| row.line);
        let is_lone_unit = |row: &Row| Some(row.line) == first_line && names_a_unit(row, &header);
        let notes = rows.extract_if(.., |row| is_note(row) && !is_lone_unit(row)).collect();
        let has_units = rows.first().is_some_and(|row| !row.cells.iter().any(|cell| is_numeric(cell)));
        let units = has_units.then(|| rows.remove(0));
        Ok(Some(Self { delimiter, header, units, rows, notes }))
    }

    pub fn header(&self) -> Header<'_> {
        Header::new(&self.header, self.units.as_ref())
    }

    /// The rows that have none of the values in `ignore`, which are written as `FLAG=1`.
    pub fn rows_without(&self, ignore: &[String]) -> Result<Vec<&Row>> {
        let filters = ignore.iter().filter_map(|filter| filter.split_once('='));
        let filters = filters.map(|(name, value)| Ok((self.header().column(name)?, label(value.trim()))));
        let filters: Vec<(usize, String)> = filters.collect::<Result<_>>()?;
        let is_kept = |row: &&Row| filters.iter().all(|(column, value)| label(row.cell(*column)) != *value);
        Ok(self.rows.iter().filter(is_kept).collect())
    }

    /// For a table that has a row for each `subject`, and of which any column may be read.
    pub fn require_full_rows(&self, subject: &str) -> Result<()> {
        if self.rows.is_empty() {
            return Err(at_line(
                self.header.line,
                format!("no values follow the header; add a row for each {subject}"),
            ));
        }
        self.rows.iter().try_for_each(|row| self.require_width(row, self.header().width() - 1))
    }

    /// With a cell too many or too few, the later ones would be read under the wrong names.
    pub fn require_width(&self, row: &Row, last_used: usize) -> Result<()> {
        let (width, count) = (self.header().width(), row.cells.len());
        // Between blanks an empty cell leaves no trace, so that the later ones move up.
        let least = if self.delimiter == BLANK { width } else { last_used + 1 };
        let remedy = if count < least {
            "write `.` for a missing value, or mark a comment with `#` or a character in `ignore`"
        } else if row.cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            "name every column, and put a cell that contains the separator in quotes"
        } else {
            return Ok(());
        };
        Err(at_line(row.line, format!("there are {count} cells for {width} columns; {remedy}")))
    }
}

/// Whether no cell still holds a delimiter that cannot be part of a name or a number.
pub(in crate::definition) fn is_split(cells: &[String]) -> bool {
    cells.iter().all(|cell| !cell.contains([';', '\t', '|']))
}

/// Of the lines above the data, the one that is most like a header.
fn find_header(lines: &[&str], likeness: Likeness) -> Option<(u8, Row)> {
    let mut best: Option<(_, u8, Row)> = None;
    for (index, line) in lines.iter().enumerate().take(MAX_TITLE_LINES) {
        if best.is_some()
            && line.trim_start_matches([' ', '"', ',', '.']).starts_with(|c: char| c.is_ascii_digit())
        {
            break;
        }
        let names = line.trim_start_matches(' ').trim_start_matches(['#', '@']);
        for delimiter in DELIMITERS {
            let Some(row) = split(names, delimiter, index).pop() else { continue };
            let Some(items) = likeness(&row.cells) else { continue };
            let likeness = (items, delimiter != BLANK, std::cmp::Reverse(row.cells.len()));
            if best.as_ref().is_none_or(|(other, ..)| likeness > *other) {
                best = Some((likeness, delimiter, row));
            }
        }
    }
    best.map(|(_, delimiter, row)| (delimiter, row))
}

fn split(text: &str, delimiter: u8, lines_before: usize) -> Vec<Row> {
    let text = if delimiter == BLANK { &text.replace(['\t', '\u{a0}'], " ") } else { text };
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let to_row = |record: csv::Result<csv::StringRecord>| {
        let record = record.expect("flexible records of text in memory cannot fail");
        let position = record.position().expect("a record that was read has a position");
        let empty_lines =
            text.bytes().skip(position.byte() as usize).take_while(|&byte| byte == b'\n').count();
        let cells = record.iter().filter(|cell| delimiter != BLANK || !cell.is_empty());
        Row {
            line: lines_before + position.line() as usize + empty_lines,
            cells: cells.map(|cell| cell.trim().trim_matches('"').trim().to_owned()).collect(),
        }
    };
    reader.into_records().map(to_row).collect()
}

fn is_comment(line: &str, delimiter: u8, ignore: &[String]) -> bool {
    let line = line.trim_start_matches([' ', '"']);
    let is_marked = |mark: &String| !mark.contains('=') && line.starts_with(mark.as_str());
    // A spreadsheet's `#N/A` or `#REF!` is a broken cell of a record.
    let is_broken_cell = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"]
        .iter()
        .any(|error| line.starts_with(error));
    line.starts_with(['#', '@']) && !is_broken_cell
        || line.starts_with(';') && delimiter != b';'
        || ignore.iter().any(is_marked)
}

/// An empty row, a rule, or one of words alone.
fn is_note(row: &Row) -> bool {
    let mut filled = row.cells.iter().filter(|cell| !cell.chars().all(|c| "-=:`".contains(c)));
    match (filled.next(), filled.next()) {
        (Some(only), None) => only.starts_with(char::is_alphabetic) && !only.contains([';', '\t', '|']),
        (first, _) => first.is_none(),
    }
}

/// A number, also with a unit after it, but not a unit such as `1/h`.
fn is_numeric(cell: &str) -> bool {
    lenient(cell).is_some() || cell.starts_with(|c: char| c.is_ascii_digit()) && !cell.starts_with("1/")
}

fn names_a_unit(row: &Row, header: &Row) -> bool {
    let mut cells = row.cells.iter().zip(&header.cells);
    cells.any(|(cell, name)| !is_missing(cell) && name_of(name) != "ID" && Unit::parse(cell).is_ok())
}

fn repeats(row: &Row, header: &Row) -> bool {
    row.cells.len() == header.cells.len()
        && row.cells.iter().zip(&header.cells).all(|(a, b)| name_of(a) == name_of(b))
}

/// A quote that is not closed would swallow the records after it.
fn refuse_open_quote(row: &Row, delimiter: u8, width: usize) -> Result<()> {
    let is_record = |line: &str| line.split(char::from(delimiter)).count() >= width;
    if row.cells.iter().any(|cell| cell.lines().skip(1).any(is_record)) {
        return Err(at_line(row.line, "a quote is not closed; close or remove it"));
    }
    Ok(())
}
