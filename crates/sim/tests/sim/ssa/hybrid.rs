//! Exact runs in which something changes between the firings, against closed forms.

use std::f64::consts::PI;

use kinetra_sim::Dose;

use super::*;
use crate::shorthand::assert_close;

const RUNS: usize = 2000;
const EMPTY: &str = "compartment V = 1; amount N in V = 0";

fn runs(model: &Model, simulation: &Simulation, count: usize) -> Vec<TimeCourse> {
    replicates(&Plan::new(model, simulation).unwrap(), count)
}

fn at(times: &[f64]) -> Simulation {
    Simulation::new(times[times.len() - 1]).with_times(times.iter().copied())
}

#[track_caller]
fn check_moments(courses: &[TimeCourse], name: &str, row: usize, [mean, variance]: [f64; 2]) {
    let draws: Vec<f64> = courses.iter().map(|it| it.column(name).unwrap()[row]).collect();
    assert_moments(&draws, mean, variance);
}

#[test]
fn a_rate_that_reads_the_time_makes_a_poisson_process() {
    let wave = |time: f64| 5.0 * (time - time.sin());
    for (law, times, means) in [
        ("5 * (1 - cos(time))", [1.0, 7.0], [wave(1.0), wave(7.0)]),
        ("500 * exp(-((time - 700) / 0.01)^2)", [700.0, 1e4], [2.5 * PI.sqrt(), 5.0 * PI.sqrt()]),
        ("max(0, 3 * sin(time))", [5.0, 4.0 * PI], [6.0, 12.0]),
        ("piecewise(time - 2, time > 2, 0)", [3.0, 6.0], [0.5, 8.0]),
    ] {
        let courses = runs(&model(&format!("{EMPTY}; -> N @ {law}")), &at(&times), RUNS);
        (0..2).for_each(|row| check_moments(&courses, "N", row, [means[row]; 2]));
    }
}

#[test]
fn firings_come_where_the_hazard_says() {
    // The same random numbers make the same process on another clock, so this tests each time and not a moment.
    let firings = |text: &str, end| {
        let course = runs(&model(&format!("{EMPTY}; {text}")), &Simulation::new(end), 1).remove(0);
        let (time, count) = (course.time(), course.column("N").unwrap());
        (1..time.len()).filter(|&row| count[row] > count[row - 1]).map(|row| time[row]).collect::<Vec<_>>()
    };
    let steady = firings("x = 1; x' = 0; -> N @ x", 4f64.exp() - 1.0);
    assert!(steady.len() > 30);
    for text in ["-> N @ exp(time)", "x = 1; x' = x; -> N @ x"] {
        assert_close(&firings(text, 4.0).into_iter().map(f64::exp_m1).collect::<Vec<_>>(), &steady);
    }
}

#[test]
fn the_channel_is_picked_at_the_time_of_the_firing() {
    let text = format!("{EMPTY}; amount A in V = 20; A -> N @ A * exp(-time); A -> @ A * (1 - exp(-time))");
    check_moments(&runs(&model(&text), &at(&[30.0]), RUNS), "N", 0, [10.0, 5.0]);
}

#[test]
fn deaths_slow_down_in_a_growing_compartment() {
    let text = "compartment V = 1; V' = V; species A in V = 40; A -> @ A";
    let (courses, survival) = (runs(&model(text), &at(&[2.0]), RUNS), (-2f64).exp_m1().exp());
    check_moments(&courses, "A", 0, [40.0 * survival, 40.0 * survival * (1.0 - survival)]);
    let value = |name| courses[0].column(name).unwrap()[0];
    assert_close(&[value("V"), value("[A]")], &[2f64.exp(), value("A") / 2f64.exp()]);
}

#[test]
fn a_rate_rule_integrates_a_count() {
    let model = model(&format!("{EMPTY}; x = 0; x' = N; -> N @ 3"));
    check_moments(&runs(&model, &at(&[2.0]), RUNS), "x", 0, [6.0, 8.0]);

    let course = runs(&model, &Simulation::new(5.0), 1).remove(0);
    let (time, count) = (course.time(), course.column("N").unwrap());
    let area = (0..time.len()).scan(0.0, |area, row| {
        *area += row.checked_sub(1).map_or(0.0, |last| count[last] * (time[row] - time[last]));
        Some(*area)
    });
    assert!(time.len() > 1000 && time.is_sorted());
    assert_close(&course.column("x").unwrap(), &area.collect::<Vec<_>>());
}

#[test]
fn an_event_on_a_drifting_state_fires_on_time() {
    let text = format!("{EMPTY}; x = 1; x' = x; k = 4; when = 0; -> N @ k; at x > 5: k = 0 & when = time");
    let courses = runs(&model(&text), &at(&[3.0]), RUNS);
    check_moments(&courses, "N", 0, [4.0 * 5f64.ln(); 2]);
    courses.iter().for_each(|course| assert_close(&course.column("when").unwrap(), &[5f64.ln()]));
}

