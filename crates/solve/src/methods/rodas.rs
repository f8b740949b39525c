//! Rodas5P, a stiffly accurate Rosenbrock method of order 5. Every step does the same work and needs no
//! past, which suits lanes and frequent restarts.
//!
//! Its error estimate is blind to the inside of a step: a stiff state that follows a slow one is exact at
//! both ends however long the step. So the defect of the dense output in the middle is tested too.

use kinetra_kernel::{Lanes, Mask};

use super::rodas_tableau::{A, C, DENSE, GAMMA, MIDDLE, NODES, STAGES, TIME_WEIGHTS};
use super::{Scheme, clamp, ideal_ratio};
use crate::block::{Block, add_multiple, blocks, blocks_mut, copy_lanes};
use crate::polynomial::Polynomial;
use crate::problem::System;
use crate::progress::Progress;

const ERROR_ORDER: f64 = 5.0;
const SAFETY: f64 = 0.85;
const MAX_GROWTH: f64 = 8.0;
/// The weights of the two error estimates. With them a tolerance gives about the error that it does with
/// the BDF, whose estimate is of the solution that it keeps and not of a worse one.
const ERROR_WEIGHT: f64 = 0.25;
const DEFECT_WEIGHT: f64 = 0.125;

pub(crate) struct Rodas<L: Lanes, const B: usize> {
    stages: [Vec<L>; STAGES],
    /// The state at the start of the step.
    start: Vec<L>,
    /// The argument of a stage, and at last the result.
    argument: Vec<L>,
    /// The part of a right side that the earlier stages make.
    carried: Vec<L>,
    right_side: Vec<L>,
    middle: Vec<L>,
    jacobian: Vec<L>,
    /// The most that the step may grow after this one.
    max_growth: L,
    /// The size that the error of the last accepted step called for.
    last_ideal: L,
}

/// What the stages of one step share.
#[derive(Clone, Copy)]
struct Step<L> {
    start_time: L,
    size: L,
    inverse: L,
}

#[inline(always)]
fn weighted<L: Lanes, const B: usize, const COUNT: usize>(
    stages: &[Block<L, B>; COUNT],
    weights: &[f64],
) -> Block<L, B> {
    let mut sum = stages[0] * Block::splat(L::splat(weights[0]));
    for stage in 1..COUNT {
        sum = stages[stage].mul_add(L::splat(weights[stage]), sum);
    }
    sum
}

/// The blocks of the first stages.
struct Stages<'a, L, const B: usize, const COUNT: usize>([&'a [[L; B]]; COUNT]);

impl<'a, L: Lanes, const B: usize, const COUNT: usize> Stages<'a, L, B, COUNT> {
    #[inline(always)]
    fn new(stages: &'a [Vec<L>], count: usize) -> Self {
        let mut slices: [&[[L; B]]; COUNT] = [&[]; COUNT];
        for stage in 0..COUNT {
            slices[stage] = blocks(&stages[stage], count);
        }
        Self(slices)
    }

    #[inline(always)]
    fn at(&self, index: usize) -> [Block<L, B>; COUNT] {
        let mut stages = [Block::splat(L::splat(0.0)); COUNT];
        for (stage, slice) in stages.iter_mut().zip(&self.0) {
            *stage = Block::load(slice, index);
        }
        stages
    }
}

impl<L: Lanes, const B: usize> Rodas<L, B> {
    pub fn new(progress: &Progress<L>) -> Self {
        let zeros = || vec![L::splat(0.0); progress.state.len()];
        Self {
            stages: std::array::from_fn(|_| zeros()),
            start: zeros(),
            argument: zeros(),
            carried: zeros(),
            right_side: zeros(),
            middle: zeros(),
            jacobian: vec![L::splat(0.0); progress.jacobian_length()],
            max_growth: L::splat(MAX_GROWTH),
            last_ideal: L::splat(0.0),
        }
    }

