//! `kinetra balance`: whether a run, or a table from any simulator, conserves what it should.

mod definition;
mod residuals;

use std::path::PathBuf;

use clap::Args;

use super::options::{IntegratorOptions, OutputOptions, SimulationOptions};
use super::report::Content;
use super::{CHECK_FAILED, SUCCESS, console, load_model, wrong_usage};
use crate::balance::{Audit, BalanceResult, TableAudit, check_balances, check_table};
use crate::{CourseTable, Error, Interrupt, Result};
use definition::BalanceOptions;

const EXAMPLES: &str = "\
The exit status is 3 if a balance does not hold.

Examples:
  kinetra balance model.xml --end 24h
  kinetra balance pbpk.xml --end 24h --dose oral_dose=100mg --term '*_drug,*_dose' --inflow infusion_rate \\
      -o residuals.csv -o residuals.png
  kinetra balance model.xml --table course.csv";

const OUTPUT: &str = "The residuals as a table (.csv, .tsv) or a plot (.png, .svg), or the simulation (.json); \
                      with - they take the place of the verdicts (repeatable)";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("end", |end| end.required_unless_present("course")))]
#[command(mut_arg("output", |output| output.help(OUTPUT)))]
#[command(mut_arg("log_y", |log_y| log_y.help("Plot the size of the residuals on a logarithmic axis")))]
#[command(mut_arg("method", |method| method.help("auto, bdf, rosenbrock or radau [default: auto]")))]
#[command(mut_arg("seed", |seed| seed.help("Decides the order of simultaneous events of equal priority [default: 0]")))]
#[command(mut_arg("reduced", |reduced| reduced.help("Has no effect, since a balance is checked on the full model")))]
pub(super) struct CheckBalances {
    /// The SBML file
    #[arg(required_unless_present = "course")]
    model: Option<PathBuf>,

    /// The largest residual, as a share of the scale, that counts as conserved [default: 1e-6]
    #[arg(long, value_name = "X", allow_hyphen_values = true)]
    threshold: Option<f64>,

    /// Repeat the run with tighter tolerances, and then with shorter steps
    #[arg(long)]
    refine: bool,

    /// Print every balance, term, leak and jump
    #[arg(long)]
    all: bool,

    /// Check the rows of this table from any simulator, in place of a run
    #[arg(id = "course", long = "table", value_name = "FILE", group = "table")]
    #[arg(conflicts_with_all = ["refine", "IntegratorOptions", "simulation", "covariate", "ignore"])]
    #[arg(conflicts_with_all = ["end", "start", "time_unit", "set", "change", "steady_state", "times", "steps"])]
    #[arg(conflicts_with_all = ["dose", "body_weight", "molar_mass", "periodic_steady_state"])]
    table: Option<PathBuf>,

    /// The column of the table that holds the integral of a flow; alone, the flow is one (repeatable)
    #[arg(long, value_name = "FLOW[=COLUMN]", requires = "course")]
    cumulative: Vec<String>,

    #[command(flatten)]
    balances: BalanceOptions,
    #[command(flatten)]
    simulation: SimulationOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    integrator: IntegratorOptions,
}

impl CheckBalances {
    /// Returns the exit status.
    pub fn run(&self, interrupt: &dyn Interrupt) -> Result<u8> {
        let inputs = [self.model.as_ref(), self.table.as_ref(), self.simulation.file()];
        let inputs: Vec<_> = inputs.into_iter().flatten().collect();
        let destinations =
            if self.output.is_given() { self.output.destinations(&inputs)? } else { Vec::new() };
        if self.table.is_some() && destinations.iter().any(|it| matches!(it.content, Content::Simulation)) {
            return Err(Error::definition(
                "a table has no simulation to write; choose .csv, .tsv, .png or .svg",
            ));
        }
        let balances = self.balances.balances()?;
        let audit = Audit::default().with_refinement(self.refine);
        let audit = audit.with_threshold(self.threshold.unwrap_or(audit.threshold));
        let model = self.model.as_deref().map(load_model).transpose()?;
        let name = model.as_ref().map(|model| model.name().unwrap_or(model.id()).to_owned());
        let title = console::one_line(&name.unwrap_or_else(|| inputs[0].display().to_string()));

        let (report, simulation) = if let Some(path) = &self.table {
            let table =
                CourseTable::read(path, self.simulation.population_format().decimal).map_err(wrong_usage)?;
            let mut options = TableAudit::default();
            (options.model, options.threshold) = (model, audit.threshold);
            let pairs = self.cumulative.iter().map(|text| text.rsplit_once('=').unwrap_or((text, text)));
            options.cumulative = pairs.map(|(flow, column)| (flow.to_owned(), column.to_owned())).collect();
            (check_table(&table, balances.as_deref(), &options, interrupt)?, None)
        } else {
            let model = model.expect("clap requires a model without a table");
            let (settings, simulation) = (self.integrator.settings()?, self.simulation.simulation(&model)?);
            let report =
                check_balances(&model, &simulation, balances.as_deref(), &settings, &audit, interrupt)?;
            (report, Some(simulation))
        };
        if report.balances.is_empty() {
            return Err(Error::definition("the model has no conserved moiety; state a balance with --term"));
        }
        report.warnings.iter().for_each(console::warn);

        for destination in &destinations {
            destination.write(interrupt, |out| match &destination.content {
                Content::Table(style) => residuals::write(&report, out, style, interrupt),
                Content::Plot(image, scale) => {
                    out.write_all(&residuals::draw(&report, &title, *image, *scale)?)
                }
                Content::Simulation => simulation.iter().try_for_each(|it| writeln!(out, "{}", it.to_json())),
            })?;
        }
        if destinations.iter().all(|destination| destination.file.is_some()) {
            console::print(|out| if self.all { write!(out, "{report:#}") } else { write!(out, "{report}") })?;
        }
        Ok(if report.balances.iter().all(BalanceResult::holds) { SUCCESS } else { CHECK_FAILED })
    }
}
