//! `kinetra fit`: estimates the parameters of a problem, or evaluates it.

mod evaluation;
mod files;
mod optimization;
mod summary;

use std::path::{Path, PathBuf};

use clap::Args;

use super::options::IntegratorOptions;
use super::{console, folder, wrong_usage};
use crate::fit::{FitResult, FitSettings, Objective, Problem};
use crate::{Error, Interrupt, Result, Settings};
use optimization::{OptimizationOptions, SEARCH_FLAGS};

const NATIVE: &str = "native";

const EXAMPLES: &str = "\
Ctrl-C keeps the finished starts, and --resume runs the others.

Examples:
  kinetra fit problem.yaml --starts 100 -o first
  kinetra fit problem.yaml --resume first --starts 500 --profiles
  kinetra fit problem.yaml --evaluate --gradient
  kinetra fit problem.yaml --evaluate=first/result.json --rtol 1e-12";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("seed", |seed| seed.help("Decides where the starts begin [default: 0]").help_heading("Optimization")))]
#[command(mut_arg("relative_tolerance", |it| it.help("The relative tolerance [default: the problem's, or 1e-8]")))]
#[command(mut_arg("absolute_tolerance", |it| {
    it.help("The absolute tolerance of all states, or of one (repeatable) [default: the problem's, or 1e-12]")
}))]
#[command(mut_arg("maximum_num_steps", |it| {
    it.help("Reject a point after this many steps [default: the problem's, or 100000]")
}))]
#[command(mut_arg("method", |method| method.help("auto, bdf, rosenbrock or radau [default: auto]")))]
pub(super) struct Fit {
    /// The YAML file of a PEtab problem, or a problem as JSON
    problem: PathBuf,

    /// A new or empty folder for the result, the report and the tables
    /// [default: kinetra-fit, with a number if that is taken; none for --evaluate]
    #[arg(short, long, value_name = "FOLDER", conflicts_with = "resume")]
    output: Option<PathBuf>,

    /// Only evaluate: at the nominal values, or at the best ones of a result
    #[arg(long, value_name = "RESULT", num_args = 0..=1, require_equals = true, conflicts_with_all = SEARCH_FLAGS)]
    evaluate: Option<Option<PathBuf>>,

    /// With --evaluate, print the gradient of the log-likelihood too
    #[arg(long, requires = "evaluate", conflicts_with_all = SEARCH_FLAGS)]
    gradient: bool,

    /// Only write the problem as PEtab v2, into a new or empty folder
    #[arg(long, value_name = "FOLDER", conflicts_with_all = SEARCH_FLAGS)]
    #[arg(conflicts_with_all = ["output", "evaluate", "gradient", "IntegratorOptions"])]
    write_petab: Option<PathBuf>,

    /// Run a problem that is stored with another engine on this one
    #[arg(long, value_name = "NAME", value_parser = [NATIVE])]
    engine: Option<String>,

    #[command(flatten)]
    optimization: OptimizationOptions,
    #[command(flatten)]
    integrator: IntegratorOptions,
}

impl Fit {
    pub fn run(&self, interrupt: &dyn Interrupt) -> Result<()> {
        let problem = read_problem(&self.problem).map_err(wrong_usage)?;
        problem.models.iter().flat_map(|it| it.model.warnings()).for_each(console::warn);
        if let Some(folder) = &self.write_petab {
            let written = problem.to_petab(&folder::create(folder)?)?;
            problem.petab_notes().iter().for_each(|note| console::warn(console::one_line(note)));
            return console::print(|out| writeln!(out, "{}", written.display()));
        }
        let earlier = self.optimization.earlier()?;
        let (objective, seed) = self.objective(problem, earlier.as_ref())?;
        let folder = self.output.as_deref();
        match &self.evaluate {
            Some(result) => evaluation::run(&objective, result.as_deref(), self.gradient, folder, interrupt),
            None => self.optimization.run(&objective, seed, earlier.as_ref(), folder, interrupt),
        }
    }

    /// The objective and the seed of the starts. What no flag gives is as in the `earlier` part of the fit.
    fn objective(&self, mut problem: Problem, earlier: Option<&FitResult>) -> Result<(Objective, u64)> {
        if ![NATIVE, ""].contains(&problem.engine.as_str()) && self.engine.is_none() {
            return Err(Error::definition(format!(
                "the problem is stored with the engine `{}`, and this command has only `{NATIVE}`; \
                 fit it in Python, or give `--engine {NATIVE}`",
                console::one_line(&problem.engine)
            )));
        }
        let mut defaults =
            earlier.map_or(&problem.settings, |it| &it.settings).applied_to(Settings::default());
        if let Some(earlier) = earlier {
            (defaults.seed, defaults.maximum_time_step) = (earlier.search.seed, earlier.maximum_time_step);
        }
        let mut settings = self.integrator.settings_over(defaults)?;
        // The order of simultaneous events belongs to the objective, which all seeds share.
        let seed = std::mem::take(&mut settings.seed);
        (problem.engine, problem.settings) = (NATIVE.to_owned(), FitSettings::of(&settings));
        Ok((Objective::new(&problem, &settings)?, seed))
    }
}

fn read_problem(path: &Path) -> Result<Problem> {
    let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    if is_json { Problem::read(path) } else { Problem::from_petab(path) }
}