    #[inline(always)]
    fn restart_lanes(
        &mut self,
        progress: &mut Progress<L>,
        system: &mut dyn System<L>,
        lanes: L::Mask,
        limit: L,
    ) {
        let scratch = [&mut self.middle[..], &mut self.argument, &mut self.right_side];
        let [speed, curvature] = progress.probe_derivatives(system, limit, scratch);
        // Takes each derivative as `curvature / speed` times the one before.
        let time_scale = speed / curvature;
        let by_order =
            time_scale * ideal_ratio(speed * speed * time_scale * time_scale, L::splat(ERROR_ORDER));
        progress.start_with(by_order.max(L::splat(1.0) / curvature.sqrt()), lanes, limit);
        self.max_growth = L::select(lanes, L::splat(MAX_GROWTH * MAX_GROWTH), self.max_growth);
        self.last_ideal = L::select(lanes, L::splat(0.0), self.last_ideal);
    }

    #[inline(always)]
    fn step_lanes(
        &mut self,
        progress: &mut Progress<L>,
        system: &mut dyn System<L>,
        lanes: L::Mask,
        limit: L,
    ) -> L::Mask {
        let attempt = progress.attempt(limit);
        let start_time = progress.origin + progress.elapsed;
        let step = Step { start_time, size: attempt.step, inverse: L::splat(1.0) / attempt.step };
        self.start.copy_from_slice(&progress.state);
        progress.update_weights::<B>();
        system.jacobian(&start_time, &self.start, &mut self.jacobian);
        let solvable = progress.lu.factor(&self.jacobian, step.inverse * L::splat(1.0 / GAMMA), lanes);

        system.rates(&start_time, &self.start, &mut self.right_side);
        self.solve_stage(progress, 0, step);
        self.stage::<1>(progress, system, step);
        self.stage::<2>(progress, system, step);
        self.stage::<3>(progress, system, step);
        self.stage::<4>(progress, system, step);
        self.stage::<5>(progress, system, step);
        self.stage::<6>(progress, system, step);
        self.stage::<7>(progress, system, step);
        let error = progress.squared_norm(&self.stages[STAGES - 1]) * L::splat(ERROR_WEIGHT * ERROR_WEIGHT);
        let error = error + self.defect(progress, system, step) * L::splat(DEFECT_WEIGHT * DEFECT_WEIGHT);
        let error = L::select(solvable, error, L::splat(f64::MAX));
        let (is_accurate, (overshoots, landing)) =
            (error.le(L::splat(1.0)), progress.overshoot(attempt, &self.argument));
        let accepted = lanes & is_accurate & !overshoots;

        copy_lanes::<L, B>(&mut progress.state, accepted, &self.argument);
        progress.conclude(attempt, lanes, accepted);
        progress.next_step =
            L::select(is_accurate & overshoots, landing, self.next_step(step.size, error, accepted));
        progress.statistics.evaluations += STAGES as u64 + 1;
        progress.statistics.jacobians += 1;
        progress.statistics.factorizations += 1;
        accepted
    }

    #[inline(always)]
    fn stage<const STAGE: usize>(
        &mut self,
        progress: &mut Progress<L>,
        system: &mut dyn System<L>,
        step: Step<L>,
    ) {
        self.combine::<STAGE>();
        progress.apply_mass(&mut self.carried);
        let time = step.size.mul_add(L::splat(NODES[STAGE]), step.start_time);
        system.rates(&time, &self.argument, &mut self.right_side);
        add_multiple::<L, B>(&mut self.right_side, step.inverse, &self.carried);
        self.solve_stage(progress, STAGE, step);
    }

    /// Writes the argument of a stage, and what the earlier ones carry into its right side.
    #[inline(always)]
    fn combine<const STAGE: usize>(&mut self) {
        let count = self.start.len() / B;
        let (stages, start) = (Stages::<L, B, STAGE>::new(&self.stages, count), blocks(&self.start, count));
        let (argument, carried) =
            (blocks_mut(&mut self.argument, count), blocks_mut(&mut self.carried, count));
        for index in 0..count {
            let earlier = stages.at(index);
            let sum = match A.get(STAGE) {
                Some(weights) => Block::load(start, index) + weighted(&earlier, weights),
                None => Block::load(argument, index) + earlier[STAGE - 1],
            };
            (argument[index], carried[index]) = (sum.0, weighted(&earlier, C[STAGE]).0);
        }
    }

