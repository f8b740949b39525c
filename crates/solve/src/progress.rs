//! What all methods share: where each lane stands, its error weights and its linear algebra.

use std::sync::Arc;

use kinetra_kernel::{Backend, Lanes, Mask};

use crate::block::{QUAD, zeros};
use crate::derived;
use crate::lu::{Lu, LuPlan};
use crate::problem::{Controls, System};
use crate::statistics::Statistics;

pub(crate) struct Progress<L: Lanes> {
    pub controls: Controls,
    /// The time of the last restart. Steps are added to `elapsed`, so a late restart loses no digits.
    pub origin: L,
    pub elapsed: L,
    /// `elapsed` before the last accepted step.
    pub step_start: L,
    /// The size of the last accepted step.
    pub last_step: L,
    /// The size to try next.
    pub next_step: L,
    /// Like all vectors of states here, padded to whole blocks.
    pub state: Vec<L>,
    /// The inverse of the tolerated error of each state.
    pub weights: Vec<L>,
    /// The same for each derived sum.
    pub derived_weights: Vec<L>,
    pub inverse_size: f64,
    pub lu: Lu<L>,
    pub statistics: Statistics,
}

/// The size and the end of a step that is being tried.
#[derive(Clone, Copy)]
pub(crate) struct Attempt<L> {
    pub step: L,
    pub end: L,
}

impl<L: Lanes> Attempt<L> {
    /// Shortens `landing` to where a value reaches 0, in the lanes in which it clearly passes it.
    #[inline(always)]
    pub fn land(self, [old, new]: [L; 2], tolerance: L, landing: &mut L) {
        let margin = L::splat(10.0) * tolerance;
        let passes = new.lt(-margin) & old.gt(margin);
        if passes.any() {
            *landing = L::select(passes, (self.step * old / (old - new)).min(*landing), *landing);
        }
    }
}

impl<L: Lanes> Progress<L> {
    pub fn new(plan: &Arc<LuPlan>, controls: Controls, backend: Backend) -> Self {
        let (zero, one) = (L::splat(0.0), L::splat(1.0));
        let zeros = || zeros(plan.pattern().size);
        let mut absolute_tolerances: Vec<f64> = controls.absolute_tolerances.clone();
        absolute_tolerances.resize(zeros().len(), 1.0);
        Self {
            derived_weights: vec![zero; controls.derived.len()],
            controls: Controls { absolute_tolerances, ..controls },
            origin: zero,
            elapsed: zero,
            step_start: zero,
            last_step: one,
            next_step: one,
            state: zeros(),
            weights: zeros(),
            inverse_size: 1.0 / plan.pattern().size.max(1) as f64,
            lu: Lu::new(plan, backend),
            statistics: Statistics::default(),
        }
    }

    #[inline(always)]
    pub fn differential(&self) -> usize {
        self.lu.plan.pattern().differential
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.lu.plan.pattern().size
    }

    /// Clears the algebraic states of a vector, as a product with `M` does.
    #[inline(always)]
    pub fn apply_mass(&self, vector: &mut [L]) {
        if self.differential() < self.size() {
            vector[self.differential()..].fill(L::splat(0.0));
        }
    }

    /// The length of what [`System::jacobian`] writes, with the derivatives by the time padded.
    pub fn jacobian_length(&self) -> usize {
        self.lu.plan.pattern().entries.len() + if self.controls.is_autonomous { 0 } else { self.state.len() }
    }

    #[inline(always)]
    pub fn update_weights<const B: usize>(&mut self) {
        write_weights::<L, B>(&self.controls, &self.state, &mut self.weights);
        self.update_derived_weights();
    }

    /// Measures the error of each state against its entry in `sizes`, in place of its value.
    #[inline(always)]
    pub fn weigh_by<const B: usize>(&mut self, sizes: &[L]) {
        write_weights::<L, B>(&self.controls, sizes, &mut self.weights);
        self.update_derived_weights();
    }

    #[inline(always)]
    fn update_derived_weights(&mut self) {
        if !self.derived_weights.is_empty() {
            derived::update_weights(&self.controls, &self.state, &mut self.derived_weights);
        }
    }

    /// The square of the weighted root mean square of `errors`.
    #[inline(always)]
    pub fn squared_norm(&self, errors: &[L]) -> L {
        // Several sums overlap their latencies, and at width 1 make one vector.
        let mut sums = [L::splat(0.0); QUAD];
        let ((error_quads, last_errors), (weight_quads, last_weights)) =
            (errors.as_chunks::<QUAD>(), self.weights.as_chunks::<QUAD>());
        for (errors, weights) in error_quads.iter().zip(weight_quads) {
            add_squares(&mut sums, errors, weights);
        }
        if L::WIDTH > 1 {
            add_squares(&mut sums, last_errors, last_weights);
        }
        let mut total = (sums[0] + sums[2]) + (sums[1] + sums[3]);
        if !self.derived_weights.is_empty() {
            total += derived::sum_of_squares(&self.controls.derived, errors, &self.derived_weights);
        }
        total * L::splat(self.inverse_size)
    }

