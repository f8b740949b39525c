//! Initial values, rates and internal values against closed forms.

use kinetra_sim::{Change, Dose, Method, Reduced, Simulation, SteadyState, Value};

use crate::shorthand::{assert_close, model, try_run, with_method};

const BINDING: &str = "compartment V = 2; amount E in V = 1; amount S in V = 5; amount C in V = 0; \
                       E + S -> C @ E * S";

/// Selects the columns and checks them with each method that takes the model, and in the reduced model.
#[track_caller]
pub fn check(text: &str, simulation: &Simulation, expected: &[(&str, &[f64])]) {
    let mut model = model(text);
    model.set_selections(&expected.iter().map(|column| column.0).collect::<Vec<_>>()).unwrap();
    let other = if text.contains("delay(") { Method::Auto } else { Method::Rosenbrock };
    let mut reduced = with_method(Method::Auto);
    reduced.reduced = Reduced::Always;
    for settings in [with_method(Method::Bdf), with_method(other), reduced] {
        let course = try_run(&model, simulation, &settings).unwrap();
        expected.iter().for_each(|(name, column)| assert_close(&course.column(name).unwrap(), column));
    }
}

fn at(times: &[f64]) -> Simulation {
    Simulation::new(times[times.len() - 1]).with_times(times.iter().copied())
}

#[test]
fn initial_values_are_those_of_the_run_before_any_jump() {
    let text = "k = 1; compartment V = 2; species S in V = ?; init S = 3 * k; S -> @ k * S * V; \
                at time >= 2: k = 9";
    let simulation = at(&[1.0, 3.0]).with_start(1.0).with_preinit_change("k", 2.0);
    check(
        text,
        &simulation.with_change(Change::at(1.0).set("S", 0.0)),
        &[
            ("initial(time)", &[1.0; 2]),
            ("initial(k)", &[2.0; 2]),
            ("k", &[2.0, 9.0]),
            ("initial(S)", &[12.0; 2]),
            ("initial([S])", &[6.0; 2]),
            ("initial(r0)", &[24.0; 2]),
            ("initial(rateOf([S]))", &[-12.0; 2]),
            ("initial(eventTrigger(event1))", &[0.0; 2]),
            ("eventTrigger(event1)", &[0.0, 1.0]),
        ],
    );
    assert_eq!(model(text).loaded_value("initial(rateOf(S))").unwrap(), -6.0);
}

#[test]
fn initial_values_precede_a_steady_state_and_a_change_can_restore_them() {
    let restore = Change::at(1.0).set("x", Value::formula("2 * initial(x)"));
    let simulation = at(&[0.0, 1.0]).with_presimulation(SteadyState::default()).with_change(restore);
    check("x = 4; x' = 1 - x", &simulation, &[("x", &[1.0, 1.0, 8.0])]);
}

#[test]
fn initial_rates_outlast_a_slide_and_the_default_output() {
    let mut model = model("x = 1; x' = piecewise(-1, x > 0, 1)");
    model.set_selections(&["rateOf(x)", "initial(rateOf(x))"]).unwrap();
    let course = try_run(&model, &Simulation::new(2.0), &with_method(Method::Auto)).unwrap();
    assert_eq!(course.column("rateOf(x)").unwrap().last(), Some(&0.0));
    assert!(course.column("initial(rateOf(x))").unwrap().iter().all(|&rate| rate == -1.0));
}

#[test]
fn assignment_rules_and_changing_volumes_have_rates() {
    let text = "compartment V = ?; V := 1 + time; species S in V = 4; species A in V = ?; A := time^2";
    check(
        text,
        &at(&[1.0]),
        &[
            ("rateOf(time)", &[1.0]),
            ("rateOf(V)", &[1.0]),
            ("rateOf(S)", &[0.0]),
            ("rateOf([S])", &[-1.0]),
            ("rateOf([A])", &[2.0]),
            ("rateOf(A)", &[5.0]),
        ],
    );
}

#[test]
fn algebraic_rules_are_differentiated_implicitly() {
    let text = "x = 1; y = 1; z = ?; x' = 7; 0 = y^3 - x; z := y^2";
    check(text, &at(&[1.0]), &[("rateOf(y)", &[7.0 / 12.0]), ("rateOf(z)", &[7.0 / 3.0])]);
    // The unit vector at the angle `time`. Each coefficient of the rates is 0 at some time.
    let text = "a = 1; b = 0; 0 = a * cos(time) + b * sin(time) - 1; 0 = b * cos(time) - a * sin(time)";
    let times = [0.0, 1.0, std::f64::consts::FRAC_PI_2];
    let expected = [("rateOf(a)", &times.map(|t| -t.sin())[..]), ("rateOf(b)", &times.map(f64::cos))];
    check(text, &at(&times), &expected);
}

#[test]
fn species_of_fast_reactions_move_with_their_equilibrium() {
    let species = "compartment V = 1; amount A in V = 0; amount B in V = 0; amount C in V = 0; -> A @ 4";
    let expect = |reactions: &str, [a, b, c]: [f64; 3]| {
        let expected = [("rateOf(A)", &[a][..]), ("rateOf(B)", &[b]), ("rateOf(C)", &[c])];
        check(&format!("{species}; {reactions}"), &at(&[1.0]), &expected);
    };
    expect("fast A -> B @ 3 * A - B", [1.0, 3.0, 0.0]);
    expect("fast A -> B @ 3 * A; fast A -> C @ A", [0.0, 3.0, 1.0]);
    expect("k = 0; fast A -> B @ k * A", [4.0, 0.0, 0.0]);
}