    /// Completes the result, and writes the dense output in the middle, with its slope per step in `carried`.
    #[inline(always)]
    fn finish(&mut self) {
        let count = self.start.len() / B;
        let (stages, starts) = (Stages::<L, B, STAGES>::new(&self.stages, count), blocks(&self.start, count));
        let (ends, middles) = (blocks_mut(&mut self.argument, count), blocks_mut(&mut self.middle, count));
        let slopes = blocks_mut(&mut self.carried, count);
        for index in 0..count {
            let (all, start) = (stages.at(index), Block::load(starts, index));
            let end = Block::load(ends, index) + all[STAGES - 1];
            let middle = start + (end - start).mul_add(L::splat(0.5), weighted(&all, &MIDDLE[0]));
            (ends[index], middles[index], slopes[index]) =
                (end.0, middle.0, (end - start + weighted(&all, &MIDDLE[1])).0);
        }
    }

    #[inline(always)]
    fn solve_stage(&mut self, progress: &mut Progress<L>, stage: usize, step: Step<L>) {
        if TIME_WEIGHTS[stage] != 0.0 && !progress.controls.is_autonomous {
            let by_time = &self.jacobian[self.jacobian.len() - self.start.len()..];
            add_multiple::<L, B>(&mut self.right_side, step.size * L::splat(TIME_WEIGHTS[stage]), by_time);
        }
        progress.lu.solve(&self.right_side, &mut self.stages[stage]);
    }

    /// The squared norm of the error that the defect in the middle of the step implies.
    #[inline(always)]
    fn defect(&mut self, progress: &mut Progress<L>, system: &mut dyn System<L>, step: Step<L>) -> L {
        self.finish();
        progress.apply_mass(&mut self.carried);
        system.rates(&step.size.mul_add(L::splat(0.5), step.start_time), &self.middle, &mut self.right_side);
        add_multiple::<L, B>(&mut self.right_side, -step.inverse, &self.carried);
        progress.lu.solve(&self.right_side, &mut self.middle);
        progress.squared_norm(&self.middle)
    }

    /// Where the steps that the error calls for are shrinking, this expects them to go on shrinking
    /// (Gustafsson, ACM Trans. Math. Softw. 20, 1994).
    #[inline(always)]
    fn next_step(&mut self, step: L, error: L, accepted: L::Mask) -> L {
        let one = L::splat(1.0);
        let ratio = clamp(ideal_ratio(error, L::splat(ERROR_ORDER)) * L::splat(SAFETY), 0.1, self.max_growth);
        let ideal = step * ratio;
        let trend = L::select(accepted, clamp(ideal / self.last_ideal, 0.5, one), one);
        self.last_ideal = L::select(accepted, ideal, self.last_ideal);
        self.max_growth = L::select(accepted, L::splat(MAX_GROWTH), one);
        ideal * trend
    }

    #[inline(always)]
    fn polynomial(&self, component: usize) -> Polynomial<L> {
        let stages = Stages::<L, 1, STAGES>::new(&self.stages, self.start.len()).at(component);
        let (q0, q1, q2) = (
            weighted(&stages, &DENSE[0]).0[0],
            weighted(&stages, &DENSE[1]).0[0],
            weighted(&stages, &DENSE[2]).0[0],
        );
        let chord = self.argument[component] - self.start[component];
        Polynomial::starting_with([self.start[component], chord + q0, q1 - q0, q2 - q1, -q2])
    }
}

impl<L: Lanes, const B: usize> Scheme<L> for Rodas<L, B> {
    fn restart(&mut self, progress: &mut Progress<L>, system: &mut dyn System<L>, lanes: u32, limit: &L) {
        L::vectorize(
            #[inline(always)]
            || self.restart_lanes(progress, system, L::Mask::from_bits(lanes), *limit),
        );
    }

    fn step(&mut self, progress: &mut Progress<L>, system: &mut dyn System<L>, lanes: u32, limit: &L) -> u32 {
        L::vectorize(
            #[inline(always)]
            || self.step_lanes(progress, system, L::Mask::from_bits(lanes), *limit).bits(),
        )
    }

    fn interpolate(&self, components: &[usize], polynomials: &mut [Polynomial<L>]) {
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
