//! Amounts near 0, and all that a simulation may hold.

use kinetra_expr::parse_formula;
use kinetra_sim::{Change, Dose, Method, Plan, Settings, Simulation};

use super::{Sample, replicates, replicates_with};
use crate::lanes::scan;
use crate::shorthand::{model, sbml, try_run, with_method};

const DECAY: &str = "compartment V = 1; amount A in V = 400; k = 1; A -> @ k * A";

#[test]
fn totals_hold_and_no_amount_is_negative() {
    let enzyme = "compartment V = 1; amount S in V = 30; amount E in V = 2; amount C in V = 0; amount P in V = 0; \
                  S + E -> C @ 10 * S * E - 100 * C; C -> E + P @ 5 * C";
    for course in replicates(enzyme, &Simulation::new(20.0).with_steps(40), 20) {
        let [s, e, c, p] = ["S", "E", "C", "P"].map(|id| course.column(id).unwrap());
        assert!([&s, &e, &c, &p].into_iter().flatten().all(|&count| count >= 0.0));
        for row in 0..=40 {
            assert!((e[row] + c[row] - 2.0).abs() < 1e-6 && (s[row] + c[row] + p[row] - 30.0).abs() < 1e-6);
        }
        assert_eq!((s[40], c[40]), (0.0, 0.0));
    }
}

#[test]
fn a_population_that_has_died_out_stays_so() {
    let text = "compartment V = 1; amount A in V = 10; -> A @ A; A -> @ 2 * A";
    for course in replicates(text, &Simulation::new(40.0).with_steps(80), 200) {
        let counts = course.column("A").unwrap();
        let last = counts.iter().position(|&count| count == 0.0).unwrap();
        assert!(counts[last..].iter().all(|&count| count == 0.0));
    }
}

#[test]
fn a_reaction_stops_when_its_reactant_runs_out() {
    let text = "compartment V = 1; amount A in V = 50; amount B in V = 0; amount C in V = 0; \
                A -> B @ 100; B -> C @ 1e4 * B";
    for course in replicates(text, &Simulation::new(2.0).with_times([2.0]), 20) {
        let [a, b, c] = ["A", "B", "C"].map(|id| course.column(id).unwrap()[0]);
        assert!(a >= 0.0 && b >= 0.0 && (a + b + c - 50.0).abs() < 1e-6 && b < 1e-6, "{a}, {b}, {c}");
    }
}

#[test]
fn an_overdraft_that_no_reaction_can_cover_is_owed_with_a_warning() {
    let text = "compartment V = 1; amount A in V = 0; amount B in V = 0; A -> B @ A";
    let overdrawn = |count: f64| {
        let simulation = Simulation::new(2.0).with_change(Change::at(1.0).set("A", count)).with_times([2.0]);
        replicates(text, &simulation, 1).remove(0)
    };
    let course = overdrawn(-0.5);
    assert_eq!(["A", "B"].map(|id| course.column(id).unwrap()[0]), [0.0; 2]);
    let [warning] = course.warnings() else { panic!("{:?}", course.warnings()) };
    assert!(
        ["particles more of `A`", "by the time 2", "`ssa`"].iter().all(|it| warning.contains(it)),
        "{warning}"
    );
    assert!(overdrawn(-1e-3).warnings().is_empty());
}

#[test]
fn a_cascade_of_complexes_starts_from_nothing() {
    let species: String =
        (1..=8).map(|it| format!("amount X{it} in V = 0; amount Y{it} in V = 0;")).collect();
    let stage = |it: usize| {
        let (x, y, next) = (format!("X{it}"), format!("Y{it}"), format!("X{}", it + 1));
        format!("{x} -> {y} @ 10 * ({x} - {y}); {x} + {y} -> {next} @ 1e-9 * {x} * {y} - {next};")
    };
    let stages: String = (0..8).map(stage).collect();
    let text = format!("compartment V = 1; amount X0 in V = 1e12; amount Y0 in V = 0; {species} {stages}");
    for course in replicates(&text, &Simulation::new(1.0).with_steps(1), 3) {
        let count = |id: String| course.column(&id).unwrap()[1];
        let total: f64 =
            (0..=8).map(|it| f64::from(1 << it) * (count(format!("X{it}")) + count(format!("Y{it}")))).sum();
        assert!((total / 1e12 - 1.0).abs() < 1e-10 && course.warnings().is_empty(), "{total}");
    }
}

#[test]
fn a_law_may_dip_below_zero_between_whole_counts() {
    let species = "compartment V = 1; amount A in V = 9; amount B in V = 0";
    for reactions in ["A + A -> B @ A * (A - 1)", "-> B @ 5 * (20 - B); B -> @ 0.2 * B"] {
        let model =
            sbml(&format!("{species}; {reactions}")).replace("reversible='true'", "reversible='false'");
        let model = kinetra_sim::Model::from_sbml(&model).unwrap();
        for seed in 0..100 {
            let mut settings = with_method(Method::Langevin);
            settings.seed = seed;
            let course = try_run(&model, &Simulation::new(10.0).with_steps(10), &settings).unwrap();
            assert!(
                ["A", "B"].into_iter().flat_map(|id| course.column(id).unwrap()).all(|count| count >= 0.0)
            );
        }
    }
}

#[test]
fn doses_changes_and_timed_events_are_on_time() {
    let simulation = Simulation::new(3.0)
        .with_dose(Dose::new("A", 200.0).at(1.0).over(0.5))
        .with_change(Change::at(0.75).set("k", 0.0))
        .with_times([3.0]);
    let courses = replicates(&format!("{DECAY}; at time >= 2: A = 2 * A"), &simulation, super::MANY);
    let survival = (-0.75_f64).exp();
    let (mean, variance) = (400.0 * survival + 200.0, 400.0 * survival * (1.0 - survival) + 200.0);
    Sample::of(&courses, "A", 0).check(2.0 * mean, 4.0 * variance, "A");
}

