//! The PEtab Test Suite and the PEtab benchmark collection, with the default settings.

mod benchmarks;
#[path = "../../../../sim/tests/sim/conformance/folders.rs"]
mod folders;
mod optimum;
mod round_trips;
mod test_suite;

use std::path::Path;

use kinetra_fit::{Evaluation, Objective, Order, Problem};
use kinetra_sim::Settings;

use folders::{Outcome, check_all, data, files_in};

fn load(path: &Path) -> Outcome<Objective> {
    let objective =
        Problem::from_petab(path).and_then(|problem| Objective::new(&problem, &Settings::default()));
    objective.map_err(|error| error.to_string())
}

fn evaluate(objective: &Objective, values: &[f64], order: Order) -> Outcome<Evaluation> {
    objective.evaluate(values, order, &|| false).map_err(|error| error.to_string())
}

/// One column of a TSV file.
fn read_column(path: &Path, name: &str) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_path(path).unwrap();
    let column = reader.headers().unwrap().iter().position(|header| header == name).unwrap();
    reader.records().map(|record| record.unwrap()[column].to_owned()).collect()
}

fn expect_close(name: &str, actual: f64, expected: f64, tolerance: f64) -> Outcome {
    let is_close = (actual - expected).abs() <= tolerance;
    if is_close { Ok(()) } else { Err(format!("{name} is {actual}, expected {expected}")) }
}

/// The slope of the likelihood along a direction that moves each parameter by a share of itself, against the
/// best of several differences. The point is off the optimum, where the slope would vanish in their noise.
fn check_gradient(objective: &Objective, share: f64) -> Outcome {
    let wave = |index: usize, frequency: f64| (frequency * (index + 1) as f64).sin();
    // Not any point will do: the solution of Crauste has a pole at about half of those that are this far off.
    let nominal = objective.nominal_values().into_iter().enumerate();
    let point: Vec<f64> = nominal.map(|(index, value)| value * (0.98 - 0.01 * wave(index, 5.0))).collect();
    let direction: Vec<f64> =
        point.iter().enumerate().map(|(index, value)| value * wave(index, 2.0)).collect();
    let gradient = evaluate(objective, &point, Order::Gradient)?.llh_gradient;
    let slope: f64 = gradient.iter().zip(&direction).map(|(a, b)| a * b).sum();

    let llh_at = |step: f64| -> Outcome<f64> {
        let moved: Vec<f64> = point.iter().zip(&direction).map(|(value, way)| value + step * way).collect();
        Ok(evaluate(objective, &moved, Order::Value)?.llh)
    };
    let mut differences = Vec::new();
    for step in [1e-4, 1e-5, 1e-3, 1e-6] {
        let difference = (llh_at(step)? - llh_at(-step)?) / (2.0 * step);
        if (slope - difference).abs() <= share * difference.abs() {
            return Ok(());
        }
        differences.push(difference);
    }
    Err(format!("the slope is {slope}, and the differences are {differences:?}"))
}
