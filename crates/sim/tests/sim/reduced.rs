//! The reduced model, and switches between it and the full one.

use kinetra_expr::parse_formula;
use kinetra_sim::{
    Change, Dose, Method, PeriodicSteadyState, Plan, Reduced, Settings, Simulation, SteadyState, TimeCourse,
};

use crate::lanes::scan;
use crate::shorthand::{METHODS, assert_close, model, try_run, with_method};

/// `A` is the larger, and so the dependent species.
const PAIR: &str =
    "compartment V = 2; species A in V = 3; species B in V = 0; k = 1; A -> B @ V * (k * A - B)";

fn settings(method: Method, reduced: Reduced) -> Settings {
    let mut settings = with_method(method);
    settings.reduced = reduced;
    settings
}

fn windows() -> Reduced {
    Reduced::During(vec![(0.3, 1.0), (1.7, 2.2), (2.2, 2.5), (3.1, f64::INFINITY)])
}

fn run(text: &str, simulation: &Simulation, method: Method, reduced: Reduced) -> TimeCourse {
    try_run(&model(text), simulation, &settings(method, reduced)).unwrap()
}

/// Checks all columns against the full model, both always reduced and switching back and forth.
#[track_caller]
fn check_against_full(text: &str, simulation: &Simulation) {
    for &method in &METHODS[..if text.contains("delay(") { 1 } else { 2 }] {
        let full = run(text, simulation, method, Reduced::Never).into_values().1;
        for reduced in [Reduced::Always, windows()] {
            let values = run(text, simulation, method, reduced).into_values().1;
            assert_close(&values, &full);
            assert_ne!(values, full, "nothing was reduced");
        }
    }
}

#[test]
fn a_pair_follows_its_closed_form_in_either_model() {
    for (method, reduced) in METHODS.into_iter().flat_map(|it| [(it, Reduced::Always), (it, windows())]) {
        for simulation in [Simulation::new(4.0), Simulation::new(4.0).with_steps(40)] {
            let course = run(PAIR, &simulation, method, reduced.clone());
            let exact = |sign: f64| -> Vec<f64> {
                course.time().iter().map(|time| 3.0 + sign * 3.0 * (-2.0 * time).exp()).collect()
            };
            assert_close(&course.column("A").unwrap(), &exact(1.0));
            assert_close(&course.column("B").unwrap(), &exact(-1.0));
        }
    }
}

#[test]
fn the_models_switch_at_the_ends_of_the_windows() {
    let (simulation, during) = (Simulation::new(4.0).with_steps(4), |windows| Reduced::During(windows));
    let of = |reduced| run(PAIR, &simulation, Method::Bdf, reduced);
    assert_eq!(of(windows()).statistics().restarts, 7);
    assert_eq!(of(during(vec![(-1.0, 0.0), (4.0, 5.0)])).into_values(), of(Reduced::Never).into_values());
    assert_eq!(of(during(vec![(0.0, 4.0)])).into_values(), of(Reduced::Always).into_values());
}

#[test]
fn a_bolus_steps_a_total_and_an_infusion_ramps_it() {
    let simulation = Simulation::new(4.0)
        .with_dose(Dose::new("B", 5.0).at(0.5))
        .with_dose(Dose::new("A", 4.0).at(1.0).over(2.0))
        .with_dose(Dose::new("B", 1.0).at(2.0).over(1.0))
        .with_times([0.25, 0.75, 1.5, 2.5, 4.0]);
    for (method, reduced) in METHODS.into_iter().flat_map(|it| [(it, Reduced::Always), (it, windows())]) {
        let course = run(PAIR, &simulation, method, reduced);
        let [a, b] = ["A", "B"].map(|id| course.column(id).unwrap());
        let totals: Vec<f64> = a.iter().zip(b).map(|(a, b)| a + b).collect();
        assert_close(&totals, &[6.0, 11.0, 12.0, 14.5, 16.0]);
    }
    check_against_full(PAIR, &simulation);
}

#[test]
fn both_models_agree_with_each_feature() {
    let features = [
        "n = 0; at B > 1 after 0.2: A = A + 2 & n = n + 1; at A < 2.5: B = 0",
        "at time > 0.5: V = 3",
        "V' = 0.3 * A",
        "A -> B @ piecewise(8, A > 1.2, 0)",
        "x = 1; x' = delay(B, 0.5) - x * A",
        "species C in V = 3; species D in V = 0; C -> D @ delay(C, 0.5) * A / 20",
        "species C in V = 3; species D in V = 0; species E in V = 0; fast C -> D @ C - D; D -> E @ A * D",
        "y = 1; 0 = y^3 + y - A; B -> A @ y",
        "species E in V = 1; species C in V = 0; A + E -> C @ A * E - C; C -> E + B @ 3 * C",
        "x = 0; x' = rateOf(A)",
    ];
    let simulation = Simulation::new(4.0).with_change(Change::at(2.0).set("[A]", 4.0)).with_steps(16);
    for feature in features {
        check_against_full(&format!("{PAIR}; {feature}"), &simulation);
    }
}

