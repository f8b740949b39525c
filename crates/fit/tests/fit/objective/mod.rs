//! The objective against closed forms, and its derivatives against differences.

mod curves;
mod experiments;
mod failures;
mod noise;
mod priors;

use kinetra_fit::{
    Evaluation, Experiment, FitObservable, FitParameter, Measurement, Objective, Order, Problem, ProblemModel,
};
use kinetra_sim::{Result, Settings, Simulation};

use crate::shorthand::{assert_close, model, sbml};

const DECAY: &str = "k = 1; x = 1; x' = -k * x";

fn parameter(id: &str, nominal: f64) -> FitParameter {
    FitParameter::new(id, nominal, 0.0..=100.0)
}

fn measurement(time: f64, value: f64) -> Measurement {
    Measurement::new(0, 0, time, value)
}

/// One experiment, `trial`, and one observable, `seen`, with a noise of 1. Each measurement is 1.
pub fn problem(text: &str, parameters: &[(&str, f64)], formula: &str, times: &[f64]) -> Problem {
    let mut problem = Problem::default();
    problem.id = "test".to_owned();
    problem.models = vec![ProblemModel::new(model(text), sbml(text))];
    problem.models[0].id = "model".to_owned();
    problem.parameters = parameters.iter().map(|&(id, nominal)| parameter(id, nominal)).collect();
    problem.experiments = vec![Experiment::new("trial", 0, Simulation::new(1.0))];
    problem.observables = vec![FitObservable::new("seen", formula, "1")];
    problem.measurements = times.iter().map(|&time| measurement(time, 1.0)).collect();
    problem
}

/// `value` after `change`.
pub fn changed<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}

pub fn objective(problem: &Problem) -> Objective {
    Objective::new(problem, &Settings::default()).unwrap()
}

fn try_evaluate(problem: &Problem) -> Result<Evaluation> {
    let objective = Objective::new(problem, &Settings::default())?;
    objective.evaluate(&objective.nominal_values(), Order::Curvature, &|| false)
}

/// The evaluation at the nominal values, whose gradients are checked against differences of the values.
#[track_caller]
fn evaluate(problem: &Problem) -> Evaluation {
    let evaluation = try_evaluate(problem).unwrap();
    let mut precise = problem.clone();
    precise.settings.relative_tolerance = 1e-12;
    let objective = objective(&precise);
    for (index, nominal) in objective.nominal_values().into_iter().enumerate() {
        let step = 1e-5 * if nominal == 0.0 { 1.0 } else { nominal };
        let [up, down] = [step, -step].map(|step| {
            let mut values = objective.nominal_values();
            values[index] += step;
            objective.evaluate(&values, Order::Value, &|| false).unwrap()
        });
        let pairs = [
            (evaluation.llh_gradient[index], up.llh - down.llh),
            (evaluation.cost_gradient[index], up.cost - down.cost),
        ];
        for (slope, difference) in pairs.map(|(slope, rise)| (slope, rise / (2.0 * step))) {
            let is_close = (slope - difference).abs() <= 1e-6 + 1e-4 * difference.abs();
            assert!(is_close, "parameter {index}: the slope is {slope}, the difference {difference}");
        }
    }
    evaluation
}

#[track_caller]
fn check_simulations(problem: &Problem, expected: &[f64]) {
    assert_close(&evaluate(problem).simulations, expected);
}
