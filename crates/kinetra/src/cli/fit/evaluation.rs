//! `kinetra fit --evaluate`: the objective at given values.

use std::path::Path;

use super::{files, summary};
use crate::cli::{console, folder, wrong_usage};
use crate::fit::{Case, FitResult, Objective, Order, Subject};
use crate::{Error, Interrupt, Result};

/// At the best values of the `result`, or else at the nominal ones.
pub(super) fn run(
    objective: &Objective,
    result: Option<&Path>,
    with_gradient: bool,
    folder: Option<&Path>,
    interrupt: &dyn Interrupt,
) -> Result<()> {
    let values = result.map_or(Ok(objective.nominal_values()), |path| stored_values(objective, path))?;
    let folder = folder.map(folder::create).transpose()?;

    let mut case = Case::new(objective, Subject::Evaluation(&values), interrupt)?;
    if with_gradient {
        case.evaluation.llh_gradient = objective.evaluate(&values, Order::Gradient, interrupt)?.llh_gradient;
        objective.gradient_note().into_iter().for_each(console::warn);
    }
    if let Some(folder) = &folder {
        files::write_all(&case, folder, interrupt)?;
    }
    summary::print(&case, folder.as_deref())
}

/// By their ids, so that a result can be tried on other data.
fn stored_values(objective: &Objective, path: &Path) -> Result<Vec<f64>> {
    let (result, problem) = (FitResult::read(path).map_err(wrong_usage)?, objective.problem());
    let best = result.require_best().map_err(wrong_usage)?;
    let ids: Vec<&String> =
        objective.estimated().iter().map(|&index| &problem.parameters[index].id).collect();
    let value = |&id: &&String| {
        let found = result.parameters.iter().position(|stored| stored == id).map(|index| best.values[index]);
        found.ok_or_else(|| {
            Error::definition(format!(
                "{} has no value of `{id}`; is it a fit of another problem?",
                path.display()
            ))
        })
    };
    let values = ids.iter().map(value).collect::<Result<_>>()?;
    for unused in result.parameters.iter().filter(|id| !ids.contains(id)) {
        let unused = console::one_line(unused);
        console::warn(format_args!(
            "the problem does not estimate `{unused}`, so its stored value is not used"
        ));
    }
    Ok(values)
}
