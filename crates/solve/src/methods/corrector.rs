//! The simplified Newton iteration of the BDF, and its choice of when to factor anew.
//!
//! It solves `M (slope / h + shift d) = f(t, predicted + d)` for the correction `d`.

use kinetra_kernel::{Lanes, Mask};

use crate::block::{Block, add_multiple, blocks, blocks_mut, copy_lanes};
use crate::problem::System;
use crate::progress::Progress;

const MAX_ITERATIONS: usize = 4;
/// The share of the tolerated error that the iteration may leave.
const ITERATION_TOLERANCE: f64 = 0.1;
/// The steps after which a Jacobian is renewed in any case.
const MAX_AGE: f64 = 30.0;
/// Above this cost, in solves, a factorization serves for nearby shifts too.
const CHEAP_FACTORIZATION: usize = 4;
/// How far such a shift may be from the factored one, relatively.
const SHIFT_RANGE: f64 = 0.3;
/// An unmeasured rate of convergence grows by this factor each step, until a second iteration measures it.
const RATE_DECAY: f64 = 1.5;

/// The implicit equation of one step.
#[derive(Clone, Copy)]
pub(super) struct Equation<L> {
    pub time: L,
    pub inverse_step: L,
    pub shift: L,
    /// The local error is this times the correction.
    pub error_constant: L,
}

pub(super) struct Corrector<L: Lanes, const B: usize> {
    /// The prediction, and then the solution.
    pub value: Vec<L>,
    /// The predicted slope, per step.
    pub slope: Vec<L>,
    pub correction: Vec<L>,
    pub residual: Vec<L>,
    update: Vec<L>,
    jacobian: Vec<L>,
    /// Where a Jacobian waits until the lanes that want it have taken theirs.
    new_jacobian: Vec<L>,
    factored_shift: L,
    shift_range: f64,
    /// Steps since the factorization.
    age: L,
    /// By how much an iteration shrinks the error.
    rate: L,
}

impl<L: Lanes, const B: usize> Corrector<L, B> {
    pub fn new(progress: &Progress<L>) -> Self {
        let zeros = |length| vec![L::splat(0.0); length];
        let size = progress.state.len();
        let is_costly = progress.lu.plan.operations()
            > CHEAP_FACTORIZATION * progress.lu.plan.solve_operations()
            && progress.differential() == progress.size();
        Self {
            value: zeros(size),
            slope: zeros(size),
            correction: zeros(size),
            residual: zeros(size),
            update: zeros(size),
            jacobian: zeros(progress.jacobian_length()),
            new_jacobian: zeros(progress.jacobian_length()),
            factored_shift: L::splat(1.0),
            shift_range: if is_costly { SHIFT_RANGE } else { 1e-3 },
            age: L::splat(MAX_AGE),
            rate: L::splat(1.0),
        }
    }

    /// Makes `lanes` start over with a new Jacobian.
    #[inline(always)]
    pub fn distrust(&mut self, lanes: L::Mask) {
        self.age = L::select(lanes, L::splat(MAX_AGE), self.age);
        self.rate = L::select(lanes, L::splat(1.0), self.rate);
    }

    /// The lanes whose Jacobian is from the last attempt.
    #[inline(always)]
    pub fn is_fresh(&self) -> L::Mask {
        self.age.eq(L::splat(1.0))
    }

    /// Returns the lanes that converged, and the squared norm of their local error.
    #[inline(always)]
    pub fn solve(
        &mut self,
        progress: &mut Progress<L>,
        system: &mut dyn System<L>,
        lanes: L::Mask,
        equation: Equation<L>,
    ) -> (L::Mask, L) {
        let (zero, one) = (L::splat(0.0), L::splat(1.0));
        let mut iterating = self.factor_if_due(progress, system, lanes, equation);
        // The compromise between stiff and other components for a shift that is not the factored one.
        let damping = L::splat(2.0) * self.factored_shift / (self.factored_shift + equation.shift);
        let mismatch = (damping - one).abs();
        self.rate = (self.rate * L::splat(RATE_DECAY)).min(one);

        let (mut converged, mut is_repeated) = (L::Mask::splat(false), L::Mask::splat(false));
        let (mut first, mut previous) = (zero, zero);
        self.correction.fill(zero);
        for iteration in 0..MAX_ITERATIONS {
            self.iterate(progress, system, iterating, equation, damping);
            let size = progress.squared_norm(&self.update).sqrt() * equation.error_constant;
            if iteration == 0 {
                first = size * damping;
            } else {
                is_repeated |= iterating;
                self.rate = L::select(iterating, (size / previous).max(L::splat(1e-3)), self.rate);
            }
            let left = size * (self.rate.max(mismatch) * L::splat(2.0)).min(one);
            let is_done = left.le(L::splat(ITERATION_TOLERANCE));
            let is_hopeless = if iteration == 0 { !size.lt(L::splat(f64::MAX)) } else { !size.lt(previous) };
            converged |= iterating & is_done;
            iterating &= !is_done & !is_hopeless;
            if !iterating.any() {
                break;
            }
            previous = size;
        }
        let mut error = first * first;
        if is_repeated.any() {
            let constant = equation.error_constant;
            error =
                L::select(is_repeated, progress.squared_norm(&self.correction) * constant * constant, error);
        }
        (converged, error)
    }

