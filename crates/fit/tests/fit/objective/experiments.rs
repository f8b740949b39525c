//! How experiments run, and which state each measurement sees.

use std::sync::atomic::{AtomicUsize, Ordering};

use kinetra_fit::{AtChange, Order, Problem, ProblemModel};
use kinetra_sim::{Change, Dose, PeriodicSteadyState, Simulation, SteadyState, Value};

use super::{DECAY, changed, check_simulations, evaluate, measurement, objective, problem, try_evaluate};
use crate::shorthand::{assert_close, sbml};

const INFLOW: &str = "k = 1; inflow = 2; x = 0; x' = inflow - k * x";

fn with(simulation: Simulation, mut problem: Problem) -> Problem {
    problem.experiments[0].simulation = simulation;
    problem
}

fn decayed(exponent: f64) -> f64 {
    (-exponent).exp()
}

#[test]
fn measurements_keep_their_order_and_set_the_end() {
    let problem = problem(DECAY, &[("k", 0.5), ("x", 2.0)], "x", &[6.0, 0.0, 0.1 + 0.2, 0.3, 6.0]);
    check_simulations(&problem, &[3.0, 0.0, 0.15, 0.15, 3.0].map(|it| 2.0 * decayed(it)));
}

#[test]
fn data_at_a_change_sees_the_side_that_is_asked_for() {
    let bolus = Simulation::new(1.0).with_dose(Dose::new("x", 1.0).repeated(0.1, 50));
    let problem =
        with(bolus, problem("k = 0; x = 1; x' = -k * x", &[("k", 0.0)], "x", &[0.0, 0.3, 0.4 + 1e-12]));
    check_simulations(&problem, &[1.0, 4.0, 5.0]);
    check_simulations(&changed(problem, |it| it.at_change = AtChange::After), &[2.0, 5.0, 6.0]);
}

#[test]
fn data_at_an_event_does_too() {
    let problem = problem(&format!("{DECAY}; at time >= 1: x = 5"), &[("k", 1.0)], "x", &[1.0, 2.0]);
    check_simulations(&problem, &[decayed(1.0), 5.0 * decayed(1.0)]);
    check_simulations(&changed(problem, |it| it.at_change = AtChange::After), &[5.0, 5.0 * decayed(1.0)]);
}

#[test]
fn an_experiment_may_have_no_length() {
    let settled = Simulation::new(1.0).with_presimulation(SteadyState::default());
    let problem = problem(INFLOW, &[("k", 0.5)], "x", &[0.0]);
    check_simulations(&problem, &[0.0]);
    check_simulations(&with(settled, problem), &[4.0]);
}

#[test]
fn data_at_an_infinite_time_sees_the_steady_state_after_the_last_change() {
    let simulation = Simulation::new(1.0).with_change(Change::at(50.0).set("inflow", 3.0));
    let both = with(simulation, problem(INFLOW, &[("k", 0.5)], "x", &[f64::INFINITY, 2.0]));
    check_simulations(&both, &[6.0, 4.0 * (1.0 - decayed(1.0))]);
    check_simulations(&problem(INFLOW, &[("k", 0.5)], "x", &[f64::INFINITY]), &[4.0]);
}

#[test]
fn the_final_steady_state_waits_for_an_infusion_to_end() {
    let infusion = Simulation::new(1.0).with_dose(Dose::new("x", 1000.0).over(1000.0));
    check_simulations(&with(infusion, problem(INFLOW, &[("k", 0.5)], "x", &[f64::INFINITY])), &[4.0]);
}

#[test]
fn a_trough_at_the_start_precedes_its_dose() {
    let regimen = Simulation::new(1.0)
        .with_dose(Dose::new("x", 1.0).repeated(1.0, 2))
        .with_presimulation(PeriodicSteadyState::default());
    let result = try_evaluate(&with(regimen, problem(DECAY, &[("k", 2.0)], "x", &[0.0, 1.0]))).unwrap();
    let trough = 1.0 / 2.0_f64.exp_m1();
    assert!(result.simulations.iter().all(|it| (it - trough).abs() < 1e-5), "{:?}", result.simulations);
}

