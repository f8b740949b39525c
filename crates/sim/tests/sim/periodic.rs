//! Periodic steady states, against the geometric series of one compartment.

use kinetra_sim::{Dose, ErrorKind, PeriodicSteadyState, Settings, Simulation};

use crate::shorthand::{check, check_failure, model, try_run};

fn body(k: f64) -> String {
    format!("compartment V = 1; amount A in V = 0; amount urine in V = 3; A -> urine @ {k} * A")
}

fn every(interval: f64) -> Dose {
    Dose::new("A", 10.0).repeated(interval, 1)
}

/// The amount `since` the last of the boluses of `every(interval)`.
fn plateau(k: f64, interval: f64, since: f64) -> f64 {
    10.0 * (-k * since).exp() / -(-k * interval).exp_m1()
}

/// The state at the start, and no dose in the run.
fn after(regimen: PeriodicSteadyState) -> Simulation {
    Simulation::new(1.0).with_presimulation(regimen).with_times([0.0])
}

fn limited(dose: Dose, max_cycles: usize) -> PeriodicSteadyState {
    let mut regimen = PeriodicSteadyState::new([dose]);
    regimen.max_cycles = max_cycles;
    regimen
}

#[test]
fn the_run_starts_at_the_trough_for_any_half_life() {
    for half_life in [0.1, 12.0, 500.0, 5000.0] {
        let k = 2_f64.ln() / half_life;
        let simulation = after(limited(every(12.0), 20_000));
        check(&body(k), &simulation, &[("A", &[plateau(k, 12.0, 12.0)]), ("urine", &[3.0])]);
    }
}

#[test]
fn by_default_the_regimen_is_the_repeated_doses_that_the_run_begins_with() {
    let simulation = Simulation::new(30.0)
        .with_start(6.0)
        .with_presimulation(PeriodicSteadyState::default())
        .with_dose(every(12.0).at(6.0))
        .with_dose(every(1.0).at(29.0))
        .with_dose(Dose::new("A", 99.0).at(20.0));
    let (peak, trough) = (plateau(0.1, 12.0, 0.0), plateau(0.1, 12.0, 12.0));
    check(
        &body(0.1),
        &simulation.with_times([6.0, 18.0]),
        &[("A", &[peak, trough]), ("urine", &[3.0, 13.0])],
    );
}

#[test]
fn several_doses_repeat_with_their_common_period() {
    let regimen = PeriodicSteadyState::new([every(8.0).at(-3.0), every(12.0).at(28.0)]);
    check(&body(0.1), &after(regimen), &[("A", &[plateau(0.1, 8.0, 3.0) + plateau(0.1, 12.0, 8.0)])]);
}

#[test]
fn infusions_that_outlast_the_period_carry_on_into_the_run() {
    // Three always run together, so that the level is constant.
    let infusions = Dose::new("A", 6.0).over(6.0).repeated(2.0, 4);
    let simulation =
        Simulation::new(8.0).with_dose(infusions).with_presimulation(PeriodicSteadyState::default());
    check(&body(0.1), &simulation.with_times([0.0, 1.0, 3.0, 8.0]), &[("A", &[30.0; 4])]);
}

#[test]
fn a_delayed_event_carries_on_into_the_run() {
    let events = "at d > 0: d = 0; at d > 0 after 50: n = 1; at n > 0: A = A + 10 & n = 0";
    let lagged = format!("{}; d = 0; n = 0; {events}", body(0.1));
    let regimen = PeriodicSteadyState::new([Dose::new("d", 1.0).repeated(12.0, 1)]);
    let simulation = Simulation::new(15.0).with_presimulation(regimen).with_times([0.0, 15.0]);
    check(&lagged, &simulation, &[("A", &[plateau(0.1, 12.0, 10.0), plateau(0.1, 12.0, 1.0)])]);
}

#[test]
fn a_slow_compartment_does_not_pass_for_one_that_accumulates() {
    // Each cycle adds 1e-7 of what is there, and the plateau is twice as high.
    let deep = format!("{}; deep = 1; deep' = 1e-8 * (2 - deep)", body(1.0));
    let error = try_run(&model(&deep), &after(limited(every(10.0), 200)), &Settings::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::SteadyState);
    let expected = "within 200 cycles of 10: `deep` (+1.000e-7 per cycle) did not settle";
    assert!(error.to_string().contains(expected), "{error}");
}

#[test]
fn what_only_accumulates_starts_anew_and_what_only_follows_does_not() {
    let text = format!("{}; auc = 0; auc' = urine; copy = 0; copy' = -0.1 * A", body(0.1));
    let regimen = PeriodicSteadyState::new([every(12.0), Dose::new("copy", 10.0).repeated(12.0, 1)]);
    check(&text, &after(regimen), &[("auc", &[0.0]), ("copy", &[plateau(0.1, 12.0, 12.0)])]);
}

#[test]
fn a_state_that_is_read_accumulates_only_if_declared() {
    let text = format!("{}; back = 0; urine -> A @ back * urine", body(0.1));
    let mut regimen = limited(every(12.0), 100);
    check_failure(
        &text,
        &after(regimen.clone()),
        &["`urine` (+1.000e1 per cycle) did not", "`accumulating`"],
    );
    regimen.accumulating = vec!["urine".into()];
    check(&text, &after(regimen), &[("A", &[plateau(0.1, 12.0, 12.0)]), ("urine", &[3.0])]);
}

#[test]
fn a_state_that_alternates_has_not_settled() {
    let text = format!("{}; side = 1; at A > 5: side = -side", body(1.0));
    check_failure(&text, &after(limited(every(12.0), 100)), &["`side`"]);
}

#[test]
fn loose_integration_still_settles() {
    let mut settings = Settings::default();
    settings.relative_tolerance = 1e-5;
    let course =
        try_run(&model(&body(0.01)), &after(PeriodicSteadyState::new([every(12.0)])), &settings).unwrap();
    assert!((course.column("A").unwrap()[0] / plateau(0.01, 12.0, 12.0) - 1.0).abs() < 1e-3);
}

#[test]
fn a_regimen_without_a_cycle_is_refused() {
    let of = |doses: &[Dose]| after(PeriodicSteadyState::new(doses.to_vec()));
    check_failure(&body(1.0), &of(&[]), &["there is no regimen"]);
    check_failure(&body(1.0), &of(&[Dose::new("A", 1.0)]), &["needs `every`"]);
    check_failure(&body(1.0), &of(&[every(1.0), every(2_f64.sqrt())]), &["no common period"]);
    check_failure(&body(1.0), &of(&[every(1.0), every(1e-7)]), &["more than 1000000 doses"]);
    check_failure("A = 0; A' = -delay(A, 1)", &of(&[every(1.0)]), &["a model with delays"]);
}
