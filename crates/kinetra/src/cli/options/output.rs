//! The flags that say where results go, and the checks that they can go there.

use std::fs;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use crate::cli::report::{Content, Destination, Image, Scale, TableStyle};
use crate::{Error, Result};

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

    /// Where the results go. All is checked here, so that no long run is lost to a mistyped path.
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
            check_writable(path, inputs).map_err(|cause| unwritable(path, cause))?;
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
            let refuse = |cause| unwritable(path, cause);
            check_writable(path, inputs).map_err(refuse)?;
            let named =
                path.extension().and_then(|extension| Format::from_str(extension.to_str()?, true).ok());
            let format = named.or(self.format).ok_or_else(|| {
                refuse("end the name in .csv, .tsv, .png, .svg or .json, or give --format".into())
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
            Format::Png => Content::Plot(Image::Png, scale),
            Format::Svg => Content::Plot(Image::Svg, scale),
            Format::Json => Content::Simulation,
        }
    }
}

fn unwritable(path: &Path, cause: String) -> Error {
    Error::definition(format!("cannot write {}: {cause}", path.display()))
}

pub(in crate::cli) fn check_writable(path: &Path, inputs: &[&PathBuf]) -> std::result::Result<(), String> {
    let resolved = fs::canonicalize(path).ok();
    if resolved.is_some() && inputs.iter().any(|input| fs::canonicalize(input).ok() == resolved) {
        return Err("it is an input of this run; choose another name".into());
    }
    match fs::metadata(path) {
        Ok(existing) if existing.is_dir() => return Err("it is a folder; name a file in it".into()),
        Ok(existing) if existing.permissions().readonly() => return Err("the file is read-only".into()),
        Ok(pipe_or_device) if !pipe_or_device.is_file() => return Ok(()),
        Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => return Err(cause.to_string()),
        _ => {}
    }
    let parent = resolved.as_deref().unwrap_or(path).parent();
    let folder = parent.filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(format!("the folder {} does not exist; create it first", folder.display()));
    }
    let probe = tempfile::tempfile_in(folder);
    probe.map(drop).map_err(|cause| format!("no file can be created in its folder: {}", cause.kind()))
}
