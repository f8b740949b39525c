//! The method on problems with known solutions.

use kinetra_kernel::{Binary, Builder, Value};

use super::*;
use crate::{Controls, LuPlan, Pattern, Statistics};

/// Two states with a full Jacobian.
struct Problem {
    /// The rates as a sum of terms each: a factor, and the powers of the time and of both states.
    terms: [&'static [(f64, [i32; 3])]; 2],
    start: [f64; 2],
}

const ROTATION: Problem = Problem { terms: [&[(1.0, [0, 0, 1])], &[(-1.0, [0, 1, 0])]], start: [0.0, 1.0] };

/// `x = 1 / (1 + t²)`, and the stiff `y` follows `x²` a nanosecond late.
const SLAVED: Problem =
    Problem { terms: [&[(-2.0, [1, 2, 0])], &[(1e9, [0, 2, 0]), (-1e9, [0, 0, 1])]], start: [1.0, 1.0] };

const VAN_DER_POL: Problem = Problem {
    terms: [&[(1.0, [0, 0, 1])], &[(1e3, [0, 0, 1]), (-1e3, [0, 2, 1]), (-1.0, [0, 1, 0])]],
    start: [2.0, 0.0],
};

impl Problem {
    fn program(&self) -> Arc<Program> {
        let mut code = Builder::default();
        let arguments = [code.load(2, 0), code.load(1, 0), code.load(1, 1)];
        for (state, terms) in self.terms.iter().enumerate() {
            let mut sum = code.constant(0.0);
            for &(factor, powers) in *terms {
                let factors = arguments.iter().zip(powers).flat_map(|(&x, power)| (0..power).map(move |_| x));
                let first = code.constant(factor);
                let term: Value = factors.fold(first, |product, x| code.binary(Binary::Mul, product, x));
                sum = code.binary(Binary::Add, sum, term);
            }
            code.store(state, sum);
        }
        Arc::new(code.finish())
    }

    /// A rate, or its derivative `by` an argument.
    fn rate(&self, state: usize, by: Option<usize>, arguments: [f64; 3]) -> f64 {
        let term = |&(mut factor, mut powers): &(f64, [i32; 3])| {
            if let Some(by) = by {
                (factor, powers[by]) = (factor * f64::from(powers[by]), (powers[by] - 1).max(0));
            }
            factor * arguments.iter().zip(powers).map(|(x, power)| x.powi(power)).product::<f64>()
        };
        self.terms[state].iter().map(term).sum()
    }
}

impl System<f64> for Problem {
    fn rates(&mut self, &time: &f64, state: &[f64], rates: &mut [f64]) {
        rates[..2].copy_from_slice(&[0, 1].map(|row| self.rate(row, None, [time, state[0], state[1]])));
    }

    fn jacobian(&mut self, &time: &f64, state: &[f64], entries: &mut [f64]) {
        let places = [(0, 1), (0, 2), (1, 1), (1, 2), (0, 0), (1, 0)];
        entries[..6]
            .copy_from_slice(&places.map(|(row, by)| self.rate(row, Some(by), [time, state[0], state[1]])));
    }
}

#[derive(PartialEq)]
struct Course {
    /// The time and the state at five places in each step.
    samples: Vec<(f64, [f64; 2])>,
    end: [f64; 2],
    statistics: Statistics,
}

fn controls(tolerance: f64) -> Controls {
    Controls { is_autonomous: false, ..Controls::new(tolerance, vec![tolerance; 2]) }
}

fn run(mut problem: Problem, controls: Controls, end: f64, (backend, width): (Backend, usize)) -> Course {
    let pattern = Pattern { size: 2, differential: 2, entries: vec![(0, 0), (0, 1), (1, 0), (1, 1)] };
    let mut progress = Progress::new(&Arc::new(LuPlan::new(pattern).unwrap()), controls, backend);
    let mut scheme = radau(&progress, &problem.program(), backend, width);
    progress.state[..2].copy_from_slice(&problem.start);
    scheme.restart(&mut progress, &mut problem, 1, &end);
    let (mut samples, mut dense) = (Vec::new(), [Polynomial::constant(0.0); 2]);
    while progress.elapsed < end {
        assert!(progress.next_step > 1e-14, "stalled at {}", progress.elapsed);
        if scheme.step(&mut progress, &mut problem, 1, &end) == 1 {
            scheme.interpolate(&[0, 1], &mut dense);
            let sample = |at| (progress.step_start + at * progress.last_step, dense.map(|it| it.at(at)));
            samples.extend([0.07, 0.35, 0.55, 0.9, 1.0].map(sample));
        }
    }
    Course { samples, end: [progress.state[0], progress.state[1]], statistics: progress.statistics }
}

const FASTEST: (Backend, usize) = (Backend::Compiled, usize::MAX);

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

#[test]
fn the_steps_converge_with_order_fifteen_and_the_dense_output_with_nine() {
    let [coarse, fine] = [4.0, 2.0].map(|step| {
        let fixed = Controls { initial_step: Some(step), maximum_step: step, ..controls(1.0) };
        let course = run(ROTATION, fixed, 40.0, FASTEST);
        let error = |&(time, state): &(f64, [f64; 2])| distance(state, time.sin_cos().into());
        [error(&(40.0, course.end)), course.samples.iter().map(error).fold(0.0, f64::max)]
    });
    for (kind, order) in [15.0, 9.0].into_iter().enumerate() {
        assert!(((coarse[kind] / fine[kind]).log2() - order).abs() < 0.5, "{coarse:?} and {fine:?}");
    }
}

#[test]
fn the_dense_output_of_a_stiff_state_follows_the_tolerance() {
    for tolerance in [1e-4, 1e-7, 1e-10] {
        for (time, state) in run(SLAVED, controls(tolerance), 20.0, FASTEST).samples {
            let x = 1.0 / (1.0 + time * time);
            let error = distance(state, [x, x * x + 4e-9 * time * x.powi(3)]);
            assert!(error < 20.0 * tolerance, "at {time} with {tolerance}: {error}");
        }
    }
}

#[test]
fn a_relaxation_oscillation_takes_few_steps() {
    let Course { end, statistics, .. } = run(VAN_DER_POL, controls(1e-10), 2000.0, FASTEST);
    // The reference of the IVP test set of the University of Bari.
    assert!((end[0] - 1.706167732170469).abs() < 1e-9, "{end:?}");
    assert!(statistics.steps + statistics.rejected_steps < 300, "{statistics:?}");
}

#[test]
fn the_course_depends_neither_on_the_width_nor_on_the_back_end() {
    let course = |machine| run(VAN_DER_POL, controls(1e-8), 900.0, machine);
    let scalar = course((Backend::Tape, 1));
    assert!([1, 2, 4, 8].into_iter().all(|width| course((Backend::Compiled, width)) == scalar));
}
