//! Numbers with a decimal point or a decimal comma.

use super::{Header, Row, Sheet, at_line};
use crate::{Error, Result};

pub(in crate::definition) fn is_missing(cell: &str) -> bool {
    ["", ".", "NA", "N/A", "NaN", "NULL"].iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// The value of `cell` if either sign is taken for the decimal sign.
pub(in crate::definition) fn lenient(cell: &str) -> Option<f64> {
    cell.replace(',', ".").replace('\u{2212}', "-").parse().ok().filter(|value: &f64| value.is_finite())
}

/// An ID or a CMT, without the `.0` that a column of floats gives it.
pub(in crate::definition) fn label(cell: &str) -> String {
    let is_float = cell.contains(['.', ',']);
    let whole = lenient(cell).filter(|value| is_float && value.fract() == 0.0);
    whole.map_or_else(|| cell.to_owned(), |value| value.to_string())
}

/// Whether `sign` may separate the thousands, as in `1,250`.
fn may_group(cell: &str, sign: char) -> bool {
    cell.trim_start_matches(['+', '-', '\u{2212}']).split_once(sign).is_some_and(|(thousands, rest)| {
        (1..=3).contains(&thousands.len())
            && !thousands.starts_with('0')
            && rest.len() == 3
            && rest.bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// Which signs are known to be decimal signs in a table.
pub(in crate::definition) struct Notation {
    point: bool,
    comma: bool,
    is_given: bool,
}

impl Notation {
    pub fn new(sheet: &Sheet, given: Option<char>) -> Result<Self> {
        if let Some(sign) = given {
            return match sign {
                '.' | ',' => Ok(Self { point: sign == '.', comma: sign == ',', is_given: true }),
                _ => Err(Error::definition(format!("the decimal sign is `{sign}`; use `.` or `,`"))),
            };
        }
        let shows = |sign: char| {
            let mut cells = sheet.rows.iter().flat_map(|row| &row.cells);
            cells.any(|cell| cell.contains(sign) && !may_group(cell, sign) && lenient(cell).is_some())
        };
        let (point, comma) = (shows('.'), shows(','));
        // Semicolons are how spreadsheets save where a point separates the thousands.
        Ok(Self {
            point: !comma && (point || sheet.delimiter != b';'),
            comma: comma && !point,
            is_given: false,
        })
    }

    /// The value in a column of a row; `None` if it is missing.
    pub fn number(&self, header: &Header, row: &Row, column: usize) -> Result<Option<f64>> {
        let cell = &row.cells[column];
        let refuse =
            |cause| at_line(row.line, format!("{} is `{cell}`, which is {cause}", header.label(column)));
        self.read(cell).map_err(refuse)
    }

    /// The same where a missing value is an error.
    pub fn required(&self, header: &Header, row: &Row, column: usize) -> Result<f64> {
        self.number(header, row, column)?.ok_or_else(|| header.missing(row, column))
    }

    /// The value of a cell, or the reason why it has none.
    fn read(&self, cell: &str) -> std::result::Result<Option<f64>, &'static str> {
        if is_missing(cell) {
            return Ok(None);
        }
        let value = lenient(cell).ok_or(if cell.contains(':') {
            "a clock time; give the elapsed time as a number"
        } else {
            "not a number; write it without a unit and without separators of thousands, or `.` if it is missing"
        })?;
        match [('.', self.point), (',', self.comma)]
            .into_iter()
            .find(|&(sign, is_decimal)| !is_decimal && cell.contains(sign))
        {
            Some(_) if self.is_given => {
                Err("written with another sign than the given `decimal`; remove separators of thousands")
            }
            Some((sign, _)) if may_group(cell, sign) => Err(
                "either a fraction or thousands; remove separators of thousands, or give the sign as `decimal`",
            ),
            _ => Ok(Some(value)),
        }
    }
}
