//! Radau IIA with eight stages, of order 15. It carries one problem, whose stages fill the lanes: an iteration
//! costs one evaluation of the rates and one solve.
//!
//! What limits a step is its dense output, of degree 8, whose defect is tested between the nodes. The state
//! at the end of a step is far more exact.

mod collocation;
mod octets;
mod tableau;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use kinetra_kernel::{Backend, LaneTask, Lanes, Program, with_lanes};

use super::{Scheme, clamp, ideal_ratio};
use crate::block::QUAD;
use crate::polynomial::Polynomial;
use crate::problem::System;
use crate::progress::Progress;
use collocation::{Collocation, LAST, Step};
use octets::{Matrix, number};
use tableau::TABLEAU;

const ERROR_ORDER: f64 = 9.0;
const SAFETY: f64 = 0.8;
const MAX_GROWTH: f64 = 8.0;
/// With it a tolerance gives about the error that it does with the other methods.
const DEFECT_WEIGHT: f64 = 0.1;
/// The error that the iteration may leave, as a share of the tolerance.
const ITERATION_TOLERANCE: f64 = 0.15;
const MAX_ITERATIONS: usize = 12;
/// A step that takes more iterations is followed by a shorter one.
const AIMED_ITERATIONS: f64 = 7.0;
/// Limits on the estimated relative error of the last polynomial beyond its step: where it is the first guess,
/// and where the Jacobian is taken. The estimate is that of the worst case, and mostly far too high.
const TRUSTED_AS_GUESS: f64 = 0.1;
const TRUSTED_FOR_JACOBIAN: f64 = 10.0;
/// A state that can grow back keeps half the digits of the relative tolerance, down to this share of its absolute one.
const REGROWTH_DEPTH: f64 = 1e-20;
/// The stage that is nearest to the middle of a step.
const MIDDLE: usize = 3;

/// The method for the problem of `progress`, on lanes that are not wider than `widest`.
pub(crate) fn radau(
    progress: &Progress<f64>,
    rates: &Arc<Program>,
    backend: Backend,
    widest: usize,
) -> Box<dyn Scheme<f64>> {
    struct Construction<'a>(&'a Progress<f64>, &'a Arc<Program>, Backend);

    impl LaneTask for Construction<'_> {
        type Output = Box<dyn Scheme<f64>>;

        fn run<L: Lanes>(self) -> Self::Output {
            let Self(progress, rates, backend) = self;
            if const { L::WIDTH == 8 } {
                Box::new(Radau::<L, 1>::new(progress, rates, backend))
            } else if const { L::WIDTH == 4 } {
                Box::new(Radau::<L, 2>::new(progress, rates, backend))
            } else {
                Box::new(Radau::<L, 8>::new(progress, rates, backend))
            }
        }
    }

    with_lanes(widest, Construction(progress, rates, backend))
}

/// What the increments hold of the last attempt.
#[derive(Clone, Copy)]
enum Last {
    Nothing,
    /// The polynomial of a step of this size, which ended at the present state.
    Accepted(f64),
    /// The polynomial of a step of this size from the present state.
    Rejected(f64),
}

/// An octet is `P` vectors of `L`.
struct Radau<L: Lanes, const P: usize> {
    collocation: Collocation<L, P>,
    to_legendre: Matrix<L, P>,
    to_powers: Matrix<L, P>,
    /// The state at the start of the last accepted step.
    start: Vec<f64>,
    /// The rates at the present state.
    rates: Vec<f64>,
    /// The state at one stage.
    stage: Vec<f64>,
    jacobian: Vec<f64>,
    last: Last,
    /// By how much an iteration shrinks the error.
    contraction: f64,
    /// The most that the step may grow after this one.
    max_growth: f64,
    /// The size that the last accepted step called for.
    last_ideal: f64,
}

impl<L: Lanes, const P: usize> Radau<L, P> {
    fn new(progress: &Progress<f64>, rates: &Arc<Program>, backend: Backend) -> Self {
        let zeros = || vec![0.0; progress.state.len()];
        Self {
            collocation: Collocation::new(progress, rates, backend),
            to_legendre: Matrix::new(&TABLEAU.to_legendre),
            to_powers: Matrix::new(&TABLEAU.to_powers),
            start: zeros(),
            rates: zeros(),
            stage: zeros(),
            jacobian: vec![0.0; progress.jacobian_length()],
            last: Last::Nothing,
            contraction: 1.0,
            max_growth: 1.0,
            last_ideal: 0.0,
        }
    }

