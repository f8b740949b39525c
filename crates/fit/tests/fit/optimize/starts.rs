//! Where starts begin and where they end.

use kinetra_fit::{Loss, Optimizer, Prior, PriorFamily, StartStatus};

use super::{assert_near, decay, fit, try_fit};
use crate::objective::{changed, problem};

#[test]
fn each_method_recovers_the_parameters() {
    for method in [Optimizer::TrustRegion, Optimizer::CmaEs] {
        let result = fit(&decay(), 4, |it| it.search.method = method);
        let best = result.best().unwrap();
        assert_near(&best.values, &[0.5, 3.0], 1e-5);
        assert_near(&[best.llh, -best.cost], &[-2.0 * (std::f64::consts::TAU * 1e-4).ln(); 2], 1e-7);
        assert_eq!((result.reached_best(), best.status), (4, StartStatus::Converged));
    }
}

#[test]
fn least_squares_do_not_depend_on_the_size_of_the_numbers() {
    for size in [1e-12, 1e9] {
        let mut problem = decay();
        (problem.loss, problem.observables[0].noise) = (Loss::LeastSquares, "1".into());
        problem.measurements.iter_mut().for_each(|it| it.value *= size);
        problem.parameters[1].upper *= size;
        let result = fit(&problem, 3, |_| ());
        assert_near(&result.best().unwrap().values, &[0.5, 3.0 * size], 1e-5);
        assert_eq!(result.reached_best(), 3, "{:?}", result.starts);
    }
}

#[test]
fn an_optimum_beyond_a_bound_ends_exactly_on_it() {
    let mut problem = decay();
    problem.parameters[0].upper = 0.3;
    assert_eq!(fit(&problem, 2, |_| ()).best().unwrap().values[0], 0.3);
}

#[test]
fn without_bounds_starts_lie_around_the_nominal_value() {
    let mut problem = decay();
    (problem.parameters[0].lower, problem.parameters[0].upper) = (0.0, f64::INFINITY);
    (problem.parameters[1].lower, problem.parameters[1].upper) = (f64::NEG_INFINITY, f64::INFINITY);
    let result = fit(&problem, 10, |_| ());
    let is_around = |first: &[f64]| (0.01..100.0).contains(&first[0]) && (-1.0..3.0).contains(&first[1]);
    assert!(result.starts.iter().all(|start| is_around(&start.initial)));
    assert_near(&result.best().unwrap().values, &[0.5, 3.0], 1e-5);
}

#[test]
fn starts_are_given_or_follow_their_prior() {
    let mut problem = decay();
    let (family, parameters) = (PriorFamily::Normal, [-1.0, 0.01]);
    problem.parameters[0].start_prior =
        Some(changed(Prior::new(family, parameters), |it| it.on_parameter_scale = true));
    let result = fit(&problem, 5, |it| it.search.initial = vec![vec![2.0, 7.0]]);
    assert_eq!(result.starts[0].initial, [2.0, 7.0]);
    result.starts[1..].iter().for_each(|start| assert_near(&start.initial[..1], &[0.1], 0.1));
}

#[test]
fn counts_the_starts_in_the_best_of_two_valleys() {
    let mut problem = problem("x = 1", &[("a", 1.0)], "(a - 50)^2 + time * (a - 50) / 10", &[0.0, 1.0]);
    (problem.measurements[0].value, problem.measurements[1].value) = (400.0, 402.0);
    let result = fit(&problem, 12, |_| ());
    let in_best = result.starts.iter().filter(|start| start.values[0] > 50.0).count();
    assert!((1..12).contains(&in_best));
    assert_eq!(result.reached_best(), in_best);
    assert!(result.ranked().is_sorted_by_key(|start| start.cost));
}

#[test]
fn a_drawn_point_that_fails_is_drawn_again_and_a_given_one_is_reported() {
    let problem = problem("x = 1", &[("a", 1.0)], "sqrt(a - 70)", &[0.0]);
    let result = fit(&problem, 6, |it| it.search.initial = vec![vec![1.0]]);
    let (given, drawn) = result.starts.split_first().unwrap();
    assert!(given.status == StartStatus::Failed && given.cost.is_nan());
    assert!(given.message.as_ref().unwrap().contains("`seen`"));
    assert!(drawn.iter().all(|start| start.initial[0] > 70.0) && drawn.iter().any(|it| it.failures > 0));
    assert_eq!(result.reached_best(), 5);
}

#[test]
fn says_why_there_is_no_best_value() {
    let result = fit(&problem("x = 1", &[("a", 1.0)], "sqrt(a - 700)", &[0.0]), 2, |_| ());
    let message = result.require_best().unwrap_err().to_string();
    assert!(message.contains("no start could be simulated") && message.contains("`seen`"), "{message}");
    assert_eq!(result.reached_best(), 0);
}

#[test]
fn refuses_what_cannot_be_run() {
    let given = |values: &[f64]| try_fit(&decay(), 1, |it| it.search.initial = vec![values.to_vec()]);
    let mut fixed = decay();
    fixed.parameters.iter_mut().for_each(|parameter| parameter.estimate = false);
    for (outcome, expected) in [
        (try_fit(&decay(), 0, |_| ()), "`size` is 0"),
        (try_fit(&decay(), 2, |it| it.only = Some(&[2])), "no start 2 among 2"),
        (try_fit(&fixed, 1, |_| ()), "estimates no parameter"),
        (given(&[1.0]), "1 values are given for 2"),
        (given(&[9.0, 1.0]), "the value of `k` is 9.0"),
        (given(&[1.0, f64::NAN]), "the value of `a` is NaN"),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
