//! Standard errors, profiles and bands against the closed forms of linear regression.

use kinetra_fit::{
    EndKind, Loss, NoiseDistribution, Problem, Profile, Profiling, Scale, Uncertainty, fisher_uncertainty,
    prediction_bands, profile_likelihoods,
};
use kinetra_sim::ErrorKind;

use crate::objective::{changed, objective, problem};
use crate::optimize::{assert_near, fit};

const NORMAL_95: f64 = 1.959_963_984_540_054;
/// With three degrees of freedom.
const STUDENT_95: f64 = 3.182_446_305_284;
/// Of the intercept and the slope in `line`.
const OPTIMUM: [f64; 2] = [4.0, 2.0];
/// The sum of the squares of the residuals there.
const SQUARES: f64 = 0.14;

/// Five points around `4 + 2 t` with a noise of 0.5.
fn line(formula: &str, parameters: &[(&str, f64)]) -> Problem {
    let mut line = problem("x = 0; x' = 1", parameters, formula, &[0.0, 1.0, 2.0, 3.0, 4.0]);
    for (measurement, residual) in line.measurements.iter_mut().zip([0.2, -0.1, -0.2, -0.1, 0.2]) {
        measurement.value = 4.0 + 2.0 * measurement.time + residual;
    }
    line.observables[0].noise = "0.5".into();
    line
}

fn regression() -> Problem {
    line("a + b * x", &[("a", 1.0), ("b", 1.0)])
}

/// The problem with each kind of noise, with its standard deviation and its quantile.
fn regressions() -> [(Problem, f64, f64); 2] {
    let squares = changed(regression(), |it| it.loss = Loss::LeastSquares);
    [(regression(), 0.5, NORMAL_95), (squares, (SQUARES / 3.0).sqrt(), STUDENT_95)]
}

fn errors(sigma: f64) -> [f64; 2] {
    [0.6_f64, 0.1].map(|variance| sigma * variance.sqrt())
}

fn uncertainty(problem: &Problem, values: &[f64]) -> Uncertainty {
    fisher_uncertainty(&objective(problem), values, &|| false).unwrap()
}

fn profiles(problem: &Problem, values: &[f64]) -> Vec<Profile> {
    profile_likelihoods(&objective(problem), values, &Profiling::default(), &|| false).unwrap()
}

#[test]
fn standard_errors_are_those_of_a_regression_on_every_scale() {
    for (mut problem, sigma, _) in regressions() {
        (problem.parameters[1].scale, problem.parameters[1].lower) = (Scale::Log10, 0.01);
        assert_near(&fit(&problem, 2, |_| ()).best().unwrap().values, &OPTIMUM, 1e-5);
        let (found, [a, b]) = (uncertainty(&problem, &OPTIMUM), errors(sigma));
        assert_near(&found.standard_errors, &[a, b], 1e-7);
        assert_near(&found.scaled_standard_errors, &[a, b / 2.0 / std::f64::consts::LN_10], 1e-7);
        assert_near(&found.correlations[0], &[1.0, -(2.0_f64 / 3.0).sqrt()], 1e-7);
        assert!(found.unidentifiable.is_empty() && found.at_bound.is_empty());
    }
}

#[test]
fn profiles_of_a_regression_are_its_parabolas() {
    for (problem, sigma, quantile) in regressions() {
        for ((profile, centre), error) in profiles(&problem, &OPTIMUM).iter().zip(OPTIMUM).zip(errors(sigma))
        {
            let ends = [centre - quantile * error, centre + quantile * error];
            assert_near(&[profile.lower.value, profile.upper.value], &ends, 1e-5);
            assert_eq!([profile.lower.kind, profile.upper.kind], [EndKind::Threshold; 2]);
            assert!(profile.better.is_none() && (11..30).contains(&profile.points.len()));
        }
    }
}

#[test]
fn the_profile_of_a_mean_with_unknown_noise_is_no_parabola() {
    let mut problem = line("a + 2 * x", &[("a", 1.0), ("s", 1.0)]);
    problem.observables[0].noise = "s".into();
    (problem.parameters[1].scale, problem.parameters[1].lower) = (Scale::Log, 1e-3);
    let variance = SQUARES / 5.0;
    let mean = &profiles(&problem, &[4.0, variance.sqrt()])[0];
    let half_width = (variance * (NORMAL_95.powi(2) / 5.0).exp_m1()).sqrt();
    assert_near(&[4.0 - mean.lower.value, mean.upper.value - 4.0], &[half_width; 2], 2e-4);
}

#[test]
fn bands_are_the_hyperbolas_of_a_regression() {
    for (problem, sigma, quantile) in regressions() {
        let band = &prediction_bands(&objective(&problem), &OPTIMUM, 0.95, 9, &|| false).unwrap().curves[0];
        let edge = |side: f64, noise: f64| -> Vec<f64> {
            let width = |t: f64| quantile * sigma * (noise + 0.2 + (t - 2.0).powi(2) / 10.0).sqrt();
            band.times.iter().map(|&t| 4.0 + 2.0 * t + side * width(t)).collect()
        };
        assert_eq!(band.times.len(), 9);
        assert_near(&band.lower, &edge(-1.0, 0.0), 1e-5);
        assert_near(&band.upper, &edge(1.0, 0.0), 1e-5);
        assert_near(&band.prediction_lower, &edge(-1.0, 1.0), 1e-5);
        assert_near(&band.prediction_upper, &edge(1.0, 1.0), 1e-5);
    }
}