#[test]
fn a_state_that_only_a_count_drives_triggers_an_event() {
    let text = "compartment V = 1; amount A in V = 1; amount N in V = 0; A -> N @ A; x = 0; x' = N; \
                first = 0; second = 0; at N == 1: first = time; at x >= 2: second = time";
    let courses = runs(&model(text), &at(&[50.0]), RUNS);
    check_moments(&courses, "first", 0, [1.0, 1.0]);
    for course in &courses {
        assert_close(&course.column("second").unwrap(), &[course.column("first").unwrap()[0] + 2.0]);
    }
}

#[test]
fn a_firing_may_carry_a_count_across_a_moving_threshold() {
    let text = format!("{EMPTY}; x = 0.5; x' = 1 + 0 * x; -> N @ piecewise(1e4, N < x, 0)");
    let course = runs(&model(&text), &at(&[1.0, 2.0, 20.0]), 1).remove(0);
    assert_eq!(course.column("N").unwrap(), [2.0, 3.0, 21.0]);
}

#[test]
fn an_infusion_of_a_catalyst_raises_the_rate_smoothly() {
    let model = model(&format!("{EMPTY}; amount D in V = 0; -> N @ D"));
    let simulation = at(&[3.0]).with_dose(Dose::new("D", 4.0).over(2.0));
    check_moments(&runs(&model, &simulation, RUNS), "N", 0, [8.0; 2]);
}

#[test]
fn infused_particles_decay_ever_faster() {
    // One that arrives at the time `s` is left at the time `t` with the chance `(1 + s) / (1 + t)`.
    let model = model(&format!("{EMPTY}; N -> @ N / (1 + time)"));
    let courses = runs(&model, &at(&[1.0, 4.0]).with_dose(Dose::new("N", 20.0).over(2.0)), RUNS);
    check_moments(&courses, "N", 0, [7.5; 2]);
    check_moments(&courses, "N", 1, [8.0; 2]);
}

#[test]
fn a_stoichiometry_may_read_a_count() {
    let text = sbml(&format!("{EMPTY}; n := N + 1; -> N @ 1"));
    let text = text.replacen("stoichiometry='1' constant='true'", "id='n' constant='false'", 1);
    let counts = finals(Model::from_sbml(&text).unwrap(), &Simulation::new(3.0), "N", RUNS);
    let doublings: Vec<f64> = counts.iter().map(|count| (count + 1.0).log2()).collect();
    assert_distribution(&doublings, poisson(3.0));
}

#[test]
fn a_course_depends_on_neither_the_run_before_nor_the_rows() {
    let model = model(&format!("{EMPTY}; x = 0; x' = N - x; -> N @ 50 / (1 + x); N -> @ N; at x > 6: x = 0"));
    let last = |times: &[f64], indices| {
        let courses = run_points(&Plan::new(&model, &at(times)).unwrap(), indices, || None);
        courses.last().unwrap().column("x").unwrap().pop()
    };
    assert_eq!(last(&[9.0], 0..3), last(&[0.1, 2.0, 9.0], 2..3));
}

#[test]
fn moles_are_counted_in_particles_and_never_go_below_zero() {
    let model =
        in_moles("compartment V = 1; amount A in V = 0; init A = 5 / 6.02214179e23; A + A -> @ 1e-22 * time");
    let left = runs(&model, &at(&[5.0]), 1)[0].column("A").unwrap()[0];
    assert_eq!(left, 1.0 / AVOGADRO);
}

#[test]
fn a_rate_that_decays_to_zero_is_not_taken_for_negative() {
    let text = format!("{EMPTY}; x = 1; x' = -1000 * x; -> N @ 3000 * x");
    check_moments(&runs(&model(&text), &at(&[100.0]), 300), "N", 0, [3.0; 2]);
}

#[test]
fn faults_between_firings_are_named() {
    for (text, part) in [
        ("-> N @ 1e-3 * cos(time)", "the negative propensity"),
        ("-> N @ 1e-3 * (time - 4) * (time - 7)", "the negative propensity"),
        ("-> N @ sqrt(1 - time)", "the reaction `r0`"),
        ("x = 1; x' = x^2; -> N @ 1", "`x` is"),
        ("-> N @ 1e15 * (1 + time)", "too many for an exact run"),
    ] {
        let outcome = try_run(&model(&format!("{EMPTY}; {text}")), &at(&[10.0]), &ssa(1));
        let message = outcome.map(|_| text).unwrap_err().to_string();
        assert!(message.contains(part), "{message}");
    }
}
