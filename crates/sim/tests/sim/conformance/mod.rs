//! Public reference data, run with every method, as the full model and as the reduced one.

mod biomodels;
mod cases;
mod derivatives;
mod folders;
mod layout;
mod propensities;
mod test_suite;

use std::path::Path;

use kinetra_sim::{Error, Model, Plan, Settings, Simulation, TimeCourse};

use crate::shorthand::METHODS;
use folders::{Outcome, check_all, data, files_in};

/// The names and the columns of a CSV file of numbers.
fn read_columns(path: &Path) -> Vec<(String, Vec<f64>)> {
    let text = std::fs::read_to_string(path).unwrap();
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let mut columns: Vec<_> =
        lines.next().unwrap().split(',').map(|name| (name.trim().to_owned(), Vec::new())).collect();
    for line in lines {
        for (column, cell) in columns.iter_mut().zip(line.split(',')) {
            column.1.push(cell.trim().parse().unwrap());
        }
    }
    columns
}

fn plan(path: &Path, selections: &[&str], simulation: &Simulation) -> Outcome<(Model, Plan)> {
    let describe = |error: Error| error.to_string();
    let mut model = Model::load(path).map_err(describe)?;
    model.set_selections(selections).map_err(describe)?;
    let plan = Plan::new(&model, simulation).map_err(describe)?;
    Ok((model, plan))
}

/// One result for each method that takes the model. A model with moieties gets them again as the reduced model.
fn simulate(
    path: &Path,
    selections: &[&str],
    simulation: &Simulation,
    mut settings: Settings,
) -> Outcome<Vec<(String, TimeCourse)>> {
    let (model, plan) = plan(path, selections, simulation)?;
    let mut results = Vec::new();
    let models = if model.moieties().is_empty() { &[false][..] } else { &[false, true] };
    for (is_reduced, method) in models.iter().flat_map(|&it| METHODS.map(|method| (it, method))) {
        (settings.reduced, settings.method) = (is_reduced.into(), method);
        let method = format!("{method}{}", if is_reduced { ", reduced" } else { "" });
        match plan.run(&settings, &|| false) {
            Ok(course) => results.push((method, course)),
            Err(error) if error.to_string().contains("does not take a model with") => {}
            Err(error) => return Err(format!("{method}: {error}")),
        }
    }
    Ok(results)
}

fn expect_close(
    results: &[(String, TimeCourse)],
    name: &str,
    expected: &[f64],
    relative: f64,
    absolute: f64,
) -> Outcome {
    for (method, course) in results {
        let actual = course.column(name).unwrap();
        if actual.len() != expected.len() {
            return Err(format!("{method}: {} rows, expected {}", actual.len(), expected.len()));
        }
        for (row, (&actual, &expected)) in actual.iter().zip(expected).enumerate() {
            let is_close =
                expected.is_finite() && (actual - expected).abs() <= absolute + relative * expected.abs();
            if !(is_close || actual == expected || (actual.is_nan() && expected.is_nan())) {
                return Err(format!(
                    "{method}: {name} at {} (row {row}) is {actual}, expected {expected}",
                    course.time()[row]
                ));
            }
        }
    }
    Ok(())
}
