//! The choice of a method.

use kinetra_sim::{Method, Settings, Simulation};

use crate::shorthand::{METHODS, model, try_run, with_method};

const DECAY: &str = "x = 1; x' = -x * x";

/// The method whose run is that of `auto`, bit for bit.
fn chosen(text: &str, adjust: impl Fn(&mut Settings)) -> Method {
    let run = |method| {
        let mut settings = with_method(method);
        adjust(&mut settings);
        let course = try_run(&model(text), &Simulation::new(5.0).with_steps(10), &settings);
        course.ok().map(|course| course.into_values())
    };
    let automatic = run(Method::Auto);
    assert!(automatic.is_some());
    METHODS.into_iter().find(|&method| run(method) == automatic).unwrap()
}

#[test]
fn the_tolerance_decides_between_radau_and_rosenbrock() {
    assert_eq!(chosen(DECAY, |_| {}), Method::Radau);
    assert_eq!(chosen(DECAY, |settings| settings.relative_tolerance = 1e-6), Method::Radau);
    assert_eq!(chosen(DECAY, |settings| settings.relative_tolerance = 1e-5), Method::Rosenbrock);
}

#[test]
fn the_bdf_takes_what_the_others_do_not_suit() {
    assert_eq!(chosen(DECAY, |settings| settings.maximum_bdf_order = 3), Method::Bdf);
    assert_eq!(chosen("x = 1; x' = -delay(x, 1)", |_| {}), Method::Bdf);
    assert_eq!(chosen("x = 1; y = 1; x' = -y; 0 = y - x * x", |_| {}), Method::Bdf);
}

#[test]
fn radau_names_what_it_does_not_take() {
    for (text, feature) in
        [("x = 1; x' = -delay(x, 1)", "`delay`"), ("x = 1; y = 1; x' = -y; 0 = y - x", "algebraic")]
    {
        let error = try_run(&model(text), &Simulation::new(1.0), &with_method(Method::Radau)).unwrap_err();
        assert!(
            error.to_string().contains(&format!("`radau` does not take a model with {feature}")),
            "{error}"
        );
    }
}

#[test]
fn a_state_grows_back_from_far_below_its_tolerance() {
    // x = exp(t^2 / 2 - 10 t) falls to 2e-22.
    let text = "x = 1; drug = 10; drug' = -1; x' = x * (1 - drug) - x";
    let course =
        try_run(&model(text), &Simulation::new(20.0).with_times([20.0]), &Settings::default()).unwrap();
    assert!((course.column("x").unwrap()[0] - 1.0).abs() < 1e-4);
}