#[test]
fn totals_follow_jumps_and_give_the_dependent_species() {
    let simulation = at(&[0.5, 2.0]).with_dose(Dose::new("E", 4.0).at(1.0));
    let mut model = model(BINDING);
    model.set_selections(&["S", "dependentMass(S)"]).unwrap();
    let course = try_run(&model, &simulation, &with_method(Method::Auto)).unwrap();
    assert_close(&course.column("dependentMass(S)").unwrap(), &course.column("S").unwrap());
    let expected = [
        ("totalMass(E)", &[1.0, 5.0][..]),
        ("initial(totalMass(E))", &[1.0; 2]),
        ("totalMass(S)", &[5.0; 2]),
        ("initial(rateOf(S))", &[-5.0; 2]),
    ];
    check(BINDING, &simulation, &expected);
}

#[test]
fn a_selected_moiety_is_looked_up_anew_after_a_change_of_the_model() {
    let mut model = model("compartment V = 1; amount A in V = 2; amount B in V = 1; A -> B @ A");
    model.set_selections(&["totalMass(A)"]).unwrap();
    let error = model.set_changes(vec![("B".to_owned(), 5.0.into())]).unwrap_err().to_string();
    assert_eq!(error, "the model has no `totalMass(A)`; `totalMass` takes `B`");
    assert!(model.changes().is_empty());
}

#[test]
fn the_parts_of_an_event_are_evaluated_at_each_time() {
    let text = "compartment V = 2; species S in V = 0; -> S @ 2; y = 0; \
                at S > 1 && time <= 3 after 10 * S priority 7 - time: y = S^2";
    check(
        text,
        &at(&[0.5, 2.0, 4.0]),
        &[
            ("eventTrigger(event1)", &[0.0, 1.0, 0.0]),
            ("eventRoot(event1.root1)", &[-0.5, 1.0, 3.0]),
            ("eventRootState(event1.root1)", &[0.0, 1.0, 1.0]),
            ("eventRoot(event1.root2)", &[2.5, 1.0, -1.0]),
            ("eventRootState(event1.root2)", &[1.0, 1.0, 0.0]),
            ("eventDelay(event1)", &[5.0, 20.0, 40.0]),
            ("eventPriority(event1)", &[6.5, 5.0, 3.0]),
            ("eventAssignment(event1.y)", &[0.25, 4.0, 16.0]),
        ],
    );
}

#[test]
fn discontinuities_and_delays_are_named_after_their_owners() {
    let text = "x = 0; y = ?; x' = 2; y := floor(x) + piecewise(5, time > 1, 3) + delay(x^2, time / 2)";
    check(
        text,
        &at(&[0.7, 1.6]),
        &[
            ("discontinuity(y.floor1)", &[1.0, 3.0]),
            ("discontinuity(y.piecewise1)", &[3.0, 5.0]),
            ("delayValue(y.delay1)", &[0.49, 2.56]),
            ("delayLag(y.delay1)", &[0.35, 0.8]),
        ],
    );
}

#[test]
fn a_transition_time_divides_by_the_larger_of_gain_and_loss() {
    let text = "compartment V = 1; amount A in V = 4; amount B in V = 2; amount C in V = 6; \
                A -> B @ A / 2; B -> @ 1; B -> @ -3; C' = -3";
    let (a, b, c) = ("transitionTime(A)", "transitionTime(B)", "transitionTime(C)");
    let start = Simulation::new(1.0).with_times([0.0]);
    check(text, &start, &[(a, &[2.0]), (b, &[0.4]), (c, &[2.0])]);
    check(text, &start.with_dose(Dose::new("A", 8.0).over(1.0)), &[(a, &[0.5])]);
}

#[test]
fn a_faulty_selection_gets_a_remedy() {
    let model = model(&format!("{BINDING}; x = 0; y = ?; x' = 1; y := delay(x, 1); at x > 1: x = 0"));
    for (selection, part) in [
        ("eventTriger(event1)", "did you mean `eventTrigger`?"),
        ("eventTrigger(event2)", "did you mean `event1`?"),
        ("eventRoot(e)", "`eventRoot` takes `event1.root1`"),
        ("eventDelay(event1)", "nor any other event delay"),
        ("initial(initial(x))", "write `initial` once"),
        ("rateOf(initial(x))", "`initial(rateOf(x))`"),
        ("initial(z)", "the model has no `z`"),
        ("initial(rateOf(y))", "the rate of a delayed value"),
        ("particleFlux(r0)", "moles or items"),
    ] {
        let message = model.unit_of(selection).unwrap_err().to_string();
        assert!(message.contains(part), "{message}");
    }
    for (target, part) in [("initial(x)", "set `x` before"), ("totalMass(S)", "follows from the equations")] {
        let message =
            model.clone().set_changes(vec![(target.to_owned(), 1.0.into())]).unwrap_err().to_string();
        assert!(message.contains(part), "{message}");
    }
}