    /// Returns those of `lanes` whose factors are sound.
    #[inline(always)]
    fn factor_if_due(
        &mut self,
        progress: &mut Progress<L>,
        system: &mut dyn System<L>,
        lanes: L::Mask,
        equation: Equation<L>,
    ) -> L::Mask {
        let is_near =
            (equation.shift - self.factored_shift).abs().le(self.factored_shift * L::splat(self.shift_range));
        let due = lanes & !(is_near & self.age.lt(L::splat(MAX_AGE)));
        self.age = L::select(due, L::splat(1.0), self.age + L::splat(1.0));
        if !due.any() {
            return lanes;
        }
        if (lanes & !due).any() {
            system.jacobian(&equation.time, &self.value, &mut self.new_jacobian);
            copy_lanes::<L, 1>(&mut self.jacobian, due, &self.new_jacobian);
        } else {
            system.jacobian(&equation.time, &self.value, &mut self.jacobian);
        }
        // A longer step is more nonlinear.
        let growth = (self.factored_shift / equation.shift).max(L::splat(1.0));
        self.rate = L::select(due, self.rate * growth, self.rate);
        self.factored_shift = L::select(due, equation.shift, self.factored_shift);
        progress.statistics.jacobians += 1;
        progress.statistics.factorizations += 1;
        progress.lu.factor(&self.jacobian, self.factored_shift, lanes)
    }

    /// The Jacobian at the state of `progress`.
    #[inline(always)]
    pub fn jacobian_at_start(&mut self, progress: &mut Progress<L>, system: &mut dyn System<L>) -> &[L] {
        system.jacobian(&progress.origin, &progress.state, &mut self.new_jacobian);
        progress.statistics.jacobians += 1;
        &self.new_jacobian
    }

    /// Factors at the solution, and returns those of `lanes` whose factors are sound.
    #[inline(always)]
    pub fn factor_exactly(
        &mut self,
        progress: &mut Progress<L>,
        system: &mut dyn System<L>,
        lanes: L::Mask,
        equation: Equation<L>,
    ) -> L::Mask {
        self.age = L::splat(MAX_AGE);
        self.factor_if_due(progress, system, lanes, equation)
    }

    #[inline(always)]
    fn iterate(
        &mut self,
        progress: &mut Progress<L>,
        system: &mut dyn System<L>,
        lanes: L::Mask,
        equation: Equation<L>,
        damping: L,
    ) {
        system.rates(&equation.time, &self.value, &mut self.residual);
        progress.statistics.evaluations += 1;
        let count = self.value.len() / B;
        let (slopes, corrections) = (blocks::<L, B>(&self.slope, count), blocks(&self.correction, count));
        for (index, derivative) in blocks_mut(&mut self.update, count).iter_mut().enumerate() {
            let predicted = Block::load(slopes, index) * Block::splat(equation.inverse_step);
            *derivative = Block::load(corrections, index).mul_add(equation.shift, predicted).0;
        }
        progress.apply_mass(&mut self.update);
        add_multiple::<L, B>(&mut self.residual, L::splat(-1.0), &self.update);
        progress.lu.solve(&self.residual, &mut self.update);
        let (values, corrections) =
            (blocks_mut::<L, B>(&mut self.value, count), blocks_mut(&mut self.correction, count));
        for (index, &update) in blocks(&self.update, count).iter().enumerate() {
            let (value, correction) = (Block::load(values, index), Block::load(corrections, index));
            values[index] = Block(update).mul_add(damping, value).in_lanes(lanes, value).0;
            corrections[index] = Block(update).mul_add(damping, correction).in_lanes(lanes, correction).0;
        }
    }
}