#[test]
fn initial_values_and_changes_read_the_parameters() {
    let change = Change::at(1.0).set("x", Value::formula("x + 2 * extra")).set("k", Value::formula("late"));
    let parameters = [("k", 0.5), ("extra", 1.5), ("late", 2.0)];
    let mut problem =
        with(Simulation::new(1.0).with_change(change), problem(DECAY, &parameters, "x + k", &[0.5, 2.0]));
    problem.experiments[0].initial_values = vec![("x".to_owned(), "extra * k".to_owned())];
    let after = (0.75 * decayed(0.5) + 3.0) * decayed(2.0);
    check_simulations(&problem, &[0.75 * decayed(0.25) + 0.5, after + 2.0]);
}

#[test]
fn what_an_experiment_sets_wins_over_the_parameter() {
    let mut problem = problem(DECAY, &[("k", 0.5)], "x + k", &[1.0]);
    let simulation = Simulation::new(1.0).with_preinit_change("k", 2.0);
    problem.experiments.push(changed(problem.experiments[0].clone(), |it| {
        (it.id, it.simulation) = ("other".to_owned(), simulation)
    }));
    problem.measurements.push(changed(measurement(1.0, 1.0), |it| it.experiment = 1));
    check_simulations(&problem, &[decayed(0.5) + 0.5, decayed(2.0) + 2.0]);
}

#[test]
fn a_parameter_reaches_the_data_on_every_way() {
    let text = "compartment V = 2; species S in V = 1; a = 1; b = 1; c = 1; d = 1; e = 1; y = ?; \
                init S = a; y := b * S; at time > c: S = d * S; S -> @ e * S * V";
    let parameters = ["a", "b", "c", "d", "e", "V"].map(|id| (id, 0.5));
    let result = evaluate(&problem(text, &parameters, "y + S + rateOf([S])", &[1.0]));
    assert_eq!(result.gradient_note, None);
    assert_close(&result.simulations, &[0.5 * 0.25 * decayed(0.5)]);
}

#[test]
fn times_include_the_shift_and_the_start() {
    let simulation = Simulation::new(1.0).with_start(-1.0).with_time_shift(10.0);
    check_simulations(
        &with(simulation, problem(DECAY, &[("k", 1.0)], "x + time", &[9.0, 12.0])),
        &[10.0, 12.0 + decayed(3.0)],
    );
}

#[test]
fn a_parameter_is_converted_to_the_unit_of_the_model() {
    let sbml = sbml("life = 1; x = 1; x' = -x / life").replace("id='life'", "id='life' units='second'");
    let mut problem = problem(DECAY, &[("life", 2.0)], "x + life", &[60.0]);
    problem.models[0] = ProblemModel::from_sbml(sbml).unwrap();
    problem.parameters[0].unit = Some("min".parse().unwrap());
    check_simulations(&problem, &[decayed(0.5) + 120.0]);
}

#[test]
fn delays_take_differences_and_say_so() {
    let text = "k = 1; lag = 1; x = 1; x' = -k * delay(x, lag)";
    let problem = problem(text, &[("k", 0.5), ("lag", 1.0), ("gain", 2.0)], "gain * x", &[1.5]);
    let note = "the gradient is found by differences, since the model has delays";
    assert_eq!(objective(&problem).gradient_note(), Some(note));
    assert_eq!(evaluate(&problem).gradient_note.as_deref(), Some(note));
    check_simulations(&problem, &[2.0 * (1.0 - 0.75 + 0.25 * 0.125)]);
}

#[test]
fn a_difference_stays_within_the_bounds() {
    let text = "k = 1; x = 1; x' = -(k + sqrt(k)^6) * delay(x, 1)";
    let result = try_evaluate(&problem(text, &[("k", 0.0)], "x + 1", &[0.5])).unwrap();
    assert!((result.llh_gradient[0] - 0.5).abs() < 1e-5, "{:?}", result.llh_gradient);
}

#[test]
fn experiments_that_simulate_the_same_run_once() {
    let polls_of = |problem: &Problem| {
        let polls = AtomicUsize::new(0);
        let count = || polls.fetch_add(1, Ordering::Relaxed) == usize::MAX;
        objective(problem).evaluate(&[0.5], Order::Value, &count).unwrap();
        polls.into_inner()
    };
    let mut problem = problem(DECAY, &[("k", 0.5)], "x", &[1.0, 2.0]);
    let alone = polls_of(&problem);
    problem.experiments.push(changed(problem.experiments[0].clone(), |it| it.id = "replicate".to_owned()));
    problem.measurements[0].experiment = 1;
    assert!(alone > 0 && polls_of(&problem) == alone);
    check_simulations(&problem, &[decayed(0.5), decayed(1.0)]);
}