    #[inline(always)]
    fn start_over(&mut self, progress: &mut Progress<f64>, system: &mut dyn System<f64>, limit: f64) {
        self.collocation.set_constants(system.constants());
        let [speed, curvature] =
            progress.probe_derivatives(system, limit, [&mut self.rates, &mut self.stage, &mut self.start]);
        // Takes each derivative as `curvature / speed` times the one before.
        let time_scale = speed / curvature;
        let by_order = time_scale * ideal_ratio(speed * speed * time_scale * time_scale, ERROR_ORDER);
        progress.start_with(4.0 * Lanes::max(by_order, 1.0 / curvature.sqrt()), true, limit);
        (self.last, self.contraction) = (Last::Nothing, 1.0);
        (self.max_growth, self.last_ideal) = (MAX_GROWTH * MAX_GROWTH, 0.0);
    }

    #[inline(always)]
    fn try_step(&mut self, progress: &mut Progress<f64>, system: &mut dyn System<f64>, limit: f64) -> bool {
        let attempt = progress.attempt(limit);
        let step = Step {
            start_time: progress.origin + progress.elapsed,
            size: attempt.step,
            inverse: 1.0 / attempt.step,
        };
        let iterations =
            if self.guess(progress, system, step) { self.converge(progress, step) } else { None };
        let Some(iterations) = iterations else {
            progress.conclude(attempt, true, false);
            progress.next_step = 0.4 * step.size;
            (self.last, self.contraction, self.max_growth) = (Last::Nothing, 1.0, 1.0);
            return false;
        };
        self.weigh(progress);
        let error = self.collocation.defect(progress, step) * (DEFECT_WEIGHT * DEFECT_WEIGHT);
        progress.statistics.evaluations += 1;
        self.take_stage(LAST, progress.size());
        let (is_accurate, (overshoots, landing)) = (error <= 1.0, progress.overshoot(attempt, &self.stage));
        let accepted = is_accurate && !overshoots;

        progress.conclude(attempt, true, accepted);
        let next_step = self.next_step(step.size, error, iterations, accepted);
        progress.next_step = if is_accurate && overshoots { landing } else { next_step };
        self.last = if accepted { Last::Accepted(step.size) } else { Last::Rejected(step.size) };
        if accepted {
            std::mem::swap(&mut self.start, &mut progress.state);
            std::mem::swap(&mut progress.state, &mut self.stage);
            for (state, rate) in self.rates[..progress.size()].iter_mut().enumerate() {
                *rate = self.collocation.rates.number(state, LAST);
            }
        }
        accepted
    }

    /// Makes a first guess of the increments, and factors. Says `false` if a pivot is tiny.
    #[inline(always)]
    fn guess(&mut self, progress: &mut Progress<f64>, system: &mut dyn System<f64>, step: Step) -> bool {
        let tolerance = progress.controls.relative_tolerance;
        let (is_trusted, centre) = match self.last {
            Last::Nothing => (false, None),
            Last::Rejected(size) => {
                self.collocation.start_from_last(progress, false, step.size / size);
                (true, Some(MIDDLE))
            }
            Last::Accepted(size) => {
                let length = step.size / size;
                let error = |stage: usize| tolerance * amplification(length * tableau::NODES[stage]);
                let centre = (1..=MIDDLE).rev().find(|&stage| error(stage) < TRUSTED_FOR_JACOBIAN);
                if centre.is_some() {
                    self.collocation.start_from_last(progress, true, length);
                }
                (centre.is_some() && error(LAST) < TRUSTED_AS_GUESS, centre)
            }
        };
        if let Some(stage) = centre {
            self.take_stage(stage, progress.size());
            system.jacobian(
                &(step.start_time + step.size * tableau::NODES[stage]),
                &self.stage,
                &mut self.jacobian,
            );
        } else {
            system.jacobian(&step.start_time, &progress.state, &mut self.jacobian);
        }
        progress.statistics.jacobians += 1;
        progress.statistics.factorizations += 1;
        self.collocation.lu.set_jacobian(&self.jacobian);
        if !self.collocation.factor(step) {
            return false;
        }
        if !is_trusted {
            self.collocation.start_linearly(progress, &self.rates);
        }
        self.weigh(progress);
        true
    }

    /// Returns the number of iterations, unless they fail.
    #[inline(always)]
    fn converge(&mut self, progress: &mut Progress<f64>, step: Step) -> Option<usize> {
        // What the last step saw counts for less with every step that does not measure it anew.
        self.contraction = Lanes::max(self.contraction, 1e-8).sqrt();
        let mut previous = f64::INFINITY;
        for iteration in 1..=MAX_ITERATIONS {
            let size = self.collocation.iterate(progress, step).sqrt();
            progress.statistics.evaluations += 1;
            if iteration > 1 {
                self.contraction = size / previous;
            }
            if size * Lanes::min(2.0 * self.contraction, 1.0) <= ITERATION_TOLERANCE {
                return Some(iteration);
            }
            // The first corrections may grow, while they travel down a chain of states.
            if size.is_nan() || size >= previous * if iteration <= 3 { 4.0 } else { 0.8 } {
                break;
            }
            previous = size;
        }
        None
    }

