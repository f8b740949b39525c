//! Tables with a row for each subject and a column for each target.

use std::path::Path;

use kinetra_units::Unit;
use rustc_hash::FxHashSet;

use super::Covariate;
use super::table::{
    Notation, Row, Sheet, at_line, is_missing, is_split, label, lenient, name_of, split_unit,
};
use super::text_file::parse_file;
use crate::{Error, Model, Result, nearest};

/// The names of the column that names the subjects. The empty one is that of pandas's and R's row names.
const ID_NAMES: [&str; 7] = ["ID", "SUBJECT", "SUBJID", "USUBJID", "PATIENT", "NAME", ""];
/// What a spreadsheet has below its subjects.
const SUMMARIES: [&str; 8] = ["TOTAL", "SUM", "MEAN", "AVERAGE", "MEDIAN", "SD", "MIN", "MAX"];

/// How to read a [`Population`]. Start from the default and assign to the fields.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PopulationFormat {
    /// The columns to read. Without any, each column of numbers but `ID` is named after its target.
    pub covariates: Vec<Covariate>,
    /// Lines to skip: those that start with a character such as `C`, or those with a value such as `FLAG=1`.
    pub ignore: Vec<String>,
    /// The decimal sign, `.` or `,`; `None` takes it from the numbers, and refuses where they leave a doubt.
    pub decimal: Option<char>,
}

/// Subjects that differ in the values of some targets.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Population {
    /// The name of each subject, or its number from 1.
    pub ids: Vec<String>,
    /// Each target with its value for each subject, and their unit if the table states it.
    pub columns: Vec<(String, Vec<f64>, Option<Unit>)>,
}

impl PopulationFormat {
    /// Reads a file in UTF-8, UTF-16 or Windows-1252, whose targets are those of `model`.
    pub fn read(&self, path: impl AsRef<Path>, model: &Model) -> Result<Population> {
        parse_file(path.as_ref(), |text| self.parse(text, model))
    }

    /// Reads the text of a table.
    pub fn parse(&self, text: &str, model: &Model) -> Result<Population> {
        let sheet = Sheet::new(text, &self.ignore, &|cells| self.count_known(cells, model))?.ok_or_else(|| {
            Error::definition(
                "no line names a target or a given covariate; add a header with the ids of the model, such as \
                 `ID,BW (kg)`, or say as a covariate which column sets which id",
            )
        })?;
        let (header, notation) = (sheet.header(), Notation::new(&sheet, self.decimal)?);
        let is_id = |column: &usize, name: &str| {
            name_of(header.label(*column)) == name && !model.has_selection(header.label(*column))
        };
        let id = ID_NAMES.iter().find_map(|name| (0..header.width()).find(|column| is_id(column, name)));
        let targets = self.targets(&sheet, model)?;
        let rows = sheet.rows_without(&self.ignore)?;
        if let Some(word) = sheet.notes.iter().find(|note| is_one_word(note)) {
            return Err(at_line(
                word.line,
                "the line has no value; fill it in, or mark it as a comment with `#`",
            ));
        } else if rows.is_empty() || targets.is_empty() {
            return Err(at_line(
                sheet.header.line,
                "no values follow the header; add a row for each subject",
            ));
        }
        let last_used = targets.iter().map(|target| target.0).chain(id).max().unwrap_or(0);
        rows.iter().try_for_each(|row| sheet.require_width(row, last_used))?;

        let column_of = |(column, Covariate { target, unit, .. }): (usize, Covariate)| {
            let number = |row: &&Row| notation.required(&header, row, column);
            Ok((target, rows.iter().map(number).collect::<Result<_>>()?, header.unit(column, unit.as_ref())?))
        };
        Ok(Population {
            ids: ids(&rows, id)?,
            columns: targets.into_iter().map(column_of).collect::<Result<_>>()?,
        })
    }

    /// How much `cells` are like the header; `None` if not at all.
    fn count_known(&self, cells: &[String], model: &Model) -> Option<usize> {
        let is_known = |cell: &&String| {
            let name = name_of(cell);
            !name.is_empty() && ID_NAMES.contains(&name.as_str())
                || target_of(cell, model).is_some()
                || self.covariates.iter().any(|covariate| name_of(&covariate.column) == name)
        };
        Some(cells.iter().filter(is_known).count()).filter(|&count| is_split(cells) && count > 0)
    }

    fn targets(&self, sheet: &Sheet, model: &Model) -> Result<Vec<(usize, Covariate)>> {
        let header = sheet.header();
        if !self.covariates.is_empty() {
            return self.covariates.iter().map(|it| Ok((header.column(&it.column)?, it.clone()))).collect();
        }
        let filtered: Vec<String> =
            self.ignore.iter().filter_map(|it| Some(name_of(it.split_once('=')?.0))).collect();
        let mut targets = Vec::new();
        for column in 0..header.width() {
            let (target, name) = (split_unit(header.label(column)).0, name_of(header.label(column)));
            let is_id = ID_NAMES.contains(&name.as_str()) && (column == 0 || !name.is_empty());
            let has_numbers = || sheet.rows.iter().any(|row| lenient(row.cell(column)).is_some());
            if let Some(known) =
                target_of(header.label(column), model).filter(|known| !is_id || *known == target)
            {
                targets.push((column, Covariate::new(target, known, None)));
            } else if !is_id && !filtered.contains(&name) && has_numbers() {
                let guess = nearest(target, model.selections());
                let remedy = "; name the column after its target, or list the columns to read as covariates";
                let hint = if guess.is_empty() { remedy } else { &guess };
                return Err(at_line(
                    header.line(),
                    format!("column {}: the model has no `{target}`{hint}", column + 1),
                ));
            }
        }
        Ok(targets)
    }
}

/// What a column sets: the id in its heading, or the only one that differs from it in case alone.
fn target_of<'t>(heading: &'t str, model: &'t Model) -> Option<&'t str> {
    let name = split_unit(heading).0;
    let mut alike = model.selections().iter().filter(|id| id.eq_ignore_ascii_case(name));
    if model.has_selection(name) {
        Some(name)
    } else {
        alike.next().filter(|_| alike.next().is_none()).map(String::as_str)
    }
}

/// Such a line may be a subject without values, which must not vanish as a note does.
fn is_one_word(note: &Row) -> bool {
    note.cells.iter().any(|cell| cell.starts_with(char::is_alphabetic) && !cell.contains([' ', ':']))
}

fn ids(rows: &[&Row], column: Option<usize>) -> Result<Vec<String>> {
    let Some(column) = column.filter(|&column| rows.iter().any(|row| !row.cells[column].is_empty())) else {
        return Ok((1..=rows.len()).map(|number| number.to_string()).collect());
    };
    let mut seen = FxHashSet::default();
    let id_of = |row: &&Row| {
        let id = label(&row.cells[column]);
        let fault = if is_missing(&id) {
            "the ID is missing; fill it in".to_owned()
        } else if SUMMARIES.contains(&id.trim_end_matches(':').to_uppercase().as_str()) {
            format!("`{id}` looks like a summary and not like a subject; remove the line, or rename it")
        } else if !seen.insert(id.clone()) {
            format!("the ID {id} is there twice; give each subject one row")
        } else {
            return Ok(id);
        };
        Err(at_line(row.line, fault))
    };
    rows.iter().map(id_of).collect()
}