#[test]
fn a_trigger_on_a_count_fires_at_its_first_passage() {
    let text = "compartment V = 1; amount A in V = 0; T = 0; -> A @ 100; at A >= 100 && T == 0: T = time";
    let courses = replicates(text, &Simulation::new(2.0).with_times([2.0]), super::MANY / 5);
    Sample::of(&courses, "T", 0).check(1.0, 0.01, "T");
}

#[test]
fn a_rate_rule_integrates_the_noisy_path() {
    let text = "compartment V = 1; amount A in V = 100; area = 0; area' = A; -> A @ 300";
    let courses = replicates(text, &Simulation::new(2.0).with_times([2.0]), super::MANY);
    Sample::of(&courses, "area", 0).check(800.0, 800.0, "area");
}

#[test]
fn a_stoichiometry_may_be_fractional() {
    let text = sbml("compartment V = 1; amount A in V = 100; -> A @ 100").replace("try='1'", "try='0.25'");
    let (model, mut settings) =
        (kinetra_sim::Model::from_sbml(&text).unwrap(), with_method(Method::Langevin));
    let plan = Plan::new(&model, &Simulation::new(4.0).with_times([4.0])).unwrap();
    let run = |seed| {
        settings.seed = seed;
        plan.run(&settings, &|| false).unwrap()
    };
    Sample::of(&(0..1000).map(run).collect::<Vec<_>>(), "A", 0).check(200.0, 25.0, "A");
}

#[test]
fn an_observer_sees_the_whole_path() {
    let mut plan =
        Plan::new(&model(DECAY), &Simulation::new(20.0).with_dose(Dose::new("A", 100.0).at(1.0))).unwrap();
    plan.vary("k", None).unwrap();
    plan.without_rows();
    plan.observe(&[parse_formula("A").unwrap()]).unwrap();
    let outcomes = scan(&plan, &with_method(Method::Langevin), &[1.0; 2000], true);
    // It is the sum of the lifetimes.
    Sample(outcomes.into_iter().map(|it| it.unwrap().observed()[0]).collect())
        .check(500.0, 500.0, "the area");
}

#[test]
fn the_default_output_resolves_the_path_and_its_jumps() {
    let text = format!("{DECAY}; amount B in V = 1000; B -> @ 1e4 * B; at A < 100: A = 400");
    let course = &replicates(&text, &Simulation::new(2.0), 1)[0];
    let (times, counts) = (course.time(), course.column("A").unwrap());
    assert!((1000..2500).contains(&times.len()) && times.is_sorted(), "{}", times.len());
    assert!(times[0] == 0.0 && times[1] < 1e-5 && times[times.len() - 1] == 2.0);
    let twice: Vec<usize> = (1..times.len()).filter(|&row| times[row - 1] == times[row]).collect();
    assert!(
        matches!(twice[..], [row] if (99.0..100.0).contains(&counts[row - 1]) && counts[row] == 400.0),
        "{twice:?}"
    );
}

#[test]
fn a_replicate_depends_on_the_seed_and_its_index_alone() {
    let text = "compartment V = 1; amount A in V = 50; amount B in V = 0; A + A -> B @ 0.1 * A^2 - B; at B > 18: A = 50";
    let run = |count, adjust: fn(&mut Settings)| {
        let mut settings = with_method(Method::Langevin);
        adjust(&mut settings);
        let courses = replicates_with(text, &Simulation::new(1.0).with_steps(4), &settings, count);
        courses.into_iter().map(|course| course.into_values().1).collect::<Vec<_>>()
    };
    let three = run(3, |_| ());
    assert_eq!(three[..2], run(2, |it| it.compiled = false));
    assert!(three[0] != three[1] && three[0] != run(1, |it| it.seed = 1)[0]);
}

#[test]
fn failures_name_their_cause() {
    let message = |text: &str, adjust: fn(&mut Settings)| {
        let mut settings = with_method(Method::Langevin);
        adjust(&mut settings);
        let model = model(&format!("compartment V = 1; amount A in V = 100; {text}"));
        try_run(&model, &Simulation::new(5.0).with_steps(1), &settings).unwrap_err().to_string()
    };
    let cases = [
        (message("k = -1; A -> @ k * A", |_| ()), &["`r0`", "negative propensity"][..]),
        (message("-> A @ A^2", |_| ()), &["`A`", "explodes"]),
        (message("A -> @ sqrt(1 - time) * A", |_| ()), &["`r0`", "NaN"]),
        (message("A -> @ A; at time > 1: A = -5", |_| ()), &["`A`", "negative amount"]),
        (message("A -> @ A", |it| it.maximum_num_steps = Some(10)), &["10 steps", "`maximum_num_steps`"]),
    ];
    for (message, parts) in cases {
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
    let plan = Plan::new(&model(DECAY), &Simulation::new(1.0).with_steps(1)).unwrap();
    let (mut settings, polls) = (with_method(Method::Langevin), std::sync::atomic::AtomicUsize::new(0));
    settings.maximum_time_step = Some(1e-9);
    let error =
        plan.run(&settings, &|| polls.fetch_add(1, std::sync::atomic::Ordering::Relaxed) > 10).unwrap_err();
    assert_eq!(error.kind(), kinetra_sim::ErrorKind::Interrupted);
}
