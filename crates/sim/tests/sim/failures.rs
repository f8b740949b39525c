//! What a model that cannot run is told.

use kinetra_sim::{Change, ErrorKind, Plan, Settings, Simulation, Value};

use crate::shorthand::{METHODS, check_failure, model, try_run, with_method};

#[test]
fn faults_of_the_math_name_their_place() {
    let any = Simulation::new(1.0);
    check_failure("x = 0; x' = k", &any, &["line 3", "`k` is not defined"]);
    check_failure("a = ?; b = ?; a := b; b := a + 1", &any, &["`a` reads `b` reads `a`"]);
    check_failure("x = 0; x' = 1; x := 2", &any, &["assignment rule and a rate rule"]);
    check_failure("x = 0; x' = f(1)", &any, &["`f` is not defined"]);
    check_failure("function f(a) = f(a); x = 0; x' = f(1)", &any, &["`f` calls itself"]);
    check_failure("function f(a) = a; x = 0; x' = f(1, 2)", &any, &["takes 1 argument, not 2"]);
}

#[test]
fn functions_that_expand_without_measure_are_refused() {
    let doubling =
        |level| format!("function f{level}(a) = f{0}(a + {level}) * f{0}(a * {level}.5);", level - 1);
    let text =
        format!("function f0(a) = a; {} x = 0; x' = f60(x)", (1..=60).map(doubling).collect::<String>());
    assert!(crate::shorthand::try_model(&text).unwrap_err().to_string().contains("expand past the limit"));
}

#[test]
fn a_failed_integration_names_the_time_and_the_culprit() {
    let any = Simulation::new(5.0);
    check_failure("x = 1; x' = x^2", &any, &["at the time ", "`x` is", "explodes"]);
    let text = "compartment V = 1; species S in V = 1; S -> @ 1; -> S @ 1e-30 * ln(2 - time)";
    check_failure(text, &any, &["at the time 2", "the reaction `r1`"]);
    let text = "compartment V = 1; species S in V = 1; S -> @ S";
    check_failure(text, &any.clone().with_change(Change::at(1.0).set("V", 0.0)), &["`V` has the size 0"]);
    check_failure(text, &any.with_change(Change::at(1.0).set("S", Value::formula("1 / 0"))), &["`S` is inf"]);
}

#[test]
fn limits_on_the_steps_are_the_users_to_set() {
    let (oscillator, long) = (model("x = 1; y = 0; x' = y; y' = -x"), Simulation::new(5000.0).with_steps(1));
    for mut settings in METHODS.map(with_method) {
        let failure = |settings: &Settings| try_run(&oscillator, &long, settings).unwrap_err().to_string();
        assert!(try_run(&oscillator, &long, &settings).unwrap().statistics().steps > 2000);
        settings.maximum_num_steps = Some(500);
        assert!(failure(&settings).contains("`maximum_num_steps`"));
        assert!(try_run(&oscillator, &Simulation::new(100.0).with_steps(100), &settings).is_ok());
        (settings.maximum_num_steps, settings.minimum_time_step) = (None, Some(5.0));
        assert!(failure(&settings).contains("`minimum_time_step`"));
    }
}

#[test]
fn a_run_that_could_never_end_is_given_up() {
    check_failure(
        "x = 1; y = 0; x' = 1e12 * y; y' = -1e12 * x",
        &Simulation::new(100.0).with_steps(1),
        &["too short ever"],
    );
    check_failure(
        "x = 0; x' = floor(1e15 * time)",
        &Simulation::new(1.0).with_steps(1),
        &["keeps switching"],
    );
}

#[test]
fn too_much_output_is_refused_at_once() {
    check_failure("x = 0", &Simulation::new(1.0).with_steps(usize::MAX), &["exceed the limit"]);
}

#[test]
fn an_interrupt_stops_a_run() {
    let plan =
        Plan::new(&model("x = 1; y = 0; x' = y; y' = -x"), &Simulation::new(1e9).with_steps(1)).unwrap();
    assert_eq!(plan.run(&Settings::default(), &|| true).unwrap_err().kind(), ErrorKind::Interrupted);
}
