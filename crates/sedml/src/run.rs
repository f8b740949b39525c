//! Running a SED-ML file or a COMBINE archive.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use kinetra_sbml::xml::Bundle;
use kinetra_sim::{Error, ErrorKind, Interrupt, Model, Result, Settings};

use crate::manifest::files_to_run;
use crate::outputs::Producer;
use crate::outputs::plot::Plot;
use crate::outputs::report::Report;
use crate::read::Document;

/// Gives a model what another engine needs to read its SBML.
type AttachOrigin = dyn Fn(Model, &str) -> Result<Model>;

/// How a file is run.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options<'a> {
    /// For all that the file leaves open. A method other than `auto` takes the place of its algorithms.
    pub settings: Settings,
    /// The names of the `settings` that hold even where the file states others, such as `relative_tolerance`.
    pub fixed: Vec<String>,
    /// The most threads, the calling one included; by default one for each core.
    pub threads: Option<NonZeroUsize>,
    /// Asked on the calling thread, and stops all of them.
    pub interrupt: Option<&'a dyn Interrupt>,
    #[doc(hidden)]
    pub attach_origin: Option<&'a AttachOrigin>,
}

impl Options<'_> {
    pub(crate) fn is_fixed(&self, setting: &str) -> bool {
        self.fixed.iter().any(|name| name == setting)
    }

    pub(crate) fn stop_if_requested(&self) -> Result<()> {
        match self.interrupt.is_some_and(Interrupt::requested) {
            true => Err(Error::new(ErrorKind::Interrupted, "the run was interrupted")),
            false => Ok(()),
        }
    }
}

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
pub fn run(path: impl AsRef<Path>, options: &Options) -> Result<Outcome> {
    let path = path.as_ref();
    run_bundle(Bundle::open(path)?, path, options)
}

/// Runs the content of a file, which cannot name files on disk.
#[doc(hidden)]
pub fn run_bytes(bytes: Vec<u8>, options: &Options) -> Result<Outcome> {
    run_bundle(Bundle::unpack(bytes, None)?, Path::new("experiment"), options)
}

fn run_bundle(bundle: Bundle, path: &Path, options: &Options) -> Result<Outcome> {
    options.settings.validate()?;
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
                Producer { file, document: &document, options, outcome: &mut outcome }.produce(source)?
            }
            Err(error) if files.len() == 1 => return Err(error),
            Err(error) => Outcome::enter(&mut outcome.failures, file, &error.to_string()),
        }
    }
    Ok(outcome)
}
