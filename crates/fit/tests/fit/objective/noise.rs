//! The noise models and the losses.

use std::f64::consts::{LN_10, TAU};

use kinetra_fit::{Loss, NoiseDistribution, Override, Problem, Scale};

use super::{DECAY, changed, evaluate, measurement, problem};
use crate::shorthand::assert_close;

/// A measurement of 5, of what is simulated as `mean` = 2 with the noise `sigma` = 0.5.
fn one_datum() -> Problem {
    let mut problem = problem(DECAY, &[("mean", 2.0), ("sigma", 0.5)], "mean", &[]);
    problem.observables[0].noise = "sigma".to_owned();
    problem.measurements = vec![measurement(0.0, 5.0)];
    problem
}

#[test]
fn each_noise_model_has_its_density_and_its_information() {
    // The scale, the difference on it, and the derivatives of the linear scale at the datum and at the mean.
    let scales = [
        (Scale::Linear, 3.0, 1.0, 1.0),
        (Scale::Log, 2.5_f64.ln(), 5.0, 2.0),
        (Scale::Log10, 2.5_f64.log10(), 5.0 * LN_10, 2.0 * LN_10),
    ];
    for (scale, difference, at_datum, at_mean) in scales {
        let residual: f64 = difference / 0.5;
        let normal = (-0.5 * residual * residual).exp() / (0.5 * TAU.sqrt());
        let laplace = (-residual).exp() / (2.0 * 0.5);
        for (distribution, density, of_noise) in
            [(NoiseDistribution::Normal, normal, 2.0), (NoiseDistribution::Laplace, laplace, 1.0)]
        {
            let mut problem = one_datum();
            (problem.observables[0].scale, problem.observables[0].distribution) = (scale, distribution);
            let result = evaluate(&problem);
            let llh = (density / at_datum).ln();
            assert_close(&[result.llh, result.cost, result.chi2], &[llh, -llh, residual * residual]);
            assert_close(
                &[result.simulations[0], result.sigmas[0], result.residuals[0]],
                &[2.0, 0.5, residual],
            );
            assert_close(&result.curvature, &[4.0 / (at_mean * at_mean), 0.0, 0.0, 4.0 * of_noise]);
        }
    }
}

#[test]
fn a_weight_counts_like_repeats() {
    let (mut weighted, mut repeated) = (one_datum(), one_datum());
    weighted.measurements[0].weight = 3.0;
    repeated.measurements = vec![measurement(0.0, 5.0); 3];
    let [weighted, repeated] = [weighted, repeated].map(|problem| evaluate(&problem));
    assert_close(&[weighted.llh, weighted.chi2], &[repeated.llh, repeated.chi2]);
    assert_close(&weighted.curvature, &repeated.curvature);
}

#[test]
fn a_measurement_without_weight_cannot_fail() {
    let mut problem = problem(DECAY, &[("k", 1.0)], "x / time", &[0.0, 1.0]);
    problem.measurements[0].weight = 0.0;
    assert_close(&[evaluate(&problem).chi2], &[(1.0 - (-1.0_f64).exp()).powi(2)]);
}

#[test]
fn each_loss_has_its_value_and_its_weight() {
    // The residual is 6.
    let losses = [
        (Loss::LeastSquares, 18.0, 1.0),
        (Loss::Huber(7.0), 18.0, 1.0),
        (Loss::Huber(2.0), 10.0, 1.0 / 3.0),
        (Loss::SoftL1(2.0), 4.0 * (10.0_f64.sqrt() - 1.0), 0.1_f64.sqrt()),
        (Loss::Cauchy(2.0), 2.0 * 10.0_f64.ln(), 0.1),
    ];
    for (loss, cost, share) in losses {
        let mut problem = changed(one_datum(), |it| it.loss = loss);
        problem.parameters[1].estimate = false;
        problem.measurements[0].weight = 2.0;
        let result = evaluate(&problem);
        assert_close(
            &[result.cost, result.chi2, result.curvature[0]],
            &[2.0 * cost, 72.0, 2.0 * share * 4.0],
        );
    }
}

#[test]
fn the_noise_may_read_the_observable_the_states_and_the_time() {
    let mut problem = problem(DECAY, &[("k", 0.5), ("gain", 3.0), ("share", 0.2)], "gain * x", &[2.0]);
    problem.observables[0].noise = "share * seen + x + time / 10".to_owned();
    let x = (-1.0_f64).exp();
    let (result, sigma) = (evaluate(&problem), 1.6 * x + 0.2);
    assert_close(&result.sigmas, &[sigma]);

    let (of_mean, of_sigma) = ([-6.0 * x, x, 0.0], [-3.2 * x, 0.2 * x, 3.0 * x]);
    let entry = |i: usize| {
        (of_mean[i / 3] * of_mean[i % 3] + 2.0 * of_sigma[i / 3] * of_sigma[i % 3]) / (sigma * sigma)
    };
    for (actual, expected) in result.curvature.iter().zip((0..9).map(entry)) {
        assert!((actual - expected).abs() <= 1e-5 * expected.abs(), "{actual}, expected {expected}");
    }

    problem.loss = Loss::SoftL1(1.0);
    problem.parameters[2].estimate = false;
    evaluate(&problem);
}

#[test]
fn each_measurement_fills_the_placeholders() {
    let mut problem = problem(DECAY, &[("k", 0.5), ("gain", 3.0)], "factor * x", &[0.0, 2.0]);
    let observable = &mut problem.observables[0];
    (observable.placeholders, observable.noise_placeholders) = (vec!["factor".into()], vec!["spread".into()]);
    observable.noise = "spread * factor".to_owned();
    let values =
        [[Override::Number(7.0), Override::Parameter(1)], [Override::Parameter(1), Override::Parameter(0)]];
    for (measurement, [factor, spread]) in problem.measurements.iter_mut().zip(values) {
        (measurement.overrides, measurement.noise_overrides) = (vec![factor], vec![spread]);
    }
    let result = evaluate(&problem);
    assert_close(&result.simulations, &[7.0, 3.0 * (-1.0_f64).exp()]);
    assert_close(&result.sigmas, &[21.0, 1.5]);
}
