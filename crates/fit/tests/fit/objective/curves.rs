//! The observables between their measurements.

use kinetra_fit::Override;
use kinetra_sim::{Change, Simulation};

use super::{DECAY, changed, objective, problem};
use crate::shorthand::assert_close;

#[test]
fn a_curve_has_the_grid_the_data_and_both_sides_of_a_change() {
    let mut problem = problem(DECAY, &[("k", 1.0)], "x", &[0.25, 2.0, f64::INFINITY]);
    problem.experiments[0].simulation =
        Simulation::new(1.0).with_change(Change::at_each([1.5, 9.0]).set("x", 3.0));
    let curves = objective(&problem).curves(&[2.0], 3, &|| false).unwrap();
    assert_eq!((curves.len(), &curves[0].measurements[..]), (1, &[0, 1][..]));
    assert_eq!(curves[0].times, [0.0, 0.25, 1.0, 1.5, 1.5, 2.0]);
    let decayed = |time: f64| (-2.0 * time).exp();
    assert_close(
        &curves[0].values,
        &[1.0, decayed(0.25), decayed(1.0), decayed(1.5), 3.0, 3.0 * decayed(0.5)],
    );
}

#[test]
fn each_experiment_and_each_set_of_overrides_has_its_curve() {
    let mut problem = problem(DECAY, &[("k", 0.0)], "gain * x", &[0.0, 4.0, 4.0, 2.0]);
    let observable = &mut problem.observables[0];
    (observable.placeholders, observable.noise_placeholders) = (vec!["gain".into()], vec!["spread".into()]);
    observable.noise = "spread".to_owned();
    for (measurement, [gain, spread]) in
        problem.measurements.iter_mut().zip([[2.0, 1.0], [2.0, 5.0], [3.0, 1.0], [2.0, 1.0]])
    {
        (measurement.overrides, measurement.noise_overrides) =
            (vec![Override::Number(gain)], vec![Override::Number(spread)]);
    }
    problem.experiments.push(changed(problem.experiments[0].clone(), |it| it.id = "replicate".to_owned()));
    problem.measurements[3].experiment = 1;

    let curves = objective(&problem).curves(&[0.0], 4, &|| false).unwrap();
    let summary: Vec<_> =
        curves.iter().map(|it| (it.experiment, &it.measurements[..], it.values[3], it.times[3])).collect();
    assert_eq!(summary, [(0, &[0, 1][..], 2.0, 4.0), (0, &[2], 3.0, 4.0), (1, &[3], 2.0, 2.0)]);
    assert_eq!(curves[0].sigmas, [1.0, 1.0, 5.0, 5.0]);
}