#[test]
fn bands_follow_the_scale_and_the_shape_of_the_noise() {
    let mut problem = problem("x = 1", &[("a", 1.0)], "a", &[1.0; 10_000]);
    let observable = &mut problem.observables[0];
    (observable.scale, observable.distribution) = (Scale::Log, NoiseDistribution::Laplace);
    let band = &prediction_bands(&objective(&problem), &[1.0], 0.95, 2, &|| false).unwrap().curves[0];
    assert_near(&[band.prediction_lower[0], band.prediction_upper[0]], &[0.05, 20.0], 1e-3);
}

#[test]
fn a_product_is_unidentifiable_and_its_curve_is_not() {
    let mut problem = line("a + b * c * x", &[("a", 1.0), ("b", 1.0), ("c", 1.0)]);
    problem.parameters[1..]
        .iter_mut()
        .for_each(|it| (it.scale, it.lower, it.upper) = (Scale::Log10, 0.01, 10.0));
    let optimum = [4.0, 2.0, 1.0];
    let found = uncertainty(&problem, &optimum);
    assert_near(&found.standard_errors[..1], &errors(0.5)[..1], 1e-6);
    assert!(found.standard_errors[1..] == [f64::INFINITY; 2] && found.correlations[0][1].is_nan());
    let [direction] = &found.unidentifiable[..] else { panic!("{found:?}") };
    assert_near(&[direction[0], direction[1] * direction[2]], &[0.0, -0.5], 1e-6);

    // The lower end is where `c` runs into its bound.
    let profile = &profiles(&problem, &optimum)[1];
    assert_eq!((profile.upper.kind, profile.upper.value), (EndKind::Bound, 10.0));
    assert_near(&[profile.lower.value], &[(2.0 - NORMAL_95 * errors(0.5)[1]) / 10.0], 1e-4);

    let band = &prediction_bands(&objective(&problem), &optimum, 0.95, 3, &|| false).unwrap().curves[0];
    assert_near(&band.upper[4..], &[12.0 + NORMAL_95 * errors(0.5)[0]], 1e-5);
}

#[test]
fn a_parameter_that_hardly_matters_within_its_bounds_changes_no_band() {
    let upper = |problem: &Problem, values: &[f64]| {
        prediction_bands(&objective(problem), values, 0.95, 5, &|| false).unwrap().curves.remove(0).upper
    };
    let bent = line("a + b * x + 1e-8 * c * x^2", &[("a", 1.0), ("b", 1.0), ("c", 1.0)]);
    assert_near(&upper(&bent, &[4.0, 2.0, 50.0]), &upper(&regression(), &OPTIMUM), 1e-5);
}

#[test]
fn a_curve_that_the_data_do_not_limit_has_an_infinite_band() {
    let mut problem = problem("x = 1", &[("a", 1.0), ("b", 1.0)], "a + b * time * (1 - time)", &[0.0, 1.0]);
    problem.parameters[1].upper = f64::INFINITY;
    let band = &prediction_bands(&objective(&problem), &[1.0, 1.0], 0.95, 3, &|| false).unwrap().curves[0];
    assert_eq!(band.upper.iter().map(|edge| edge.is_finite()).collect::<Vec<_>>(), [true, false, true]);
}

#[test]
fn a_parameter_at_its_bound_is_held_and_its_interval_is_open() {
    let mut problem = regression();
    problem.parameters[1].upper = 1.9;
    let found = uncertainty(&problem, &[4.2, 1.9]);
    assert!(found.at_bound == [1] && found.standard_errors[1].is_nan());
    assert_near(&found.standard_errors[..1], &[0.5 / 5.0_f64.sqrt()], 1e-7);
    let slope = &profiles(&problem, &[4.2, 1.9])[1];
    assert_eq!((slope.upper.kind, slope.upper.value), (EndKind::Bound, 1.9));
    assert_near(&[slope.lower.value], &[2.0 - (NORMAL_95 * errors(0.5)[1]).hypot(0.1)], 1e-4);
}

#[test]
fn a_profile_reports_a_better_optimum_and_failures_in_its_way() {
    let better = profiles(&regression(), &[4.5, 2.0]).swap_remove(1).better.unwrap();
    assert!(better.cost < profiles(&regression(), &OPTIMUM)[1].optimum + 0.1);

    let walled = line("a + 2 * x + 1e-30 * sqrt(4.1 - a)", &[("a", 1.0)]);
    let upper = profiles(&walled, &[4.0])[0].upper;
    assert_eq!(upper.kind, EndKind::Failure);
    assert_near(&[upper.value], &[4.1], 1e-3);
}

#[test]
fn refuses_what_has_no_answer() {
    let mut exact = changed(regression(), |it| it.loss = Loss::LeastSquares);
    exact.measurements.truncate(2);
    let error = fisher_uncertainty(&objective(&exact), &OPTIMUM, &|| false).unwrap_err();
    assert!(error.to_string().contains("nothing to estimate the noise from"), "{error}");
    let error = prediction_bands(&objective(&regression()), &OPTIMUM, 95.0, 9, &|| false).unwrap_err();
    assert!(error.to_string().contains("the level is 95"), "{error}");
    let stopped = profile_likelihoods(&objective(&regression()), &OPTIMUM, &Profiling::default(), &|| true);
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Interrupted);
}
