//! From rows of cells to records of numbers.

use kinetra_units::Unit;

use super::NonmemFormat;
use super::items::{check_items, column_of, count_items};
use crate::definition::table::{Header, Notation, Row, Sheet, at_line, is_missing, label, lenient};
use crate::{Error, Result};

/// One line of the table. As in NONMEM, a missing item of a dose is 0.
pub(super) struct Record {
    pub line: usize,
    pub id: String,
    pub time: f64,
    pub amt: Option<f64>,
    pub evid: Option<f64>,
    pub rate: f64,
    pub dur: f64,
    pub ii: f64,
    pub addl: f64,
    pub ss: f64,
    /// Empty for the default compartment.
    pub cmt: String,
    pub covariates: Vec<Option<f64>>,
}

pub(super) struct Table {
    pub records: Vec<Record>,
    pub time_unit: Option<Unit>,
    pub amount_unit: Option<Unit>,
    pub covariate_units: Vec<Option<Unit>>,
}

struct Columns {
    id: Option<usize>,
    cmt: Option<usize>,
    time: usize,
    amt: usize,
    /// EVID, RATE, DUR, II, ADDL and SS.
    numbers: [Option<usize>; 6],
    covariates: Vec<usize>,
    /// Any mark in it skips the line.
    flag: Option<usize>,
}

pub(super) fn read(text: &str, format: &NonmemFormat) -> Result<Table> {
    let sheet = Sheet::new(text, &format.ignore, &|cells| count_items(cells, format))?.ok_or_else(|| {
        Error::definition(
            "no line names the columns TIME and AMT; add a header such as `ID,TIME,AMT,CMT`, or give their \
             names in `columns`",
        )
    })?;
    let header = sheet.header();
    check_items(&header, format)?;
    let columns = Columns::new(&header, format)?;
    let reader = Reader { notation: Notation::new(&sheet, format.decimal)?, sheet: &sheet, header, columns };
    let rows = sheet.rows_without(&format.ignore)?.into_iter().filter(|row| !reader.columns.skip(row));
    let records: Vec<Record> = rows.map(|row| reader.record(row)).collect::<Result<_>>()?;
    if records.is_empty() {
        return Err(at_line(sheet.header.line, "no record follows the header; add doses and observations"));
    }
    let Reader { header, columns, .. } = reader;
    let time_unit = header.unit(columns.time, format.time_unit.as_ref())?;
    let amount_unit = header.unit(columns.amt, format.amount_unit.as_ref())?;
    let rate_unit = amount_unit.as_ref().zip(time_unit.as_ref()).map(|(amount, time)| amount / time);
    let [_, rate, dur, ii, ..] = columns.numbers;
    for (column, unit) in [(rate, &rate_unit), (dur, &time_unit), (ii, &time_unit)] {
        if let Some(column) = column.filter(|&column| header.unit(column, None).is_ok_and(|it| it.is_some()))
        {
            let message =
                || format!("the column {} has a unit, so TIME and AMT need one too", header.label(column));
            header.unit(column, Some(unit.as_ref().ok_or_else(|| at_line(sheet.header.line, message()))?))?;
        }
    }
    let covariates = columns.covariates.iter().zip(&format.covariates);
    let covariate_units = covariates.map(|(&column, covariate)| header.unit(column, covariate.unit.as_ref()));
    Ok(Table { records, time_unit, amount_unit, covariate_units: covariate_units.collect::<Result<_>>()? })
}

impl Columns {
    fn new(header: &Header, format: &NonmemFormat) -> Result<Self> {
        let item = |name| column_of(name, header, format);
        let [evid, rate, dur, ii, addl, ss] = ["EVID", "RATE", "DUR", "II", "ADDL", "SS"].map(item);
        let required = |name| item(name).map(|column| column.expect("the header was found by it"));
        Ok(Self {
            id: item("ID")?,
            cmt: item("CMT")?,
            time: required("TIME")?,
            amt: required("AMT")?,
            numbers: [evid?, rate?, dur?, ii?, addl?, ss?],
            covariates: format
                .covariates
                .iter()
                .map(|it| header.column(&it.column))
                .collect::<Result<_>>()?,
            flag: item("C")?,
        })
    }

    fn last_used(&self) -> usize {
        let optional = [self.id, self.cmt].into_iter().chain(self.numbers).flatten();
        optional.chain(self.covariates.iter().copied()).fold(self.time.max(self.amt), usize::max)
    }

    fn skip(&self, row: &Row) -> bool {
        self.flag.map(|flag| row.cell(flag)).is_some_and(|mark| !is_missing(mark) && lenient(mark).is_none())
    }
}

struct Reader<'t> {
    sheet: &'t Sheet,
    header: Header<'t>,
    columns: Columns,
    notation: Notation,
}

impl Reader<'_> {
    fn record(&self, row: &Row) -> Result<Record> {
        self.sheet.require_width(row, self.columns.last_used())?;
        let columns = &self.columns;
        if let Some(flag) = columns
            .flag
            .filter(|&flag| row.cells.get(flag).and_then(|it| lenient(it)).is_some_and(|it| it != 0.0))
        {
            let (name, value) = (self.header.label(flag), &row.cells[flag]);
            return Err(at_line(
                row.line,
                format!(
                    "{name} is {value}; to skip such lines put `{name}={value}` into `ignore`, and to keep them \
                     map {name} to nothing in `columns`"
                ),
            ));
        }
        let id = match columns.id {
            Some(column) if is_missing(&row.cells[column]) => return Err(self.header.missing(row, column)),
            Some(column) => label(&row.cells[column]),
            None => "1".to_owned(),
        };
        let [evid, rate, dur, ii, addl, ss] =
            columns.numbers.map(|column| column.map_or(Ok(None), |it| self.number(row, it)));
        let [rate, dur, ii, addl, ss] = [rate?, dur?, ii?, addl?, ss?].map(Option::unwrap_or_default);
        let cmt =
            columns.cmt.map(|column| label(&row.cells[column])).filter(|cmt| !is_missing(cmt) && cmt != "0");
        Ok(Record {
            line: row.line,
            id,
            time: self.notation.required(&self.header, row, columns.time)?,
            amt: self.number(row, columns.amt)?,
            evid: evid?,
            rate,
            dur,
            ii,
            addl,
            ss,
            cmt: cmt.unwrap_or_default(),
            covariates: columns
                .covariates
                .iter()
                .map(|&column| self.number(row, column))
                .collect::<Result<_>>()?,
        })
    }

    fn number(&self, row: &Row, column: usize) -> Result<Option<f64>> {
        self.notation.number(&self.header, row, column)
    }
}
