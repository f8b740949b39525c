//! `kinetra compare`: one simulation on several engines. The other engines are Python libraries, so this
//! reads and checks the flags and leaves the rest to the Python package.

use std::path::PathBuf;

use clap::Args;

use super::options::{ColumnOptions, IntegratorOptions, SimulationOptions};
use super::writable::{check_writable, unwritable};
use super::{CHECK_FAILED, FAILED_RUN, SUCCESS, load_model};
use crate::{Error, Output, Plan, Result, Settings, Simulation, Unit};

const NATIVE: &str = "native";
const ENGINES: [&str; 4] = [NATIVE, "roadrunner", "copasi", "amici"];
/// Each integrator takes steps of its own, which cannot be compared.
const DEFAULT_INTERVALS: usize = 500;
/// Tighter than in a single run, so that the engines are compared and not their integration errors.
const DEFAULT_ABSOLUTE_TOLERANCE: f64 = 1e-12;

const EXAMPLES: &str = "\
This command needs the Python package. The exit status is 3 if an engine differs from the first, and else 1 if one
could not be compared.

Examples:
  kinetra compare model.xml --end 24h
  kinetra compare pbpk.xml --end 24h --dose oral_dose=100mg --engines native,copasi --plot differences.png";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("times", |times| times.help("Compare these times: 0,30min,1h or FIRST..LAST/STEP")))]
#[command(mut_arg("steps", |steps| steps.help("Compare N + 1 evenly spaced times [default: 500]")))]
#[command(mut_arg("absolute_tolerance", |tolerance| {
    tolerance.help("The absolute tolerance of all states, or of one (repeatable) [default: 1e-12]")
}))]
#[command(mut_arg("method", |method| method.help("Of the native engine: auto, bdf, rosenbrock or radau [default: auto]")))]
#[command(mut_arg("seed", |seed| seed.help("Decides the order of simultaneous events of equal priority [default: 0]")))]
pub(super) struct Compare {
    /// The SBML file
    model: PathBuf,

    /// Each is compared with the first, and a single one with native [default: all that are installed]
    #[arg(long, value_name = "NAMES", value_delimiter = ',',   value_parser = ENGINES)]
    engines: Vec<String>,

    /// The difference that always counts as none [default: 1e-6 of each column's peak]
    #[arg(long, value_name = "X", allow_hyphen_values = true, value_parser = tolerance)]
    tol_abs: Option<f64>,

    /// The further difference that counts as none, relative to the value [default: 1e-4]
    #[arg(long, value_name = "X", allow_hyphen_values = true, value_parser = tolerance)]
    tol_rel: Option<f64>,

    /// Print every column that is not identical, not just the five that differ most
    #[arg(long)]
    all: bool,

    /// Draw the columns that differ most (.png, .svg)
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    simulation: SimulationOptions,
    #[command(flatten)]
    columns: ColumnOptions,
    #[command(flatten)]
    integrator: IntegratorOptions,
}

/// What `kinetra compare` asks for. The simulation fits the model and has output times.
pub struct ComparisonRequest {
    pub model: PathBuf,
    pub simulation: Simulation,
    pub selections: Vec<String>,
    /// Of the columns that are not reported in the unit of the model.
    pub units: Vec<(String, Unit)>,
    /// Two or more, or none for all that are installed.
    pub engines: Vec<String>,
    pub settings: Settings,
    pub tol_abs: Option<f64>,
    pub tol_rel: Option<f64>,
    pub is_full: bool,
    pub plot: Option<PathBuf>,
}

/// What came of a [`ComparisonRequest`].
pub struct ComparisonOutcome {
    pub differs: bool,
    /// Whether every engine that was asked for could be compared.
    pub is_complete: bool,
}

/// Runs the engines and prints the report.
pub type Comparer = dyn Fn(ComparisonRequest) -> Result<ComparisonOutcome>;

impl Compare {
    /// Returns the exit status.
    pub fn run(&self, comparer: Option<&Comparer>) -> Result<u8> {
        let request = self.request()?;
        let comparer = comparer.ok_or_else(|| {
            Error::definition(
                "`kinetra compare` needs the Python package, since the other engines are Python libraries; \
                 run the `kinetra` that `pip install \"kinetra[roadrunner,copasi]\"` installs",
            )
        })?;
        Ok(match comparer(request)? {
            ComparisonOutcome { differs: true, .. } => CHECK_FAILED,
            ComparisonOutcome { is_complete: false, .. } => FAILED_RUN,
            _ => SUCCESS,
        })
    }

    fn request(&self) -> Result<ComparisonRequest> {
        self.check_plot()?;
        let mut defaults = Settings::default();
        defaults.absolute_tolerance = DEFAULT_ABSOLUTE_TOLERANCE.into();
        let (engines, settings) = (self.engines()?, self.integrator.settings_over(defaults)?);
        settings.method.require_deterministic("a comparison of engines")?;

        let mut model = load_model(&self.model)?;
        model.tolerances(&settings.absolute_tolerance)?;
        let mut simulation = self.simulation.simulation(&model)?;
        if simulation.output == Output::IntegratorSteps {
            simulation.output = Output::Intervals(DEFAULT_INTERVALS);
        }
        self.columns.select(&mut model)?;
        let plan = Plan::new(&model, &simulation)?;
        let selections = plan.columns().to_vec();
        if selections.len() < 2 {
            return Err(Error::definition("there is nothing to compare; select a column besides the time"));
        }
        let conversions = self.columns.conversions(&selections, plan.units(), self.simulation.time_unit())?;
        Ok(ComparisonRequest {
            model: self.model.clone(),
            units: conversions.into_iter().map(|it| (selections[it.column].clone(), it.to)).collect(),
            simulation,
            selections,
            engines,
            settings,
            tol_abs: self.tol_abs,
            tol_rel: self.tol_rel,
            is_full: self.all,
            plot: self.plot.clone(),
        })
    }

    fn engines(&self) -> Result<Vec<String>> {
        let names = &self.engines;
        if let Some(twice) = names.iter().enumerate().find(|(at, name)| names[..*at].contains(name)) {
            return Err(Error::definition(format!("--engines names `{}` twice; keep one", twice.1)));
        }
        match names.as_slice() {
            [only] if only == NATIVE => {
                Err(Error::definition("name a second engine, as in `--engines native,roadrunner`"))
            }
            [only] => Ok(vec![NATIVE.to_owned(), only.clone()]),
            _ => Ok(names.clone()),
        }
    }

    fn check_plot(&self) -> Result<()> {
        let Some(path) = &self.plot else { return Ok(()) };

        let extension = path.extension().unwrap_or_default();
        if !["png", "svg"].iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            return Err(unwritable(path, "end the name in .png or .svg"));
        }
        let inputs: Vec<_> = [Some(&self.model), self.simulation.file()].into_iter().flatten().collect();
        check_writable(path, &inputs)
    }
}

fn tolerance(text: &str) -> Result<f64> {
    let number = text.trim().parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
    number.ok_or_else(|| Error::definition("write a number that is not negative, such as `1e-6`"))
}
