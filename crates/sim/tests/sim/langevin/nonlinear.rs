//! Nonlinear networks, the limit of many particles, and the order of the scheme.

use kinetra_sim::{Method, Simulation};

use super::{Sample, replicates, replicates_with};
use crate::shorthand::{model, try_run, with_method};

/// The stationary mean and variance of `dx = (birth - death) dt + √(birth + death) dW`, from its density.
fn stationary(birth: impl Fn(f64) -> f64, death: impl Fn(f64) -> f64, [least, most]: [f64; 2]) -> (f64, f64) {
    let (width, mut potential, mut sums) = ((most - least) / 1e5, 0.0, [0.0; 3]);
    for x in (0..100_000).map(|index| least + width * f64::from(index)) {
        potential += 2.0 * width * (birth(x) - death(x)) / (birth(x) + death(x));
        let density = potential.exp() / (birth(x) + death(x));
        sums.iter_mut().zip(0..).for_each(|(sum, power)| *sum += density * x.powi(power));
    }
    let mean = sums[1] / sums[0];
    (mean, sums[2] / sums[0] - mean * mean)
}

#[test]
fn a_quadratic_decay_has_its_stationary_moments() {
    let text = "compartment V = 1; amount X in V = 0; -> X @ 30; X -> @ X^2 / 30";
    let courses = replicates(text, &Simulation::new(20.0).with_times([20.0]), super::MANY);
    let (mean, variance) = stationary(|_| 30.0, |x| x * x / 30.0, [0.0, 100.0]);
    Sample::of(&courses, "X", 0).check(mean, variance, "X");
}

#[test]
fn a_bistable_network_finds_both_of_its_states() {
    let text = "compartment V = 1; amount X in V = 10; -> X @ 10 + 50 * X^4 / (X^4 + 32^4); X -> @ X";
    let courses = replicates(text, &Simulation::new(800.0).with_times([800.0]), super::MANY / 20);
    let birth = |x: f64| 10.0 + 50.0 * x.powi(4) / (x.powi(4) + 32_f64.powi(4));
    let (mean, variance) = stationary(birth, |x| x, [0.0, 300.0]);
    Sample::of(&courses, "X", 0).check(mean, variance, "X");
}

#[test]
fn many_particles_follow_the_deterministic_solution() {
    let robertson = "amount A in V = 1e20; amount B in V = 0; amount C in V = 0; \
                     A -> B @ 0.04 * A; B -> C @ 3e-13 * B^2; B -> A @ 1e-16 * B * C";
    let predators = "amount A in V = 2e20; amount B in V = 1e20; \
                     -> A @ A; A -> B @ 1e-20 * A * B; B -> @ B";
    let ruled = "amount A in V = 1e20; amount B in V = 0; k = 1; k' = 1e-20 * B - k * cos(time); A -> B @ 0.1 * k * A";
    let dosed = "amount A in V = 1e20; amount B in V = 0; A -> B @ A; at A < 3e19: A = A + 1e20";
    let uncounted = "x = 1; v = 0; x' = v; v' = -x";
    for (text, end, tolerance) in [
        (robertson, 1e3, 1e-6),
        (predators, 20.0, 1e-5),
        (ruled, 5.0, 1e-6),
        (dosed, 5.0, 1e-4),
        (uncounted, 4.0, 2e-6),
    ] {
        let (model, simulation) = (
            model(&format!("compartment V = 1; {text}")),
            Simulation::new(end).with_times([0.01 * end, 0.3 * end, end]),
        );
        let [noisy, exact] = [Method::Langevin, Method::Auto]
            .map(|method| try_run(&model, &simulation, &with_method(method)).unwrap());
        assert_eq!(noisy.time(), exact.time());
        for (noisy, exact) in noisy.values().iter().zip(exact.values()) {
            assert!((noisy - exact).abs() <= tolerance * exact.abs(), "{noisy} for {exact} in {text}");
        }
    }
}

#[test]
fn the_mean_is_of_second_order() {
    let text = "compartment V = 1; amount X in V = 1e20; X -> @ 1e-20 * (1 + time) * X^2";
    let error = |step| {
        let mut settings = with_method(Method::Langevin);
        (settings.maximum_time_step, settings.relative_tolerance) = (Some(step), 1e-6);
        let course = &replicates_with(text, &Simulation::new(1.0).with_times([1.0]), &settings, 1)[0];
        course.column("X").unwrap()[0] / 0.4e20 - 1.0
    };
    let order = (error(0.01) / error(0.005)).log2();
    assert!((order - 2.0).abs() < 0.05, "{order}");
}

#[test]
fn stiffness_costs_only_its_logarithm() {
    let steps = |k: f64| {
        let text = format!(
            "compartment V = 1; amount A in V = 1000; amount B in V = 0; A -> B @ {k} * (A - B); B -> @ B"
        );
        replicates(&text, &Simulation::new(20.0).with_steps(4), 1)[0].statistics().steps
    };
    assert!(steps(1e9) < 4 * steps(1e3) && steps(1e9) < 2000, "{} and {}", steps(1e3), steps(1e9));
}
