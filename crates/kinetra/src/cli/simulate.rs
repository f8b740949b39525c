//! `kinetra simulate`: one run, as a table or a plot.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::options::{ColumnOptions, IntegratorOptions, OutputOptions, SimulationOptions};
use super::report::{Report, Table};
use super::scan::Scan;
use super::{console, export, load_model};
use crate::{Interrupt, Method, Plan, Result};

const EXAMPLES: &str = "\
Examples:
  kinetra simulate model.xml --end 24h
  kinetra simulate pbpk.xml --end 3day --set BW=90kg --dose oral_dose=100mg@0..48h/12h \\
      --select '[plasma_drug],urine_drug' -o course.csv -o course.png
  kinetra simulate model.xml --simulation protocol.json
  kinetra simulate gene.xml --end 24h --method ssa --replicates 200 --steps 100 -o cells.png";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("output", |output| output.help(
    "A table (.csv, .tsv), a plot (.png, .svg), the simulation (.json) or a COMBINE archive (.omex) (repeatable) \
     [default: -, the table on standard output]"
)))]
pub(super) struct Simulate {
    /// The SBML file
    pub model: PathBuf,
    #[command(flatten)]
    pub simulation: SimulationOptions,
    #[command(flatten)]
    pub columns: ColumnOptions,
    #[command(flatten)]
    pub output: OutputOptions,
    #[command(flatten)]
    pub integrator: IntegratorOptions,

    /// Repeat a stochastic run N times
    #[arg(long, value_name = "N", help_heading = "Integrator")]
    pub replicates: Option<NonZeroUsize>,
}

impl Simulate {
    pub fn run(self, interrupt: &dyn Interrupt) -> Result<()> {
        match self.replicates {
            Some(_) => Scan::from(self).run(interrupt),
            None => self.run_once(interrupt).map(drop),
        }
    }

    pub fn run_once(&self, interrupt: &dyn Interrupt) -> Result<Table> {
        let inputs: Vec<_> = [Some(&self.model), self.simulation.file()].into_iter().flatten().collect();
        let (destinations, archives) = self.output.destinations_and_archives(&inputs)?;
        let settings = self.integrator.settings()?;
        let mut model = load_model(&self.model)?;
        let simulation = self.simulation.simulation(&model)?;
        self.columns.select(&mut model)?;
        let plan = Plan::new(&model, &simulation)?;
        let conversions =
            self.columns.conversions(plan.columns(), plan.units(), self.simulation.time_unit())?;

        let settings = self.integrator.seeded(settings);
        let scan = crate::Scan::new(simulation.clone());
        export::write(&archives, &self.model, &scan, &self.columns, &settings, interrupt)?;
        let course = plan.run(&settings, interrupt)?;
        course.warnings().iter().for_each(console::warn);

        let table = Table::new(course, &conversions)?;
        let report = Report {
            title: console::one_line(model.name().unwrap_or(model.id())),
            simulation: &simulation,
            table: &table,
            plotted: self.columns.plotted(&model)?,
            is_stepped: settings.method == Method::Ssa && plan.is_gridded(),
        };
        destinations.iter().try_for_each(|destination| report.write(destination, interrupt))?;
        Ok(table)
    }
}
