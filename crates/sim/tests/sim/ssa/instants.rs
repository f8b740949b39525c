//! Changes, doses, events and steady states in an exact run.

use kinetra_sim::{Change, Dose, PeriodicSteadyState, Simulation, SteadyState};

use super::*;

#[test]
fn what_reads_the_time_turns_on_time() {
    let text = "compartment V = 1; amount X in V = 0; when = 0; -> X @ piecewise(20, time > 1.5, 0); \
                at time >= 1.75: X = 0 & when = time";
    assert_distribution(&finals(model(text), &Simulation::new(2.0), "X", 4000), poisson(5.0));
    assert_eq!(finals(model(text), &Simulation::new(2.0), "when", 2), [1.75; 2]);
    assert_eq!(finals(model(text), &Simulation::new(1.5), "X", 100), [0.0; 100]);
}

#[test]
fn a_trigger_sees_the_firing_that_turns_it_in_any_unit() {
    for (comparison, count) in [(">=", 10.0), ("==", 10.0), (">", 11.0)] {
        for size in [1.0, 0.3, 0.7, 1.1e-15, 4.9e-12] {
            for per_unit in [1.0, AVOGADRO] {
                let text = format!(
                    "compartment V = {size:e}; species X in V = 0; seen = 0; -> X @ 1 / {per_unit:e}; \
                     at X {comparison} {:.14e}: seen = X * V * {per_unit:e}",
                    10.0 / per_unit / size
                );
                let model = if per_unit == 1.0 { model(&text) } else { in_moles(&text) };
                assert_eq!(finals(model, &Simulation::new(50.0), "seen", 1)[0].round(), count, "{text}");
            }
        }
    }
}

#[test]
fn a_count_on_a_threshold_does_not_drift_off_it() {
    let text = "compartment V = 1; amount X in V = 10; when = 0; -> X @ 2; at X > 10: when = time";
    assert_moments(&finals(model(text), &Simulation::new(30.0), "when", 4000), 0.5, 0.25);
}

#[test]
fn an_extinction_is_seen_when_it_happens() {
    let text = "compartment V = 1; amount X in V = 3; when = 0; X -> @ X; at X == 0: when = time";
    for text in small_and_large(text) {
        assert_moments(&finals(model(&text), &Simulation::new(50.0), "when", 4000), 11.0 / 6.0, 49.0 / 36.0);
    }
}

#[test]
fn a_law_that_vanishes_at_a_count_is_not_negative_by_rounding() {
    for capacity in 1..40 {
        let text = format!(
            "compartment V = 3e-15; species X in V = 0; K = {:.14e}; -> X @ V * K * (1 - X / K)",
            f64::from(capacity) / AVOGADRO / 3e-15
        );
        assert_eq!(finals(in_moles(&text), &Simulation::new(50.0), "X", 1), [f64::from(capacity) / AVOGADRO]);
    }
}

#[test]
fn what_is_set_is_rounded_with_one_warning() {
    let text = "compartment V = 1; amount X in V = 2.4; k = 0; X -> @ k * X; at time > 2.5: X = X / 3";
    let simulation = Simulation::new(3.0).with_change(Change::at(0.5).set("X", 6.7));
    let course = run(text, &simulation.with_dose(Dose::new("X", 3.2).at(1.5)).with_steps(3));
    assert_eq!(course.column("X").unwrap(), [2.0, 7.0, 10.0, 3.0]);
    assert_eq!(
        course.warnings(),
        ["amounts are rounded to whole particles, first `X` from 2.4 to 2 at the time 0"]
    );
    assert!(run(TURNOVER, &Simulation::new(1.0)).warnings().is_empty());
}

#[test]
fn a_change_wakes_a_run_in_which_nothing_can_fire() {
    let simulation =
        Simulation::new(3.0).with_preinit_change("k", 0.0).with_change(Change::at(2.0).set("k", 10.0));
    for text in small_and_large(TURNOVER) {
        assert_distribution(
            &finals(model(&text), &simulation, "X", 4000),
            poisson(10.0 * (1.0 - (-1.0_f64).exp())),
        );
    }
    assert_eq!(
        run("a = 1; at time > 1: a = 2", &Simulation::new(2.0).with_steps(1)).column("a").unwrap(),
        [1.0, 2.0]
    );
}

#[test]
fn an_infusion_is_a_stream_of_arrivals() {
    let simulation =
        Simulation::new(2.0).with_preinit_change("k", 0.0).with_dose(Dose::new("X", 20.0).over(1.0));
    let mean = 20.0 * ((-1.0_f64).exp() - (-2.0_f64).exp());
    assert_distribution(&finals(model(TURNOVER), &simulation, "X", 4000), poisson(mean));
}

#[test]
fn a_run_starts_from_the_rounded_deterministic_steady_state() {
    let text = TURNOVER.replace("k = 10", "k = 10.3");
    let steady = Simulation::new(0.5).with_presimulation(SteadyState::default());
    let left = (-0.5_f64).exp();
    let arrived = 10.3 * (1.0 - left);
    let draws = finals(model(&text), &steady, "X", 1000);
    assert_moments(&draws, 10.0 * left + arrived, 10.0 * left * (1.0 - left) + arrived);

    let tablets = Dose::new("X", 100.0).repeated(1.0, 2);
    let periodic = Simulation::new(2.0).with_dose(tablets).with_presimulation(PeriodicSteadyState::default());
    let peak = 10.3 + 100.0 / (1.0 - (-1.0_f64).exp());
    assert_eq!(run(&text, &periodic).column("X").unwrap()[0], peak.round());
}
