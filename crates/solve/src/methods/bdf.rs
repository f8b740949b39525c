//! The numerical differentiation formulas of orders 1 to 5, with a step size that is constant for a
//! while (Shampine and Reichelt, The MATLAB ODE Suite, SIAM J. Sci. Comput. 18, 1997).
//!
//! They are the backward differentiation formulas with one more term, which trades a little stability
//! for a smaller error.

use kinetra_kernel::{Lanes, Mask};

use super::corrector::{Corrector, Equation};
use super::nordsieck::{Nordsieck, by_order, newton_basis};
use super::{Scheme, clamp, ideal_ratio};
use crate::block::{add_multiple, copy_lanes};
use crate::polynomial::Polynomial;
use crate::problem::System;
use crate::progress::Progress;
use crate::sensitivities::{Rider, Sensitivities, Step};

pub(crate) const MAX_ORDER: usize = 5;

/// By order: the weight of the added term.
const KAPPA: [f64; MAX_ORDER + 1] = [0.0, -0.185, -1.0 / 9.0, -0.0823, -0.0415, 0.0];
pub(crate) const HARMONIC: [f64; MAX_ORDER + 1] = [0.0, 1.0, 1.5, 11.0 / 6.0, 25.0 / 12.0, 137.0 / 60.0];

/// By order: the leading coefficient, and the error constant.
const COEFFICIENTS: [[f64; MAX_ORDER + 1]; 2] = {
    let mut tables = [[0.0; MAX_ORDER + 1]; 2];
    let mut k = 0;
    while k <= MAX_ORDER {
        tables[0][k] = (1.0 - KAPPA[k]) * HARMONIC[k];
        tables[1][k] = KAPPA[k] * HARMONIC[k] + 1.0 / (k + 1) as f64;
        k += 1;
    }
    tables
};
const LEADING: &[f64; MAX_ORDER + 1] = &COEFFICIENTS[0];
const ERROR_CONSTANTS: &[f64; MAX_ORDER + 1] = &COEFFICIENTS[1];

/// Safety factors on the step at a lower, the same and a higher order.
const SAFETY: [f64; 3] = [0.72, 0.76, 0.68];
const MAX_GROWTH: f64 = 10.0;
/// A smaller gain does not pay for a factorization.
const MIN_GROWTH: f64 = 1.1;

pub(crate) struct Bdf<L: Lanes, const B: usize> {
    past: Nordsieck<L, B>,
    corrector: Corrector<L, B>,
    /// The correction of the last accepted step, which is the backward difference above the order.
    last_correction: Vec<L>,
    /// The step size that the polynomials are scaled to.
    scale: L,
    /// The lanes whose polynomials still have their origin at the start of the last step.
    stepped: L::Mask,
    order: L,
    next_order: L,
    /// What follows from the order.
    leading: L,
    error_constant: L,
    basis: [L; MAX_ORDER + 1],
    /// Steps taken with this size and order.
    equal_steps: L,
    /// Rejections in a row.
    failures: L,
    /// The sensitivities of a single problem, and their norms in the last step.
    rider: Option<Box<dyn Rider<L>>>,
    rider_norms: [L; 3],
}

