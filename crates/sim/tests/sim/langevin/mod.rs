//! The chemical Langevin equation.

mod moments;
mod nonlinear;
mod runs;

use kinetra_sim::{Method, Observer, Plan, Points, Result, Settings, Simulation, TimeCourse};

use crate::shorthand::{model, with_method};

/// The replicates of a test of moments.
const MANY: usize = 10_000;

struct Replicates {
    count: usize,
    courses: Vec<TimeCourse>,
    started: usize,
}

impl Points for Replicates {
    fn next(&mut self, _: &mut [f64]) -> Option<(usize, Option<Box<dyn Observer>>)> {
        self.started += 1;
        (self.started <= self.count).then(|| (self.started - 1, None))
    }

    fn finish(&mut self, _: usize, outcome: Result<TimeCourse>) {
        self.courses.push(outcome.unwrap());
    }
}

fn replicates_with(
    text: &str,
    simulation: &Simulation,
    settings: &Settings,
    count: usize,
) -> Vec<TimeCourse> {
    let mut points = Replicates { count, courses: Vec::new(), started: 0 };
    Plan::new(&model(text), simulation).unwrap().run_points(settings, &|| false, &mut points).unwrap();
    points.courses
}

fn replicates(text: &str, simulation: &Simulation, count: usize) -> Vec<TimeCourse> {
    replicates_with(text, simulation, &with_method(Method::Langevin), count)
}

/// One value of each replicate.
struct Sample(Vec<f64>);

impl Sample {
    fn of(courses: &[TimeCourse], column: &str, row: usize) -> Self {
        Self(courses.iter().map(|course| course.column(column).unwrap()[row]).collect())
    }

    fn average(&self, of: impl Fn(f64) -> f64) -> f64 {
        self.0.iter().map(|&value| of(value)).sum::<f64>() / self.0.len() as f64
    }

    /// Checks that no value is negative, and that both moments are within four standard errors.
    #[track_caller]
    fn check(&self, mean: f64, variance: f64, what: &str) {
        let (count, own_mean) = (self.0.len() as f64, self.average(|value| value));
        let [second, fourth] = [2, 4].map(|power| self.average(|value| (value - own_mean).powi(power)));
        let errors = [
            (own_mean - mean) / (variance / count).sqrt(),
            (second - variance) / ((fourth - second * second) / count).sqrt(),
        ];
        assert!(self.0.iter().all(|&value| value >= 0.0), "{what} is negative");
        assert!(
            errors.iter().all(|error| error.abs() < 4.0),
            "{what}: mean {own_mean} for {mean}, variance {second} for {variance}"
        );
    }
}
