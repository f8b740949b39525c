//! `kinetra scan`: many runs, as one table or plot.

mod design;
mod groups;
mod plot;
mod results;
mod table;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use kinetra_analysis::scan::{Execution, OnError, ScanPlan, ScanTable};

use self::design::Design;
use self::results::{Columns, Results};
use super::options::{
    ColumnOptions, IntegratorOptions, ObservableOptions, OutputOptions, PopulationOptions, SimulationOptions,
    Variation,
};
use super::report::Content;
use super::simulate::Simulate;
use super::{console, export, load_model};
use crate::{Error, Interrupt, Result, Settings};

const EXAMPLES: &str = "\
Examples:
  kinetra scan pbpk.xml --end 24h --vary oral_dose=25,50,100mg --select '[plasma_drug]' -o doses.png
  kinetra scan pbpk.xml --end 24h --dose oral_dose=100mg --vary ka=0.1..10/h:20:log \\
      --observe 'peak=max([plasma_drug])' -o peak.csv -o peak.png
  kinetra scan pbpk.xml --end 24h --dose oral_dose=100mg --population patients.csv \\
      --pk '[plasma_drug]' --pk-dose oral_dose -o pk.csv";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("output", |output| output.help(
    "A table (.csv, .tsv), a plot (.png, .svg) or a COMBINE archive (.omex) (repeatable) \
     [default: -, the table on standard output]"
)))]
pub(super) struct Scan {
    /// The SBML file
    model: PathBuf,

    /// A dimension: BW=50,70kg, BW=50..90kg/10, k=1..100:5:log, or coupled as a=1,2,b=3,4 (repeatable)
    #[arg(long, value_name = "ID=VALUES[@TIME]", help_heading = "Scan")]
    #[arg(required_unless_present_any = ["population", "nonmem", "replicates"])]
    vary: Vec<Variation>,

    /// Repeat the stochastic run at each point N times
    #[arg(long, value_name = "N", help_heading = "Scan")]
    replicates: Option<NonZeroUsize>,

    /// What a failed point does: raise stops the scan, flag leaves NaN and a message
    #[arg(long, value_name = "ACTION", default_value = "raise", help_heading = "Scan")]
    on_error: Reaction,

    /// The most threads [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Scan")]
    workers: Option<NonZeroUsize>,

    #[command(flatten)]
    population: PopulationOptions,
    #[command(flatten)]
    simulation: SimulationOptions,
    #[command(flatten)]
    observables: ObservableOptions,
    #[command(flatten)]
    columns: ColumnOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    integrator: IntegratorOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Reaction {
    Raise,
    Flag,
}

impl From<Simulate> for Scan {
    fn from(Simulate { model, simulation, columns, output, integrator, replicates }: Simulate) -> Self {
        let (vary, workers, population, observables) = Default::default();
        let on_error = Reaction::Raise;
        Self {
            model,
            vary,
            replicates,
            on_error,
            workers,
            population,
            simulation,
            observables,
            columns,
            output,
            integrator,
        }
    }
}

impl Scan {
    pub fn run(&self, interrupt: &dyn Interrupt) -> Result<()> {
        let inputs = [Some(&self.model), self.simulation.file(), self.population.population.as_ref()];
        let (destinations, archives) =
            self.output.destinations_and_archives(&inputs.into_iter().flatten().collect::<Vec<_>>())?;
        if destinations.iter().any(|destination| matches!(destination.content, Content::Simulation)) {
            return Err(Error::definition(
                "a scan has no JSON form, nor have replicates; write a .csv, .tsv, .png or .svg",
            ));
        }
        let settings = self.integrator.settings()?;
        let model = load_model(&self.model)?;
        let design =
            Design::new(&model, &self.simulation, &self.population, &self.vary)?.repeated(self.replicates);
        let observables = self.observables.observables();
        let preferred = if observables.is_empty() { self.columns.plotted_by_default(&model)? } else { None };
        let mut scan = design.scan.clone().with_observables(observables);
        if let Some(names) = self.columns.selected() {
            scan = scan.keeping(names);
        }
        let plan = ScanPlan::new(&model, &scan)?;
        let columns = Columns::new(&design, &plan, &self.columns)?;
        plan.warnings().iter().chain(&plan.idle_replicates(&settings)).for_each(console::warn);

        let settings = self.integrator.seeded(settings);
        export::write(&archives, &self.model, &scan, &self.columns, &settings, interrupt)?;
        if destinations.is_empty() {
            return Ok(());
        }
        let table = self.execute(&plan, &settings, interrupt)?;
        warn_of_points(&plan, &table);

        let results = Results::new(&design, &plan, columns, table, settings.method)?;
        let title = console::one_line(model.name().unwrap_or(model.id()));
        destinations.iter().try_for_each(|destination| {
            destination.write(interrupt, |out: &mut dyn Write| match &destination.content {
                Content::Table(style) => {
                    table::write(&results, out, style, self.on_error == Reaction::Flag, interrupt)
                }
                Content::Plot(image, scale) => {
                    out.write_all(&plot::draw(&results, &title, preferred.as_deref(), *image, *scale)?)
                }
                Content::Simulation => Err(io::Error::other("a scan has no JSON form")),
            })
        })
    }

    fn execute(&self, plan: &ScanPlan, settings: &Settings, interrupt: &dyn Interrupt) -> Result<ScanTable> {
        let bar = console::progress_bar(plan.size(), "points");
        let progress = |finished: usize| bar.set_position(finished as u64);
        let mut execution = Execution::default();
        execution.threads = self.workers;
        execution.on_error = if self.on_error == Reaction::Flag { OnError::Flag } else { OnError::Raise };
        execution.progress = Some(&progress);
        plan.run(settings, &execution, interrupt)
    }
}

fn warn_of_points(plan: &ScanPlan, table: &ScanTable) {
    for warning in &table.warnings {
        let others =
            if warning.count > 1 { format!(" and {} more", warning.count - 1) } else { String::new() };
        let point = console::one_line(&plan.describe(warning.point));
        console::warn(format_args!("at the point {point}{others}: {}", warning.message));
    }
    if let Some((_, first)) = table.failures.first() {
        console::warn(format_args!(
            "{} of {} points failed and are NaN; {first}",
            table.failures.len(),
            table.points
        ));
    }
}