    #[inline(always)]
    fn take_stage(&mut self, stage: usize, count: usize) {
        let arguments = self.collocation.arguments.view(count);
        for (state, value) in self.stage[..count].iter_mut().enumerate() {
            *value = arguments.number(state, stage);
        }
    }

    /// A step is long, so a state that grows in it is measured by its size in the middle.
    #[inline(always)]
    fn weigh(&mut self, progress: &mut Progress<f64>) {
        let count = progress.size();
        let arguments = self.collocation.arguments.view(count);
        for (state, (size, start)) in self.stage[..count].iter_mut().zip(&progress.state).enumerate() {
            *size = Lanes::max(arguments.number(state, MIDDLE).abs(), start.abs());
        }
        progress.weigh_by::<QUAD>(&self.stage);
        let controls = &progress.controls;
        for &state in &controls.regrowing {
            // What it has at the end of a fall is what it grows back from.
            let size =
                clamp(arguments.number(state, LAST).abs(), 1e-3 * self.stage[state], self.stage[state]);
            let least = REGROWTH_DEPTH * controls.absolute_tolerances[state];
            let tolerance = 0.1 * controls.relative_tolerance.sqrt() * size + least;
            progress.weights[state] = Lanes::max(progress.weights[state], 1.0 / tolerance);
        }
    }

    /// Where the steps that the error calls for are shrinking, this expects them to go on shrinking.
    #[inline(always)]
    fn next_step(&mut self, step: f64, error: f64, iterations: usize, accepted: bool) -> f64 {
        let for_iteration = Lanes::max(AIMED_ITERATIONS / iterations as f64, 0.8);
        let most = Lanes::min(self.max_growth, for_iteration * for_iteration);
        let ideal = step * clamp(ideal_ratio(error, ERROR_ORDER) * SAFETY, 0.05, most);
        if !accepted {
            self.max_growth = 1.0;
            // A first step may span a fast transient, where the error falls far more slowly than its order says.
            return if self.last_ideal == 0.0 {
                Lanes::max(ideal * ideal / step, 0.05 * step)
            } else {
                ideal
            };
        }
        let trend = clamp(ideal / self.last_ideal, 0.6, 1.0);
        (self.last_ideal, self.max_growth) = (ideal, MAX_GROWTH);
        ideal * trend
    }

    #[inline(always)]
    fn polynomial(&self, state: usize) -> Polynomial<f64> {
        let series = self.to_legendre.times(
            #[inline(always)]
            |stage| self.collocation.increments.number(state, stage),
        );
        let powers = self.to_powers.times(
            #[inline(always)]
            |degree| number(&series, degree),
        );
        let mut polynomial = Polynomial::constant(self.start[state]);
        for (index, coefficient) in polynomial.0[1..].iter_mut().enumerate() {
            *coefficient = number(&powers, index);
        }
        polynomial
    }
}

/// About how much the error of a polynomial grows up to `beyond` its step, in steps: Chebyshev's of degree 8.
#[inline(always)]
fn amplification(beyond: f64) -> f64 {
    (0..3).fold(1.0 + 2.0 * beyond, |x, _| 2.0 * x * x - 1.0)
}

impl<L: Lanes, const P: usize> Scheme<f64> for Radau<L, P> {
    fn restart(&mut self, progress: &mut Progress<f64>, system: &mut dyn System<f64>, _: u32, limit: &f64) {
        L::vectorize(
            #[inline(always)]
            || self.start_over(progress, system, *limit),
        );
    }

    fn step(
        &mut self,
        progress: &mut Progress<f64>,
        system: &mut dyn System<f64>,
        lanes: u32,
        limit: &f64,
    ) -> u32 {
        L::vectorize(
            #[inline(always)]
            || u32::from(lanes != 0 && self.try_step(progress, system, *limit)),
        )
    }

    fn degree(&self) -> usize {
        tableau::STAGES
    }

    fn interpolate(&self, components: &[usize], polynomials: &mut [Polynomial<f64>]) {
        L::vectorize(
            #[inline(always)]
            || {
                for (polynomial, &component) in polynomials.iter_mut().zip(components) {
                    *polynomial = self.polynomial(component);
                }
            },
        );
    }
}