    /// The next step, shortened or slightly stretched to end exactly at `limit`.
    #[inline(always)]
    pub fn attempt(&self, limit: L) -> Attempt<L> {
        let (longest, left) = (L::splat(self.controls.maximum_step), limit - self.elapsed);
        let arrives = (self.next_step * L::splat(1.05)).min(longest * L::splat(1.0 + 1e-12)).ge(left);
        let step = L::select(arrives, left, self.next_step.min(longest));
        Attempt { step, end: L::select(arrives, limit, self.elapsed + step) }
    }

    /// The lanes in which `attempt` would take a state past the 0 that it must land on, and the step that lands.
    #[inline(always)]
    pub fn overshoot(&self, attempt: Attempt<L>, result: &[L]) -> (L::Mask, L) {
        let mut landing = attempt.step;
        for &state in &self.controls.landing_on_zero {
            let tolerance = L::splat(self.controls.absolute_tolerances[state]);
            attempt.land([self.state[state], result[state]], tolerance, &mut landing);
        }
        if !self.derived_weights.is_empty() {
            landing = landing.min(derived::landing(&self.controls.derived, attempt, [&self.state, result]));
        }
        (landing.lt(attempt.step) & landing.gt(self.elapsed * L::splat(1e-13)), landing)
    }

    /// Moves the time of the `accepted` lanes on.
    #[inline(always)]
    pub fn conclude(&mut self, attempt: Attempt<L>, lanes: L::Mask, accepted: L::Mask) {
        self.step_start = L::select(accepted, self.elapsed, self.step_start);
        self.elapsed = L::select(accepted, attempt.end, self.elapsed);
        self.last_step = L::select(accepted, attempt.step, self.last_step);
        self.statistics.steps += u64::from(accepted.any());
        self.statistics.rejected_steps += u64::from((lanes & !accepted).any());
    }

    /// Writes the derivative of the state to `slope`, with 0 for algebraic states, and returns the norms of
    /// that derivative and of the second, which an Euler step probes (Hairer, Nørsett and Wanner, Solving
    /// Ordinary Differential Equations I, section II.4). `probe` and `change` are scratch.
    #[inline(always)]
    pub fn probe_derivatives(
        &mut self,
        system: &mut dyn System<L>,
        limit: L,
        [slope, probe, change]: [&mut [L]; 3],
    ) -> [L; 2] {
        let now = self.origin + self.elapsed;
        self.update_weights::<1>();
        system.rates(&now, &self.state, slope);
        self.apply_mass(slope);
        let (size, speed) = (self.squared_norm(&self.state).sqrt(), self.squared_norm(slope).sqrt());
        let step = (L::splat(1e-3) * size.max(L::splat(1.0)) / speed).min(limit * L::splat(1e-6));
        for ((probe, &value), slope) in probe.iter_mut().zip(&self.state).zip(&*slope) {
            *probe = slope.mul_add(step, value);
        }
        system.rates(&(now + step), probe, change);
        self.apply_mass(change);
        for (change, &slope) in change.iter_mut().zip(&*slope) {
            *change -= slope;
        }
        self.statistics.evaluations += 2;
        [speed, self.squared_norm(change).sqrt() / step]
    }

    /// Sets the first step of `lanes` to `estimate`, within the controls.
    #[inline(always)]
    pub fn start_with(&mut self, estimate: L, lanes: L::Mask, limit: L) {
        // A forcing that is flat at the start tells nothing of what follows.
        let longest = if self.controls.is_autonomous { limit } else { limit * L::splat(1e-3) };
        let estimate = L::select(estimate.gt(L::splat(0.0)), estimate.min(longest), limit * L::splat(1e-9));
        let first = match self.controls.initial_step {
            Some(step) => L::splat(step),
            None => estimate.max(L::splat(self.controls.minimum_step)),
        };
        self.next_step = L::select(lanes, first, self.next_step);
    }
}

#[inline(always)]
fn add_squares<L: Lanes>(sums: &mut [L; QUAD], errors: &[L], weights: &[L]) {
    for (index, sum) in sums.iter_mut().enumerate() {
        if let (Some(&error), Some(&weight)) = (errors.get(index), weights.get(index)) {
            *sum = (error * weight).mul_add(error * weight, *sum);
        }
    }
}

#[inline(always)]
fn write_weights<L: Lanes, const B: usize>(controls: &Controls, sizes: &[L], weights: &mut [L]) {
    let relative = L::splat(controls.relative_tolerance);
    let given = sizes.as_chunks::<B>().0.iter().zip(controls.absolute_tolerances.as_chunks::<B>().0);
    for (weights, (&values, &absolute)) in weights.as_chunks_mut::<B>().0.iter_mut().zip(given) {
        for index in 0..B {
            weights[index] = L::splat(1.0) / values[index].abs().mul_add(relative, L::splat(absolute[index]));
        }
    }
}
