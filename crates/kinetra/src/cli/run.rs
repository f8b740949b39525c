//! `kinetra run`: a SED-ML file or a COMBINE archive, to a folder of reports and plots.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::options::IntegratorOptions;
use super::writable::check_fillable;
use super::{FAILED_RUN, SUCCESS, console, folder, wrong_usage};
use crate::sedml::{self, ImageFormat, Options};
use crate::{ErrorKind, Interrupt, Result};

const DEFAULT_FOLDER: &str = "kinetra-run";
const EXAMPLES: &str = "\
The file's algorithms and their parameters hold, except for those that a flag states.

Examples:
  kinetra run study.omex -o results
  kinetra run figure_2.sedml -o results --plots svg --rtol 1e-12";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("method", |method| method.help("bdf, rosenbrock, radau, ssa or langevin [default: the file's]")))]
#[command(mut_arg("relative_tolerance", |it| it.help("The relative tolerance [default: the file's, or 1e-10]")))]
#[command(mut_arg("absolute_tolerance", |it| {
    it.help("The absolute tolerance of all states, or of one (repeatable) [default: the file's, or at most 1e-10]")
}))]
#[command(mut_arg("seed", |seed| seed.help("Decides the random runs [default: the file's, or drawn]")))]
pub(super) struct Run {
    /// The SED-ML file or the COMBINE archive
    file: PathBuf,

    /// The folder for the reports and the plots [default: kinetra-run, with a number if that is taken]
    #[arg(short, long, visible_alias = "out", value_name = "FOLDER")]
    output: Option<PathBuf>,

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
        let folder = self.output.unwrap_or_else(|| folder::first_free(DEFAULT_FOLDER));
        check_fillable(&folder)?;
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
