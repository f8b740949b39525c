//! What an objective refuses, and what it says of a point that fails.

use kinetra_fit::{Loss, Order, Prior, PriorFamily, Problem, Scale};
use kinetra_sim::ErrorKind;

use super::{DECAY, changed, objective, problem, try_evaluate};

#[track_caller]
fn check_failure(problem: &Problem, parts: &[&str]) {
    let message = try_evaluate(problem).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn a_term_that_is_not_finite_names_its_place() {
    let place = "the observable `seen` in the experiment `trial` at the time 2";
    let mut problem = problem(DECAY, &[("k", 1.0)], "x / (time - 2)", &[1.0, 2.0]);
    check_failure(&problem, &[place, "the simulation is inf"]);
    problem.observables[0].formula = "x + 1.5 - time".to_owned();
    problem.observables[0].scale = Scale::Log10;
    check_failure(&problem, &[place, "has no logarithm"]);
    (problem.observables[0].scale, problem.observables[0].noise) = (Scale::Linear, "seen".to_owned());
    check_failure(&problem, &[place, "the noise is -0.36"]);
}

#[test]
fn a_failed_simulation_names_its_experiment() {
    check_failure(
        &problem("k = 1; x = 1; x' = k * x^2", &[("k", 1.0)], "x", &[2.0]),
        &["the experiment `trial`", "at the time"],
    );
    let endless = problem("k = 1; x = 1; x' = k * sin(time)", &[("k", 1.0)], "x", &[f64::INFINITY]);
    check_failure(&endless, &["the experiment `trial`", "steady state"]);
}

#[test]
fn the_warnings_of_a_run_name_its_experiment() {
    let warnings_at = |time| {
        try_evaluate(&problem(&format!("{DECAY}; require x > 0.5"), &[("k", 1.0)], "x", &[time]))
            .unwrap()
            .warnings
    };
    assert_eq!(warnings_at(0.1), [""; 0]);
    assert!(matches!(&warnings_at(1.0)[..], [only] if only.starts_with("the experiment `trial`: ")));
}

#[test]
fn unknown_names_are_refused_with_a_suggestion() {
    check_failure(&problem(DECAY, &[("gain", 1.0)], "gainn * x", &[1.0]), &["`seen`", "`gainn`", "`gain`"]);
    check_failure(&problem(DECAY, &[("k", 1.0)], "f(x)", &[1.0]), &["`seen`", "`f`"]);
    let mut problem = problem(DECAY, &[("gain", 1.0)], "x", &[1.0]);
    problem.experiments[0].initial_values = vec![("x".to_owned(), "2 * k".to_owned())];
    check_failure(&problem, &["`trial`", "`x`", "`k` is none of the problem's parameters"]);
}

#[test]
fn a_measurement_before_the_start_is_refused() {
    check_failure(&problem(DECAY, &[("k", 1.0)], "x", &[-1.0, 1.0]), &["`trial`", "-1"]);
}

#[test]
fn a_prior_that_is_truncated_to_nothing_is_refused() {
    let mut problem = problem(DECAY, &[("k", 1.0)], "x", &[1.0]);
    let (family, parameters) = (PriorFamily::Uniform, [200.0, 300.0]);
    problem.parameters[0].prior = Some(changed(Prior::new(family, parameters), |it| it.is_truncated = true));
    check_failure(&problem, &["`k`", "no probability"]);
}

#[test]
fn a_loss_cannot_estimate_the_noise() {
    let mut problem = problem(DECAY, &[("k", 1.0), ("sigma", 1.0)], "x", &[1.0]);
    (problem.loss, problem.observables[0].noise) = (Loss::LeastSquares, "sigma".to_owned());
    check_failure(&problem, &["`sigma` only sets the size of the noise"]);
}

#[test]
fn values_are_checked_and_a_run_can_be_interrupted() {
    let objective = objective(&problem(DECAY, &[("k", 1.0)], "x", &[1.0]));
    let failure =
        |values: &[f64], stops: bool| objective.evaluate(values, Order::Gradient, &|| stops).unwrap_err();
    assert!(failure(&[], false).to_string().contains("0 values were given for 1"));
    assert!(failure(&[f64::NAN], false).to_string().contains("`k` is NaN"));
    assert_eq!(failure(&[1.0], true).kind(), ErrorKind::Interrupted);
}
