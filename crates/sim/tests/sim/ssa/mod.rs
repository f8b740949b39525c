//! Exact stochastic simulation.

mod distributions;
mod hybrid;
mod instants;
mod output;
mod refusals;

use kinetra_sbml::AVOGADRO;
use kinetra_sim::{Method, Model, Observer, Plan, Points, Result, Settings, Simulation, TimeCourse};

use crate::shorthand::{model, sbml, try_run, with_method};

/// Arrivals at the rate 10, and decay at the rate 1.
const TURNOVER: &str = "compartment V = 1; amount X in V = 0; k = 10; -> X @ k; X -> @ X";

fn ssa(seed: u64) -> Settings {
    let mut settings = with_method(Method::Ssa);
    settings.seed = seed;
    settings
}

fn run(text: &str, simulation: &Simulation) -> TimeCourse {
    try_run(&model(text), simulation, &ssa(1)).unwrap()
}

/// Its reactions are irreversible.
fn in_moles(text: &str) -> Model {
    let text = sbml(text).replace("reversible='true'", "reversible='false'");
    Model::from_sbml(&text.replace("id='test'", "substanceUnits='mole' extentUnits='mole'")).unwrap()
}

/// `text` as it is, and beside so many idle reactions that it counts as a large network.
fn small_and_large(text: &str) -> [String; 2] {
    let idle: String =
        (0..300).map(|it| format!("; amount idle{it} in V = 0; idle{it} -> @ idle{it}")).collect();
    [text.to_owned(), format!("{text}{idle}")]
}

type MakeObserver = fn() -> Option<Box<dyn Observer>>;

struct Replicates {
    indices: std::ops::Range<usize>,
    observer: MakeObserver,
    courses: Vec<TimeCourse>,
}

impl Points for Replicates {
    fn next(&mut self, _: &mut [f64]) -> Option<(usize, Option<Box<dyn Observer>>)> {
        Some((self.indices.next()?, (self.observer)()))
    }

    fn finish(&mut self, _: usize, outcome: Result<TimeCourse>) {
        self.courses.push(outcome.unwrap());
    }
}

fn run_points(plan: &Plan, indices: std::ops::Range<usize>, observer: MakeObserver) -> Vec<TimeCourse> {
    let mut points = Replicates { indices, observer, courses: Vec::new() };
    plan.run_points(&ssa(1), &|| false, &mut points).unwrap();
    points.courses
}

pub fn replicates(plan: &Plan, count: usize) -> Vec<TimeCourse> {
    run_points(plan, 0..count, || None)
}

/// The last value of `selection` in each of `count` runs.
fn finals(mut model: Model, simulation: &Simulation, selection: &str, count: usize) -> Vec<f64> {
    model.set_selections(&[selection]).unwrap();
    let plan = Plan::new(&model, &simulation.clone().with_steps(1)).unwrap();
    replicates(&plan, count).iter().map(|course| *course.values().last().unwrap()).collect()
}

/// By how many standard errors the mean and the variance of `draws` are off.
pub fn scores(draws: &[f64], mean: f64, variance: f64) -> [f64; 2] {
    let count = draws.len() as f64;
    let moment =
        |order| draws.iter().map(|it| ((it - mean) / variance.sqrt()).powi(order)).sum::<f64>() / count;
    // Heavy tails make the variance less certain than that of a normal distribution.
    let spread = (moment(4) - moment(2).powi(2)).max(2.0).sqrt();
    [moment(1), (moment(2) - 1.0) / spread].map(|score| score * count.sqrt())
}

#[track_caller]
fn assert_moments(draws: &[f64], mean: f64, variance: f64) {
    let scores = scores(draws, mean, variance);
    assert!(scores.iter().all(|score| score.abs() < 4.0), "{scores:?}");
}

/// Pearson's test of counts against a distribution with the relative `weights`, from 0 on.
#[track_caller]
fn assert_distribution(draws: &[f64], weights: impl Iterator<Item = f64>) {
    let weights: Vec<f64> = weights.collect();
    let (scale, mut cells) = (draws.len() as f64 / weights.iter().sum::<f64>(), vec![[0.0; 2]]);
    for (count, weight) in weights.iter().enumerate() {
        let cell = [draws.iter().filter(|&&it| it == count as f64).count() as f64, scale * weight];
        // The rare counts share the first cell.
        if cell[1] < 10.0 {
            cells[0] = [cells[0][0] + cell[0], cells[0][1] + cell[1]]
        } else {
            cells.push(cell)
        }
    }
    assert_eq!(cells.iter().map(|cell| cell[0]).sum::<f64>(), draws.len() as f64);
    let statistic: f64 =
        cells.iter().map(|[seen, expected]| (seen - expected).powi(2) / expected.max(1.0)).sum();
    let freedom = cells.len() as f64 - 1.0;
    assert!(
        statistic < freedom + 5.0 * (2.0 * freedom).sqrt(),
        "{statistic} with {freedom} degrees of freedom"
    );
}

/// The stationary weights of a chain on 0 to 80 that steps up from `n` at the rate `up(n)` and down at `down(n)`.
fn stationary(up: impl Fn(f64) -> f64, down: impl Fn(f64) -> f64) -> impl Iterator<Item = f64> {
    (0..80)
        .map(f64::from)
        .scan(1.0, move |weight, n| Some(std::mem::replace(weight, *weight * up(n) / down(n + 1.0))))
}

fn poisson(mean: f64) -> impl Iterator<Item = f64> {
    stationary(move |_| mean, |n| n)
}
