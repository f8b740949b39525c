//! Standard output and standard error, either of which the reader may have closed.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::{Error, ErrorKind, Result};

/// Lets `fill` write to standard output. A reader that has seen enough, such as `head`, is no failure.
pub(super) fn print(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match fill(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(ErrorKind::File, format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "note: {message}");
}

pub(super) fn warn(message: impl Display) {
    let _ = writeln!(io::stderr(), "warning: {message}");
}

pub(super) fn error(message: impl Display) {
    let _ = writeln!(io::stderr(), "error: {message}");
}

/// A bar on standard error, if that is a terminal. It goes when it is dropped.
pub(super) fn progress_bar(total: usize, items: &str) -> ProgressBar {
    let template = format!("{{wide_bar}} {{human_pos}}/{{human_len}} {items}{{msg}}, {{eta}} left");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(total as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Text from a model as one line, without the control characters that would steer a terminal.
pub(super) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// The second column holds numbers. An empty column takes no room.
pub(super) fn write_aligned<const N: usize>(out: &mut dyn Write, rows: &[[String; N]]) -> io::Result<()> {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let pad = |(column, cell): (usize, &String)| {
        let gap = " ".repeat(widths[column] - cell.chars().count());
        if column == 1 { format!("{gap}{cell}  ") } else { format!("{cell}{gap}  ") }
    };
    writeln!(out)?;
    rows.iter().try_for_each(|row| {
        let line: String = row.iter().enumerate().filter(|cell| widths[cell.0] > 0).map(pad).collect();
        writeln!(out, "{}", line.trim_end())
    })
}
