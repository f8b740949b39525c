//! What an exact run refuses, and how it says so.

use std::sync::atomic::{AtomicUsize, Ordering};

use kinetra_sim::{Change, ErrorKind, Plan, Simulation};

use super::*;

#[track_caller]
fn check_error(model: &Model, simulation: &Simulation, settings: &Settings, parts: &[&str]) {
    let message = try_run(model, simulation, settings).map(|_| "it ran").unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[track_caller]
fn check(rest: &str, parts: &[&str]) {
    for text in small_and_large(&format!("compartment V = 1; amount X in V = 3; {rest}")) {
        check_error(&model(&text), &Simulation::new(100.0).with_steps(1), &ssa(1), parts);
    }
}

#[test]
fn a_propensity_must_be_finite_and_not_negative() {
    check("k = -1; X -> @ k * X", &["at the time 0", "`r0`", "negative propensity -3.000e0"]);
    check("-> X @ 5; -> X @ ln(4.5 / X)", &["`r1`", "negative propensity", "cannot be split"]);
    check("-> X @ 1; -> X @ 1 / (5 - X)^2", &["`r1`", "has the propensity inf", "division by 0"]);
    check("-> X @ 1; -> X @ sqrt(4 - X)", &["`r1`", "has the propensity NaN"]);
}

#[test]
fn what_has_no_stochastic_meaning_is_named() {
    check("y = 1; 0 = y - X; X -> @ y", &["algebraic rule", "`y`", "deterministic method"]);
    check("amount Y in V = 0; fast X -> Y @ X - Y", &["fast reaction `r0`"]);
    check("X -> @ delay(X, 1)", &["`r0`", "`delay`"]);
    check("y = ?; y := delay(X, 1); X -> @ X", &["`X` through a `delay`", "delayed event"]);
}

#[test]
fn a_firing_moves_whole_particles() {
    let halves =
        Model::from_sbml(&sbml(TURNOVER).replacen("stoichiometry='1'", "stoichiometry='0.5'", 1)).unwrap();
    let parts = ["`r0`", "fractional stoichiometry", "`X` by 0.5 particles", "`langevin`"];
    check_error(&halves, &Simulation::new(1.0), &ssa(1), &parts);
}

#[test]
fn counts_must_be_exact_and_not_negative() {
    let molar = in_moles("compartment V = 1; species X in V = 1; X -> @ V * X");
    check_error(
        &molar,
        &Simulation::new(1.0),
        &ssa(1),
        &["`X` has 6.022e23 particles", "`langevin`", "`item`"],
    );
    let withdrawal = Simulation::new(2.0).with_change(Change::at(1.0).set("X", -2.0));
    check_error(&model(TURNOVER), &withdrawal, &ssa(1), &["at the time 1", "`X` has -2 particles"]);
}

#[test]
fn a_run_without_hope_of_an_end_is_given_up() {
    let flood = model("compartment V = 1; amount X in V = 0; -> X @ 1e15");
    let parts = ["`r0`", "propensity 1.000e15", "1e15 more firings", "`langevin`", "`maximum_num_steps`"];
    check_error(&flood, &Simulation::new(1.0).with_steps(1), &ssa(1), &parts);
}

#[test]
fn the_limit_on_steps_counts_the_firings_between_rows() {
    let (decay, mut settings) = (model("compartment V = 1; amount X in V = 100; X -> @ X"), ssa(1));
    let simulation = Simulation::new(50.0);
    settings.maximum_num_steps = Some(100);
    assert_eq!(try_run(&decay, &simulation, &settings).unwrap().statistics().steps, 100);
    settings.maximum_num_steps = Some(99);
    check_error(&decay, &simulation, &settings, &["99 firings", "raise `maximum_num_steps`"]);
    try_run(&decay, &simulation.with_steps(100), &settings).unwrap();
}

#[test]
fn an_interrupt_ends_a_long_segment() {
    let (plan, polls) =
        (Plan::new(&model(TURNOVER), &Simulation::new(1e9).with_steps(1)).unwrap(), AtomicUsize::new(0));
    let error = plan.run(&ssa(1), &|| polls.fetch_add(1, Ordering::Relaxed) > 10).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupted);
}
