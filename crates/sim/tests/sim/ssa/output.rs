//! The rows of an exact run, and what an observer sees of it.

use kinetra_expr::parse_formula;
use kinetra_sim::{Plan, Simulation};

use super::*;
use crate::lanes::Integral;

const WITH_RESETS: &str = "compartment V = 1; amount X in V = 0; amount Y in V = 0; \
                           -> X @ 10; X -> @ X; -> Y @ 30; at X >= 12: X = 3";

fn plan(text: &str, selection: &str, simulation: &Simulation) -> Plan {
    let mut model = model(text);
    model.set_selections(&[selection]).unwrap();
    Plan::new(&model, simulation).unwrap()
}

fn course(text: &str, selection: &str, simulation: &Simulation) -> TimeCourse {
    replicates(&plan(text, selection, simulation), 1).remove(0)
}

#[test]
fn the_default_rows_are_both_sides_of_each_jump() {
    let jumps = course(
        "compartment V = 1; amount X in V = 3; amount Y in V = 0; X -> @ X; -> Y @ 9",
        "X",
        &Simulation::new(50.0),
    );
    assert_eq!(jumps.values(), [3.0, 3.0, 2.0, 2.0, 1.0, 1.0, 0.0, 0.0]);
    assert!(jumps.time()[1..7].chunks(2).all(|pair| pair[0] == pair[1]));
    assert_eq!([jumps.time()[0], jumps.time()[7]], [0.0, 50.0]);
}

#[test]
fn rows_at_given_times_lie_on_the_same_steps() {
    let simulation = Simulation::new(30.0);
    let jumps = course(WITH_RESETS, "X", &simulation);
    let is_step = |row: usize| {
        jumps.time()[row] == jumps.time()[row - 1] || jumps.values()[row] == jumps.values()[row - 1]
    };
    assert!((1..jumps.time().len()).all(is_step) && jumps.values().contains(&12.0));
    for steps in [1, 7, 5000] {
        let grid = course(WITH_RESETS, "X", &simulation.clone().with_steps(steps));
        let held = |&time: &f64| jumps.values()[jumps.time().partition_point(|&it| it <= time) - 1];
        assert_eq!(grid.values(), grid.time().iter().map(held).collect::<Vec<_>>());
        assert_eq!(grid.statistics().steps, jumps.statistics().steps);
    }
}

#[test]
fn too_many_jumps_give_way_to_samples() {
    for (law, rate) in [("2e6", "1e6"), ("piecewise(1e6, X < 1, 5e5)", "1e6 * X")] {
        let text = format!("compartment V = 1; amount X in V = 0; -> X @ {law}; X -> @ {rate}");
        let thinned = course(&text, "X", &Simulation::new(0.4));
        assert!((200_000..400_010).contains(&thinned.time().len()) && thinned.time().is_sorted());
        assert!(
            thinned.warnings()[0].contains("the later rows are samples, 2e-6 apart"),
            "{:?}",
            thinned.warnings()
        );
        let row = thinned.time().len() - 100;
        let times = Simulation::new(0.4).with_times(thinned.time()[row..].iter().copied());
        assert_eq!(course(&text, "X", &times).values(), &thinned.values()[row..]);
    }
}

#[test]
fn a_column_that_reads_the_time_has_rows_between_the_jumps() {
    let smooth = course(
        "compartment V = 1; amount X in V = 1; y = ?; y := sin(time); X -> @ X",
        "y",
        &Simulation::new(9.0),
    );
    assert!(smooth.time().windows(2).all(|pair| (0.0..0.01).contains(&(pair[1] - pair[0]))));
    assert!(smooth.time().iter().zip(smooth.values()).all(|(time, y)| (time.sin() - y).abs() < 1e-12));
}

#[test]
fn an_observer_sees_the_steps_and_does_not_change_them() {
    let simulation = Simulation::new(30.0);
    let jumps = course(WITH_RESETS, "X", &simulation);
    let antiderivatives: [fn(f64) -> f64; 2] = [|time| time, |time| (3.0 * time).sin() / 3.0];
    for (formula, antiderivative) in ["X", "X * cos(3 * time)"].into_iter().zip(antiderivatives) {
        let mut plan = plan(WITH_RESETS, "X", &simulation);
        plan.observe(&[parse_formula(formula).unwrap()]).unwrap();
        let observed = run_points(&plan, 0..1, || Some(Box::new(Integral::default()))).remove(0);
        let area = |(times, x): (&[f64], &f64)| x * (antiderivative(times[1]) - antiderivative(times[0]));
        let expected: f64 = jumps.time().windows(2).zip(jumps.values()).map(area).sum();
        assert!(
            (observed.observed()[0] - expected).abs() < 1e-8,
            "{:?}, expected {expected}",
            observed.observed()
        );
        assert_eq!(observed.time(), jumps.time());
    }
}
