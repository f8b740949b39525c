//! The flags that say where results go.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use crate::Result;
use crate::cli::report::{Content, Destination, ImageFormat, Scale, TableStyle};
use crate::cli::writable::{check_writable, unwritable};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(in crate::cli) struct OutputOptions {
    /// A table (.csv, .tsv), a plot (.png, .svg) or the simulation (.json) (repeatable)
    /// [default: -, the table on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,

    /// The format of standard output, and of a file with any other extension [default: csv]
    #[arg(long)]
    format: Option<Format>,

    /// Leave the units out of the table's header
    #[arg(long)]
    no_units: bool,

    /// Plot the values on a logarithmic axis
    #[arg(long)]
    log_y: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    Tsv,
    Png,
    Svg,
    Json,
}

impl OutputOptions {
    pub fn is_given(&self) -> bool {
        !self.output.is_empty() || self.format.is_some()
    }

    /// Where the results go, checked before the run.
    pub fn destinations(&self, inputs: &[&PathBuf]) -> Result<Vec<Destination>> {
        self.destinations_of(&self.output.iter().collect::<Vec<_>>(), inputs)
    }

    /// The same for a command that can export itself, and the archives that it is to write.
    pub fn destinations_and_archives(
        &self,
        inputs: &[&PathBuf],
    ) -> Result<(Vec<Destination>, Vec<&PathBuf>)> {
        let is_archive = |path: &&PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("omex"));
        let (archives, others): (Vec<_>, Vec<_>) = self.output.iter().partition(is_archive);
        for path in &archives {
            check_writable(path, inputs)?;
        }
        Ok((self.destinations_of(&others, inputs)?, archives))
    }

    fn destinations_of(&self, paths: &[&PathBuf], inputs: &[&PathBuf]) -> Result<Vec<Destination>> {
        let console =
            || Destination { file: None, content: self.content(self.format.unwrap_or(Format::Csv)) };
        if self.output.is_empty() {
            return Ok(vec![console()]);
        }
        let destination = |path: &PathBuf| {
            if path == Path::new("-") {
                return Ok(console());
            }
            check_writable(path, inputs)?;
            let named =
                path.extension().and_then(|extension| Format::from_str(extension.to_str()?, true).ok());
            let format = named.or(self.format).ok_or_else(|| {
                unwritable(path, "end the name in .csv, .tsv, .png, .svg or .json, or give --format")
            })?;
            Ok(Destination { file: Some(path.clone()), content: self.content(format) })
        };
        paths.iter().copied().map(destination).collect()
    }

    fn content(&self, format: Format) -> Content {
        let table = |separator| Content::Table(TableStyle { separator, units: !self.no_units });
        let scale = if self.log_y { Scale::Logarithmic } else { Scale::Linear };
        match format {
            Format::Csv => table(','),
            Format::Tsv => table('\t'),
            Format::Png => Content::Plot(ImageFormat::Png, scale),
            Format::Svg => Content::Plot(ImageFormat::Svg, scale),
            Format::Json => Content::Simulation,
        }
    }
}
