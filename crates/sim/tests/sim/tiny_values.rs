//! Models whose values are near the default absolute tolerance, as nanomolar ones in mol/l are.

use kinetra_sim::{Dose, Settings, Simulation, SteadyState};

use crate::shorthand::{assert_close, model, run_all, try_run};

/// Its rate constants make it the same model in any unit: `[A]` is `unit / (1 + t)`.
fn binding(unit: f64) -> String {
    format!(
        "compartment V = 2; species A in V = {unit:e}; species B in V = {unit:e}; species C in V = 0; \
         A + B -> C @ V * A * B / {unit:e}"
    )
}

fn in_units(column: Vec<f64>, unit: f64) -> Vec<f64> {
    column.into_iter().map(|value| value / unit).collect()
}

#[test]
fn a_model_is_as_exact_in_a_large_unit_as_in_a_fitting_one() {
    for unit in [1.0, 1e-6, 1e-10, 1e-21] {
        for course in run_all(&binding(unit), &Simulation::new(99.0).with_times([1.0, 9.0, 99.0])) {
            assert_close(&in_units(course.column("[A]").unwrap(), unit), &[0.5, 0.1, 0.01]);
            assert!(course.warnings().is_empty());
        }
    }
}

#[test]
fn a_seed_beside_large_states_grows_on_time() {
    // `x` and `y` grow only together, as `x = 1e-10 cosh t`.
    let text = "large = 1; x = 1e-10; y = 0; large' = -large; x' = y; y' = x";
    for course in run_all(text, &Simulation::new(30.0).with_times([30.0])) {
        let share = course.column("x").unwrap()[0] / (1e-10 * 30f64.cosh());
        assert!((share - 1.0).abs() < 1e-4, "{share}");
    }
}

#[test]
fn a_stand_in_for_zero_does_not_make_steps_chase_rounding_errors() {
    let text =
        "x = 1e-20; y = 1; z = 3; x' = y - z / 3 - x; y' = 0.1 * cos(time) * y; z' = cos(time) * z / 10";
    for course in run_all(text, &Simulation::new(100.0).with_times([100.0])) {
        assert!(course.statistics().steps < 4000);
    }
}

#[test]
fn tiny_rates_are_not_taken_for_a_steady_state() {
    // The time in the rate leaves the decision to the test of the rates.
    let text = "x = 1e-9; x' = 0.1 * (3e-9 - x) * (1 + 1e-30 * time)";
    let simulation = Simulation::new(1.0).with_presimulation(SteadyState::default()).with_times([0.0]);
    for course in run_all(text, &simulation) {
        assert_close(&in_units(course.column("x").unwrap(), 1e-9), &[3.0]);
    }
}

fn warnings(text: &str, simulation: &Simulation, absolute_tolerance: f64) -> Vec<String> {
    let mut settings = Settings::default();
    settings.absolute_tolerance = absolute_tolerance.into();
    try_run(&model(text), simulation, &settings).unwrap().warnings().to_vec()
}

#[test]
fn a_dose_near_the_absolute_tolerance_is_a_warning() {
    let given = |amount: f64| Simulation::new(10.0).with_dose(Dose::new("x", amount).at(1.0));
    let [warning] = &warnings("x = 0; x' = -x", &given(1e-9), 1e-10)[..] else { panic!("one warning") };
    assert!(
        warning.contains("below 1000 times") && warning.ends_with("lower `absolute_tolerance`"),
        "{warning}"
    );

    for (amount, tolerance) in [(1e-9, 1e-18), (1.0, 1e-10), (0.0, 1e-10), (1.0, 1e-3)] {
        assert!(warnings("x = 0; x' = -x", &given(amount), tolerance).is_empty(), "{amount} at {tolerance}");
    }
    assert!(warnings("x = 0; x' = 3 * x", &given(1e-9), 1e-10).is_empty(), "it grows clear");
    assert!(
        warnings("x = 0; x' = exp(-time) - x", &Simulation::new(30.0), 1e-10).is_empty(),
        "it had a peak"
    );
}
