//! `kinetra run`: a SED-ML file or a COMBINE archive, to a folder of reports and plots.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::options::IntegratorOptions;
use super::{FAILED_RUN, SUCCESS, console, folder, wrong_usage};
use crate::sedml::{self, ImageFormat, Options};
use crate::{ErrorKind, Interrupt, Result};

const EXAMPLES: &str = "\
The file's algorithms and their parameters hold, except for those that a flag states.

Examples:
  kinetra run study.omex --out results
  kinetra run figure_2.sedml --out results --plots svg --rtol 1e-12";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Run {
    /// The SED-ML file or the COMBINE archive
    file: PathBuf,

    /// The folder for the reports and the plots [default: a new one, kinetra-run]
    #[arg(short, long, visible_alias = "output", value_name = "DIR")]
    out: Option<PathBuf>,

    /// The format of the plots
    #[arg(long, value_name = "FORMAT", default_value = "png")]
    plots: Plots,

    /// The most threads [default: one for each core]
    #[arg(long, value_name = "N")]
    workers: Option<NonZeroUsize>,

    #[command(flatten)]
    integrator: IntegratorOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Plots {
    Png,
    Svg,
    None,
}

impl Run {
    /// Returns the exit status.
    pub fn run(self, interrupt: &dyn Interrupt) -> Result<u8> {
        let mut options = Options::default();
        options.settings = self.integrator.settings()?;
        options.settings.seed = self.integrator.seed_or_drawn();
        (options.fixed, options.threads) = (self.integrator.given(), self.workers);
        let outcome = sedml::run(&self.file, &options, interrupt)
            .map_err(|error| if error.kind() == ErrorKind::File { wrong_usage(error) } else { error })?;

        outcome.substitutions.iter().for_each(console::note);
        if let Some(seed) = outcome.seed.filter(|_| !options.fixed.iter().any(|name| name == "seed")) {
            console::note(format_args!("`--seed {seed}` repeats this run"));
        }
        outcome.warnings.iter().for_each(console::warn);
        outcome.failures.iter().for_each(console::error);

        let folder = self.out.unwrap_or_else(|| folder::first_free("kinetra-run"));
        let format = match self.plots {
            Plots::Png => Some(ImageFormat::Png),
            Plots::Svg => Some(ImageFormat::Svg),
            Plots::None => None,
        };
        let files = sedml::save(&outcome, &folder, format, interrupt)?;
        let mut lines = files.iter().map(|file| file.display().to_string().replace(char::is_control, " "));
        console::print(|out| lines.try_for_each(|line| writeln!(out, "{line}")))?;
        Ok(if outcome.failures.is_empty() { SUCCESS } else { FAILED_RUN })
    }
}