impl<L: Lanes, const B: usize> Bdf<L, B> {
    pub fn new(progress: &Progress<L>, rider: Option<Box<dyn Rider<L>>>) -> Self {
        let (zero, one, size) = (L::splat(0.0), L::splat(1.0), progress.state.len());
        Self {
            past: Nordsieck::new(size),
            corrector: Corrector::new(progress),
            last_correction: vec![zero; size],
            scale: one,
            stepped: L::Mask::splat(false),
            order: one,
            next_order: one,
            leading: one,
            error_constant: one,
            basis: [zero; MAX_ORDER + 1],
            equal_steps: zero,
            failures: zero,
            rider,
            rider_norms: [zero; 3],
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
        let Corrector { slope, value, residual, .. } = &mut self.corrector;
        let [_, mut curvature] = progress.probe_derivatives(system, limit, [slope, value, residual]);
        if let Some(rider) = riding(&mut self.rider) {
            let jacobian = self.corrector.jacobian_at_start(progress, system);
            curvature = rider.restart(progress, jacobian).sqrt().max(curvature);
        }
        progress.start_with(L::splat(0.7) / curvature.sqrt(), lanes, limit);
        self.past.restart(lanes, &self.corrector.slope, progress.next_step);
        self.scale = L::select(lanes, progress.next_step, self.scale);
        self.stepped &= !lanes;
        self.next_order = L::select(lanes, L::splat(1.0), self.next_order);
        self.set_order(L::select(lanes, L::splat(1.0), self.order));
        self.equal_steps = L::select(lanes, L::splat(0.0), self.equal_steps);
        self.failures = L::select(lanes, L::splat(0.0), self.failures);
        self.corrector.distrust(lanes);
    }

    #[inline(always)]
    fn set_order(&mut self, order: L) {
        self.order = order;
        self.leading = by_order(order, LEADING);
        self.error_constant = by_order(order, ERROR_CONSTANTS);
        self.basis = newton_basis(order);
    }

    /// Adds or removes the highest backward difference. It waits until the next step, so that the
    /// polynomials serve as dense output in between.
    #[inline(always)]
    fn change_order(&mut self) {
        let (rises, falls) = (self.next_order.gt(self.order), self.next_order.lt(self.order));
        self.past.advance(self.stepped);
        self.stepped = L::Mask::splat(false);
        let differences = &mut self.corrector.residual;
        self.past.highest_differences(self.order, differences);
        for (difference, &higher) in differences.iter_mut().zip(&self.last_correction) {
            *difference = L::select(rises, higher, -*difference);
        }
        self.past.add(rises | falls, differences, newton_basis(self.order.max(self.next_order)));
        self.past.truncate(self.next_order);
        self.equal_steps = L::select(rises | falls, L::splat(0.0), self.equal_steps);
        self.set_order(self.next_order);
    }

    #[inline(always)]
    fn step_lanes(
        &mut self,
        progress: &mut Progress<L>,
        system: &mut dyn System<L>,
        lanes: L::Mask,
        limit: L,
    ) -> L::Mask {
        let (zero, one) = (L::splat(0.0), L::splat(1.0));
        if (lanes & !self.next_order.eq(self.order)).any() {
            self.change_order();
        }
        let attempt = progress.attempt(limit);
        let Corrector { value, slope, .. } = &mut self.corrector;
        self.past.predict(self.stepped, attempt.step / self.scale, &progress.state, value, slope);
        self.equal_steps = L::select(attempt.step.eq(self.scale), self.equal_steps, zero);
        self.scale = attempt.step;
        progress.update_weights::<B>();

        let inverse_step = one / attempt.step;
        let (time, shift) = (progress.origin + attempt.end, self.leading * inverse_step);
        let equation = Equation { time, inverse_step, shift, error_constant: self.error_constant };
        let (mut converged, mut error) = self.corrector.solve(progress, system, lanes, equation);
        if let Some(rider) = riding(&mut self.rider).filter(|_| (converged & error.le(one)).any()) {
            converged = self.corrector.factor_exactly(progress, system, lanes, equation);
            let (size, order, state) = (attempt.step, self.order, &self.corrector.value);
            self.rider_norms = rider.correct(progress, Step { time, size, order, shift, state });
            error = error.max(self.rider_norms[1] * self.error_constant * self.error_constant);
        }
        let (is_accurate, (overshoots, landing)) =
            (converged & error.le(one), progress.overshoot(attempt, &self.corrector.value));
        let accepted = is_accurate & !overshoots;

        progress.conclude(attempt, lanes, accepted);
        progress.next_step = L::select(is_accurate & overshoots, landing, attempt.step);
        self.stepped = accepted;
        self.failures = L::select(accepted, zero, self.failures + one);
        if accepted.any() {
            self.accept(progress, accepted, error);
        }
        if (lanes & !is_accurate).any() {
            self.reject(progress, lanes & !is_accurate, converged, error);
        }
        accepted
    }

    #[inline(always)]
    fn accept(&mut self, progress: &mut Progress<L>, lanes: L::Mask, error: L) {
        self.past.add(lanes, &self.corrector.correction, self.basis);
        if let Some(rider) = riding(&mut self.rider) {
            rider.accept();
        }
        self.equal_steps = L::select(lanes, self.equal_steps + L::splat(1.0), self.equal_steps);
        let settled = lanes & self.equal_steps.gt(self.order);
        if settled.any() {
            self.choose_step_and_order(progress, settled, error);
        }
        copy_lanes::<L, B>(&mut progress.state, lanes, &self.corrector.value);
        copy_lanes::<L, B>(&mut self.last_correction, lanes, &self.corrector.correction);
    }

    /// Takes the order, at most one away, that allows the longest step.
    #[inline(always)]
    fn choose_step_and_order(&mut self, progress: &mut Progress<L>, lanes: L::Mask, error: L) {
        let (one, differences) = (L::splat(1.0), &mut self.corrector.residual);
        self.past.highest_differences(self.order, differences);
        let mut lower = progress.squared_norm(differences);
        differences.copy_from_slice(&self.corrector.correction);
        add_multiple::<L, B>(differences, -one, &self.last_correction);
        let mut higher = progress.squared_norm(differences);
        if riding(&mut self.rider).is_some() {
            (lower, higher) = (lower.max(self.rider_norms[0]), higher.max(self.rider_norms[2]));
        }
        let lower = ratio_at(self.order - one, lower, SAFETY[0]);
        let higher = ratio_at(self.order + one, higher, SAFETY[2]);
        let same = ideal_ratio(error, self.order + one) * L::splat(SAFETY[1]);

        let falls = self.order.gt(one) & lower.gt(same);
        let (order, ratio) = (L::select(falls, self.order - one, self.order), L::select(falls, lower, same));
        let rises =
            self.order.lt(L::splat(progress.controls.maximum_order.min(MAX_ORDER) as f64)) & higher.gt(ratio);
        let (order, ratio) = (L::select(rises, self.order + one, order), L::select(rises, higher, ratio));

        let is_worthwhile = lanes & (ratio.ge(L::splat(MIN_GROWTH)) | ratio.lt(L::splat(0.95)));
        self.next_order = L::select(is_worthwhile, order, self.next_order);
        progress.next_step =
            L::select(is_worthwhile, self.scale * ratio.min(L::splat(MAX_GROWTH)), progress.next_step);
        // Looks again after two steps.
        self.equal_steps = L::select(lanes, self.order - one, self.equal_steps);
    }

    #[inline(always)]
    fn reject(&mut self, progress: &mut Progress<L>, lanes: L::Mask, converged: L::Mask, error: L) {
        let one = L::splat(1.0);
        let is_repeated = self.failures.gt(L::splat(2.0));
        let most = L::select(is_repeated, L::splat(0.3), L::splat(0.9));
        let for_accuracy = clamp(ideal_ratio(error, self.order + one) * L::splat(SAFETY[1]), 0.1, most);
        let for_convergence = L::select(self.corrector.is_fresh(), L::splat(0.25), one);
        let step = self.scale * L::select(converged, for_accuracy, for_convergence);
        progress.next_step = L::select(lanes, step, progress.next_step);
        self.next_order = L::select(lanes & is_repeated, (self.order - one).max(one), self.next_order);
        self.corrector.distrust(lanes & (!converged | is_repeated));
    }
}

/// The rider, if there is one and it has work.
#[inline(always)]
fn riding<L: Lanes>(rider: &mut Option<Box<dyn Rider<L>>>) -> Option<&mut Box<dyn Rider<L>>> {
    rider.as_mut().filter(|rider| L::WIDTH == 1 && !rider.is_idle())
}

/// The factor on the step at `order`, from the squared norm of the next backward difference.
#[inline(always)]
fn ratio_at<L: Lanes>(order: L, difference: L, safety: f64) -> L {
    let constant = by_order(order, ERROR_CONSTANTS);
    ideal_ratio(difference * constant * constant, order + L::splat(1.0)) * L::splat(safety)
}

impl<L: Lanes, const B: usize> Scheme<L> for Bdf<L, B> {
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
        for (polynomial, &component) in polynomials.iter_mut().zip(components) {
            *polynomial = self.past.polynomial(component);
        }
    }

    fn sensitivities(&mut self) -> Option<&mut dyn Sensitivities> {
        Some(self.rider.as_deref_mut()?)
    }
}
