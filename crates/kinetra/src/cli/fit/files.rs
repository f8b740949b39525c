//! The report and the tables in the folder of a fit.

use std::io::{self, Write};
use std::path::Path;

use kinetra_sim::write_atomically;

use crate::cli::console;
use crate::cli::report::TableStyle;
use crate::fit::{Case, Report};
use crate::{Interrupt, Quantity, Result, Unit};

pub(super) const RESULT: &str = "result.json";
pub(super) const REPORT: &str = "report.html";
const PARAMETERS: &str = "parameters.csv";
const SIMULATIONS: &str = "simulations.csv";

const CSV: TableStyle = TableStyle { separator: ',', units: false };

/// Also prints the warnings of the report.
pub(super) fn write_all(case: &Case, folder: &Path, interrupt: &dyn Interrupt) -> Result<()> {
    write_atomically(&folder.join(PARAMETERS), |out| write_parameters(case, out))?;
    write_atomically(&folder.join(SIMULATIONS), |out| write_simulations(case, out))?;
    let report = Report::of(case, interrupt)?;
    report.warnings().iter().for_each(|warning| console::warn(console::one_line(warning)));
    report.write(folder.join(REPORT))
}

fn write_parameters(case: &Case, out: &mut dyn Write) -> io::Result<()> {
    let header = "parameter,name,value,unit,lower,upper,scale,standard_error,profile_lower,profile_upper,gradient,note";
    writeln!(out, "{header}")?;
    case.estimates.iter().enumerate().try_for_each(|(index, estimate)| {
        let (parameter, interval) = (estimate.parameter, estimate.interval());
        let cells = [
            CSV.text(&parameter.id),
            CSV.text(parameter.name.as_deref().unwrap_or_default()),
            number(estimate.value),
            unit(parameter.unit.as_ref()),
            number(parameter.lower),
            number(parameter.upper),
            parameter.scale.to_string(),
            number(estimate.standard_error),
            number(interval.map(|ends| ends[0])),
            number(interval.map(|ends| ends[1])),
            number(case.evaluation.llh_gradient.get(index).copied()),
            estimate.remark(),
        ];
        CSV.write_row(out, cells.iter())
    })
}

fn write_simulations(case: &Case, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "observable,experiment,time,time_unit,measurement,simulation,unit,sigma,residual")?;
    let evaluation = &case.evaluation;
    case.problem.measurements.iter().enumerate().try_for_each(|(index, measurement)| {
        let cells = [
            CSV.text(&case.observable(index).id),
            CSV.text(case.experiment_id(index)),
            number(measurement.time),
            unit(case.time_unit(index)),
            number(measurement.value),
            number(evaluation.simulations[index]),
            unit(case.observable(index).unit.as_ref()),
            number(evaluation.sigmas[index]),
            number(evaluation.residuals[index]),
        ];
        CSV.write_row(out, cells.iter())
    })
}

/// An empty cell for none.
fn number(value: impl Into<Option<f64>>) -> String {
    value.into().map(|value| Quantity::from(value).to_string()).unwrap_or_default()
}

fn unit(unit: Option<&Unit>) -> String {
    unit.map(|unit| CSV.text(&unit.to_string())).unwrap_or_default()
}
