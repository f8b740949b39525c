//! Jumps: what was set, and what that really added.

use kinetra_analysis::balance::{BalanceResult, JumpEffect, JumpEffect::*};
use kinetra_sim::{Change, Dose, PeriodicSteadyState, Simulation, SteadyState, Value};

use crate::shorthand::assert_close;
use crate::{assert_conserved, assert_says, audit, sum_of};

const DECAY: &str = "compartment V = 2; species A in V = 2; species B in V = 0; w = 1; A -> B @ A*V";

/// Each line as its cause and target, its effect, and its time with what was set and added.
#[track_caller]
fn assert_ledger(result: &BalanceResult, expected: &[(&str, &str, JumpEffect, [f64; 3])]) {
    assert_conserved(result);
    assert_eq!(result.jumps.len(), expected.len(), "{:?}", result.jumps);
    for (jump, (cause, target, effect, numbers)) in result.jumps.iter().zip(expected) {
        assert!(
            jump.cause.to_string().starts_with(cause) && (&*jump.target, jump.effect) == (target, *effect),
            "{jump:?}"
        );
        assert_close(&[jump.time, jump.set, jump.added], numbers);
    }
}

#[test]
fn a_change_overwrites_where_a_dose_or_a_formula_adds() {
    let simulation = Simulation::new(3.0)
        .with_change(Change::at_each([0.0, 1.0]).set("[A]", 5.0))
        .with_dose(Dose::new("A", 3.0).at(1.0))
        .with_change(Change::at(3.0).set("B", Value::formula("B + 1")))
        .with_steps(3);
    let (result, left) = (audit(DECAY, &simulation, sum_of("A B")), 10.0 * (-1.0f64).exp());
    assert_ledger(
        &result,
        &[
            ("change", "A", Replaced, [0.0, 10.0, 6.0]),
            ("change", "A", Replaced, [1.0, 10.0, 10.0 - left]),
            ("dose", "A", Added, [1.0, 3.0, 3.0]),
            ("change", "B", Added, [3.0, 1.0, 1.0]),
        ],
    );
    assert_eq!((result.initial, &result.time[..]), (4.0, &[0.0, 1.0, 1.0, 2.0, 3.0, 3.0][..]));
    assert_close(&result.total, &[10.0, 10.0, 23.0 - left, 23.0 - left, 23.0 - left, 24.0 - left]);
    assert_says(&result.explanation, &["Setting `A` overwrote 7.68"]);
}

#[test]
fn a_change_that_resizes_creates_matter_and_an_event_does_not() {
    let resized =
        audit(DECAY, &Simulation::new(2.0).with_change(Change::at(1.0).set("V", 3.0)), sum_of("A B"));
    assert_ledger(&resized, &[("change", "V", Resized, [1.0, 0.0, 2.0])]);
    assert_says(&resized.explanation, &["Resizing `V` created 2"]);
    assert_ledger(&audit(&format!("{DECAY}; at time > 1: V = 3"), &Simulation::new(2.0), sum_of("A B")), &[]);
}

#[test]
fn each_execution_of_an_event_is_booked() {
    let text = format!("{DECAY}; at A < 1: A = A + 0.25 & B = 0");
    let (result, first) = (audit(&text, &Simulation::new(1.0), sum_of("A B")), 2f64.ln());
    let second = first + 1.25f64.ln();
    assert_ledger(
        &result,
        &[
            ("event at", "A", Added, [first, 0.5, 0.5]),
            ("event at", "B", Replaced, [first, 0.0, -2.0]),
            ("event at", "A", Added, [second, 0.5, 0.5]),
            ("event at", "B", Replaced, [second, 0.0, -0.5]),
        ],
    );
    assert_eq!(result.time.windows(2).filter(|pair| pair[0] == pair[1]).count(), 2);
}

#[test]
fn a_weight_that_jumps_is_booked() {
    let weighted = |weight| kinetra_analysis::balance::Balance::new("total").with_term("?", weight);
    let changed =
        audit(DECAY, &Simulation::new(2.0).with_change(Change::at(1.0).set("w", 3.0)), weighted("w"));
    assert_ledger(&changed, &[("change", "w", Reweighted, [1.0, 0.0, 8.0])]);
    let text = "A = 4; A' = 0; u = ?; u := piecewise(1, time < 1, 2)";
    assert_ledger(
        &audit(text, &Simulation::new(2.0), weighted("u")),
        &[("switch", "A", Reweighted, [1.0, 0.0, 4.0])],
    );
}

#[test]
fn fast_reactions_pass_a_dose_on() {
    let text = "compartment V = 1; amount A in V = 1; amount B in V = 1; fast A -> B @ A - B";
    let simulation = Simulation::new(2.0).with_dose(Dose::new("A", 3.0).at(1.0));
    assert_ledger(&audit(text, &simulation, sum_of("A B")), &[("dose", "A", Added, [1.0, 3.0, 3.0])]);
}

#[test]
fn a_presimulation_is_not_in_the_books() {
    let text = "A = 0; A' = 2 - A; at A > 1: A = 1.5";
    let balance = || sum_of("A").with_inflow("2").with_outflow("A");
    let rested = audit(text, &Simulation::new(1.0).with_presimulation(SteadyState::default()), balance());
    assert_ledger(&rested, &[]);
    assert!((rested.initial - 2.0).abs() < 1e-5);

    // The last infusion of the presimulation runs on for half a unit of time.
    let regimen = PeriodicSteadyState::new([Dose::new("A", 3.0).over(1.5).repeated(1.0, 1)]);
    let simulation = Simulation::new(1.0).with_presimulation(regimen).with_times([1.0]);
    let periodic = audit("A = 0; A' = -A", &simulation, sum_of("A").with_outflow("A"));
    assert_ledger(&periodic, &[]);
    assert_close(&periodic.inflow, &[1.0]);
}
