//! The priors: their densities, their truncation and their quantiles.

use std::f64::consts::{LN_10, PI, TAU};

use kinetra_fit::{Order, Prior, PriorFamily, Scale};

use super::{DECAY, changed, evaluate, objective, parameter, problem};
use crate::shorthand::assert_close;

/// Each family, with its density at 3.
fn families() -> Vec<(Prior, f64)> {
    let (ln, exp) = (3.0_f64.ln(), f64::exp);
    vec![
        (Prior::new(PriorFamily::Cauchy, [1.0, 2.0]), 1.0 / (4.0 * PI)),
        (Prior::new(PriorFamily::ChiSquare, [4.0, 0.0]), 0.75 * exp(-1.5)),
        (Prior::new(PriorFamily::Exponential, [2.0, 0.0]), 0.5 * exp(-1.5)),
        (Prior::new(PriorFamily::Gamma, [3.0, 0.5]), 36.0 * exp(-6.0)),
        (Prior::new(PriorFamily::Gamma, [0.5, 2.0]), exp(-1.5) / (6.0 * PI).sqrt()),
        (Prior::new(PriorFamily::Laplace, [4.0, 2.0]), 0.25 * exp(-0.5)),
        (Prior::new(PriorFamily::LogLaplace, [0.0, 2.0]), exp(-ln / 2.0) / 12.0),
        (Prior::new(PriorFamily::LogNormal, [0.0, 2.0]), exp(-ln * ln / 8.0) / (6.0 * TAU.sqrt())),
        (Prior::new(PriorFamily::LogUniform, [0.5, 8.0]), 1.0 / (3.0 * 16.0_f64.ln())),
        (Prior::new(PriorFamily::Normal, [1.0, 2.0]), exp(-0.5) / (2.0 * TAU.sqrt())),
        (Prior::new(PriorFamily::Rayleigh, [2.0, 0.0]), 0.75 * exp(-1.125)),
        (Prior::new(PriorFamily::Uniform, [0.0, 8.0]), 0.125),
    ]
}

#[test]
fn each_family_adds_its_density_to_the_posterior() {
    for (prior, density) in families() {
        let mut problem = problem(DECAY, &[("k", 3.0)], "x", &[1.0]);
        problem.parameters[0].prior = Some(prior);
        let result = evaluate(&problem);
        let posterior = result.llh + density.ln();
        assert_close(
            &[result.log_prior, result.unnorm_log_posterior, result.cost],
            &[density.ln(), posterior, -posterior],
        );
    }
}

#[test]
fn a_truncated_density_integrates_to_the_share_of_its_quantile() {
    let far_tail = Prior::new(PriorFamily::Normal, [-30.0, 2.0]);
    let narrow = Prior::new(PriorFamily::Gamma, [3000.0, 0.001]);
    for prior in families().into_iter().map(|family| family.0).chain([far_tail, narrow]) {
        let prior = changed(prior, |it| it.is_truncated = true);
        let bounded = changed(parameter("k", 3.0), |it| (it.lower, it.upper) = (1.0, 6.0));
        for share in [0.1, 0.7, 0.999] {
            let width = (prior.sample(&bounded, share) - 1.0) / 4000.0;
            let density =
                |index| prior.log_density(&bounded, 1.0 + (f64::from(index) + 0.5) * width).value.exp();
            let integral = width * (0..4000).map(density).sum::<f64>();
            assert!((integral - share).abs() < 1e-5, "{prior:?}: {integral} is below the quantile {share}");
        }
    }
}

#[test]
fn draws_stay_within_the_bounds_and_the_support() {
    let unbounded =
        changed(parameter("k", 3.0), |it| (it.lower, it.upper) = (f64::NEG_INFINITY, f64::INFINITY));
    let normal = Prior::new(PriorFamily::Normal, [-1.0, 2.0]);
    assert_close(&[normal.sample(&unbounded, 0.975)], &[-1.0 + 2.0 * 1.959_963_985]);
    let uniform = Prior::new(PriorFamily::Uniform, [-5.0, 7.0]);
    assert_close(&[0.0, 1.0].map(|share| uniform.sample(&unbounded, share)), &[-5.0, 7.0]);
    assert_close(&[0.0, 0.5].map(|share| uniform.sample(&parameter("k", 3.0), share)), &[0.0, 3.5]);
    let outside = [[-2.0, -1.0], [200.0, 300.0]].map(|ends| Prior::new(PriorFamily::Uniform, ends));
    assert_close(&outside.map(|prior| prior.sample(&parameter("k", 3.0), 0.5)), &[0.0, 100.0]);
}

#[test]
fn a_prior_on_the_scale_is_a_density_of_the_scaled_value() {
    let mut problem = problem(DECAY, &[("other", 10.0)], "x", &[1.0]);
    let on_scale = changed(Prior::new(PriorFamily::Normal, [0.0, 2.0]), |it| it.on_parameter_scale = true);
    let other = &mut problem.parameters[0];
    (other.scale, other.lower, other.prior) = (Scale::Log10, 0.01, Some(on_scale));
    let result = evaluate(&problem);
    assert_close(&[result.log_prior], &[-0.125 - (2.0 * TAU.sqrt()).ln()]);
    assert_close(&result.curvature, &[1.0 / (20.0 * LN_10).powi(2)]);
    assert_close(&[on_scale.sample(&problem.parameters[0], 0.5)], &[1.0]);
}

#[test]
fn outside_a_prior_the_likelihood_is_still_known() {
    let mut problem = problem(DECAY, &[("k", 3.0)], "x", &[0.0]);
    problem.parameters[0].prior =
        Some(changed(Prior::new(PriorFamily::Normal, [0.0, 1.0]), |it| it.is_truncated = true));
    let result = objective(&problem).evaluate(&[200.0], Order::Gradient, &|| false).unwrap();
    assert_eq!((result.cost, result.log_prior), (f64::INFINITY, f64::NEG_INFINITY));
    assert_close(&[result.llh], &[-0.5 * TAU.ln()]);
}