#[test]
fn both_models_agree_on_what_is_derived_from_a_dependent_species() {
    let mut model = model(PAIR);
    let selections = ["rateOf([A])", "initial(A)", "dependentMass(A)", "totalMass(A)", "transitionTime(A)"];
    model.set_selections(&selections).unwrap();
    let simulation = Simulation::new(2.0).with_dose(Dose::new("A", 4.0).at(0.4).over(1.0)).with_steps(8);
    let of =
        |reduced| try_run(&model, &simulation, &settings(Method::Auto, reduced)).unwrap().into_values().1;
    assert_close(&of(Reduced::Always), &of(Reduced::Never));
    assert_close(&of(windows()), &of(Reduced::Never));
}

#[test]
fn both_models_agree_after_a_presimulation() {
    let simulation = Simulation::new(4.0).with_steps(8);
    let kicked = simulation.clone().with_change(Change::at(0.0).set("k", 3.0));
    check_against_full(PAIR, &kicked.with_presimulation(SteadyState::default()));
    let cleared = format!("{PAIR}; amount D in V = 0; amount U in V = 0; D -> U @ D; A -> B @ D * A");
    let regimen = PeriodicSteadyState::new([Dose::new("D", 1.0).over(0.5).repeated(2.0, 1)]);
    check_against_full(&cleared, &simulation.with_presimulation(regimen));
}

#[test]
fn a_dependent_species_keeps_the_value_that_it_is_given() {
    let text = "compartment V = 1; amount A in V = 3; amount B in V = 1; n = 0; A -> B @ 0 * A; at A == 1e-20: n = 1";
    let simulation = Simulation::new(2.0).with_change(Change::at(1.0).set("A", 1e-20)).with_times([1.5]);
    let course = run(text, &simulation, Method::Auto, Reduced::Always);
    assert_eq!([course.column("A").unwrap(), course.column("n").unwrap()], [[1e-20], [1.0]]);
}

#[test]
fn a_dependent_species_is_controlled_by_its_own_size() {
    let text = "compartment V = 1; amount A in V = 1e6; amount B in V = 0; A -> B @ A";
    for method in METHODS {
        let mut loose = settings(method, Reduced::Always);
        loose.relative_tolerance = 1e-6;
        let course = try_run(&model(text), &Simulation::new(20.0).with_times([20.0]), &loose).unwrap();
        let error = course.column("A").unwrap()[0] / (1e6 * (-20f64).exp()) - 1.0;
        assert!(error.abs() < 1e-3, "{method}: {error}");
    }
}

#[test]
fn a_dependent_species_does_not_jump_over_the_pole_of_a_saturation() {
    let text = "compartment V = 1; amount A in V = 5; amount B in V = 0; A -> B @ A / (1e-8 + A)";
    for method in METHODS {
        let mut loose = settings(method, Reduced::Always);
        loose.relative_tolerance = 1e-6;
        let course = try_run(&model(text), &Simulation::new(100.0).with_times([100.0]), &loose).unwrap();
        assert_close(&course.column("B").unwrap(), &[5.0]);
    }
}

#[test]
fn a_point_of_a_scan_has_the_bits_of_a_single_run() {
    let model = model(&format!("{PAIR}; A -> B @ piecewise(3, A > 1.2, 0); at B > 1.9: A = A + k"));
    let values: Vec<f64> = (1..=19).map(|index| 0.13 * f64::from(index)).collect();
    let simulation = Simulation::new(4.0).with_dose(Dose::new("A", 1.0).at(2.0).over(1.0));
    let mut plan = Plan::new(&model, &simulation).unwrap();
    plan.vary("k", None).unwrap();
    for settings in
        METHODS.into_iter().flat_map(|it| [settings(it, Reduced::Always), settings(it, windows())])
    {
        for (outcome, &value) in scan(&plan, &settings, &values, false).into_iter().zip(&values) {
            let alone = try_run(&model, &simulation.clone().with_preinit_change("k", value), &settings);
            assert!(outcome.unwrap().into_values() == alone.unwrap().into_values(), "{value}, {settings:?}");
        }
    }
}

#[test]
fn an_observer_sees_a_dependent_species() {
    let mut plan = Plan::new(&model(PAIR), &Simulation::new(4.0)).unwrap();
    plan.vary("k", None).unwrap();
    plan.observe(&[parse_formula("A").unwrap()]).unwrap();
    let rates = [0.5, 1.0, 2.0];
    let area = |k: f64| (24.0 - 6.0 * k * (-4.0 * (k + 1.0)).exp_m1() / (k + 1.0)) / (k + 1.0);
    for reduced in [Reduced::Always, windows()] {
        let outcomes = scan(&plan, &settings(Method::Auto, reduced), &rates, true);
        let areas: Vec<f64> = outcomes.into_iter().map(|it| it.unwrap().observed()[0]).collect();
        assert_close(&areas, &rates.map(area));
    }
}

#[test]
fn windows_must_be_in_order() {
    for (windows, part) in [
        (vec![(2.0, 1.0)], "from 2 to 1; give it a start before its end"),
        (vec![(0.0, f64::NAN)], "give it a start before its end"),
        (vec![(0.0, 2.0), (1.0, 3.0)], "from 1 to 3; list the windows in the order of time"),
    ] {
        let message = settings(Method::Auto, Reduced::During(windows)).validate().unwrap_err().to_string();
        assert!(message.contains(part), "{message}");
    }
}
