//! Running a SED-ML file or a COMBINE archive.

use std::path::{Path, PathBuf};

use kinetra_sbml::xml::Bundle;
use kinetra_sim::{Interrupt, Result};

use crate::context::{Context, Options};
use crate::manifest::files_to_run;
use crate::outputs::Producer;
use crate::outputs::plot::Plot;
use crate::outputs::report::Report;
use crate::read::Document;

/// All that has come of a file. Each message begins with the SED-ML file that it is about.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// In the order of the files.
    pub reports: Vec<Report>,
    #[doc(hidden)]
    pub plots: Vec<Plot>,
    /// Where an algorithm or one of its parameters is not the one that the file names.
    pub substitutions: Vec<String>,
    /// What may not be as its author meant it.
    pub warnings: Vec<String>,
    /// What has failed or is not supported, and what the outputs lack because of that.
    pub failures: Vec<String>,
    /// The seed of the options, if a random run has taken it.
    pub seed: Option<u64>,
}

impl Outcome {
    pub(crate) fn enter(messages: &mut Vec<String>, file: &Path, message: &str) {
        // Ids come from the file, and must not steer a terminal.
        let message = format!("{}: {message}", file.display()).replace(char::is_control, " ");
        if !messages.contains(&message) {
            messages.push(message);
        }
    }
}

/// Runs a SED-ML file, or those of a COMBINE archive. Nothing is written, and nothing is ever fetched.
///
/// Only a file that cannot be read at all and an interrupt are errors. See [`Outcome::failures`] for the rest.
/// `interrupt` is asked on the calling thread alone.
pub fn run(path: impl AsRef<Path>, options: &Options, interrupt: &dyn Interrupt) -> Result<Outcome> {
    let path = path.as_ref();
    run_bundle(Bundle::open(path)?, path, &Context { options, interrupt })
}

/// Runs the content of a file, which cannot name files on disk.
#[doc(hidden)]
pub fn run_bytes(bytes: Vec<u8>, options: &Options, interrupt: &dyn Interrupt) -> Result<Outcome> {
    run_bundle(Bundle::unpack(bytes, None)?, Path::new("experiment"), &Context { options, interrupt })
}

fn run_bundle(bundle: Bundle, path: &Path, context: &Context) -> Result<Outcome> {
    context.options.validate()?;
    let mut outcome = Outcome::default();
    let files = match bundle {
        Bundle::Single(source) => vec![(PathBuf::from(path.file_name().unwrap_or_default()), source)],
        Bundle::Archive(entries) => {
            files_to_run(&entries, &mut outcome).map_err(|it| it.within(path.display()))?
        }
    };
    for (file, source) in &files {
        match Document::read(source) {
            Ok(document) => {
                Producer { file, document: &document, context, outcome: &mut outcome }.produce(source)?
            }
            Err(error) if files.len() == 1 => return Err(error),
            Err(error) => Outcome::enter(&mut outcome.failures, file, &error.to_string()),
        }
    }
    Ok(outcome)
}
