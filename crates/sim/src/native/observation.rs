//! Turns the observed formulas into polynomials, step by step.
//!
//! A formula is sampled at Chebyshev points, which reproduces one that is linear in states of degree 5. One
//! more sample tests the fit, or two where the degree is higher, and a step that fails is split.

use kinetra_kernel::{Lanes, Mask};
use kinetra_solve::{Quintic, Stepper};

use super::batch::Lane;
use super::integrator::{each, past};
use super::pieces::Span;
use super::run::Run;
use super::sampler::Sampler;
use crate::chebyshev::{self, NODES, TEST_POINT};
use crate::plan::Plan;

/// The shortest piece, as a share of a step. It places a jump of a formula.
const SHORTEST_PIECE: f64 = 1e-12;
/// Bounds the work on a formula that is nothing but rounding.
const MAX_PIECES_PER_STEP: usize = 1 << 20;
const MAX_PARTS: usize = 8;
/// A long step can pass one test by chance.
const SECOND_TEST_POINT: f64 = 0.79;

pub(super) struct Observation<L: Lanes> {
    sampler: Sampler<L>,
    /// By formula: the fit, its error at the test point, and the largest value so far.
    fits: Vec<Quintic<L>>,
    errors: Vec<L>,
    peaks: Vec<L>,
    /// The error that a fit may have, as a share of the peak.
    tolerance: f64,
    longest_piece: f64,
    has_long_steps: bool,
    of_lane: Vec<Quintic<f64>>,
    /// Of the pieces of a split that are still to come, the next last.
    ends: Vec<f64>,
}

impl<L: Lanes> Observation<L> {
    pub fn new(sampler: Sampler<L>, plan: &Plan, relative_tolerance: f64) -> Self {
        let (count, zero) = (sampler.outputs.len(), L::splat(0.0));
        Self {
            fits: vec![Quintic::constant(zero); count],
            errors: vec![zero; count],
            peaks: vec![zero; count],
            tolerance: relative_tolerance.max(1e-13),
            longest_piece: sampler.readout.longest_stretch(plan),
            of_lane: vec![Quintic::constant(0.0); count],
            has_long_steps: false,
            ends: Vec::new(),
            sampler,
        }
    }

    pub fn load(&mut self, lane: usize, run: &mut Run) {
        self.sampler.load(lane, run);
        self.peaks.iter_mut().for_each(|peak| peak.set_lane(lane, 0.0));
    }

    /// Shows the observers of the `observed` lanes the last step, up to the elapsed time `reached`.
    #[inline(always)]
    pub fn observe(
        &mut self,
        stepper: &Stepper<L>,
        span: &Span<L>,
        reached: L,
        observed: u32,
        lanes: &mut [Lane],
    ) {
        self.sampler.interpolate(stepper);
        self.has_long_steps = stepper.degree() >= NODES.len();
        let reach = (reached - span.start) / span.size;
        self.fit(span, L::splat(0.0), reach, &mut past(lanes));
        let mut is_poor = (reached - span.start).gt(L::splat(self.longest_piece));
        for ((peak, error), fit) in self.peaks.iter_mut().zip(&self.errors).zip(&self.fits) {
            let size = fit.0[0].abs().max(fit.at(L::splat(1.0)).abs());
            *peak = L::select(
                L::Mask::from_bits(observed) & size.lt(L::splat(f64::INFINITY)),
                size.max(*peak),
                *peak,
            );
            is_poor |= error.gt(*peak * L::splat(self.tolerance));
        }
        let (from, to) = (span.origin + span.start, span.origin + reached);
        for index in each(observed & !is_poor.bits()) {
            self.show(index, from.lane(index), to.lane(index), &mut lanes[index]);
        }
        for index in each(observed & is_poor.bits()) {
            self.split(index, span, [reach.lane(index), to.lane(index)], lanes);
        }
    }

    #[inline(always)]
    fn fit(&mut self, span: &Span<L>, from: L, to: L, past: &mut Option<&mut Run>) {
        for (node, share) in NODES.into_iter().chain([TEST_POINT]).enumerate() {
            let fraction = (to - from).mul_add(L::splat(share), from);
            self.sampler.sample_at(fraction, span.time_at(fraction), past);
            for (fit, &value) in
                self.fits.iter_mut().zip(&self.sampler.outputs).filter(|_| node < NODES.len())
            {
                fit.0[node] = value;
            }
        }
        for ((fit, error), &tested) in self.fits.iter_mut().zip(&mut self.errors).zip(&self.sampler.outputs) {
            (*fit, *error) = chebyshev::fit(fit.0, tested);
        }
        if self.has_long_steps {
            let share = L::splat(SECOND_TEST_POINT);
            let fraction = (to - from).mul_add(share, from);
            self.sampler.sample_at(fraction, span.time_at(fraction), past);
            for ((fit, error), &tested) in self.fits.iter().zip(&mut self.errors).zip(&self.sampler.outputs) {
                *error = (fit.at(share) - tested).abs().max(*error);
            }
        }
    }

    #[inline(always)]
    fn show(&mut self, index: usize, from: f64, to: f64, lane: &mut Lane) {
        for (polynomial, fit) in self.of_lane.iter_mut().zip(&self.fits) {
            *polynomial = fit.lane(index);
        }
        if let Some(observer) = lane.executor.observer.as_mut().filter(|_| from < to) {
            observer.piece(from, to, &self.of_lane);
        }
    }

    /// Splits the step of one lane, which ends at the fraction `reach` and the time `end`, until the fits hold.
    #[inline(never)]
    fn split(&mut self, index: usize, span: &Span<L>, [reach, end]: [f64; 2], lanes: &mut [Lane]) {
        let (own, mut noise, mut from) = (span.lane(index), Vec::new(), 0.0);
        self.ends.push(reach);
        for count in 0.. {
            let Some(&to) = self.ends.last() else { break };
            // The split of another lane may have overwritten the fit of the whole step.
            if count > 0 || L::WIDTH > 1 {
                L::vectorize(
                    #[inline(always)]
                    || self.fit(span, L::splat(from), L::splat(to), &mut past(lanes)),
                );
            }
            let length = (to - from) * own.size;
            let mut parts = self.parts_needed(index, length, &noise);
            // A smooth formula needs one split into a few parts.
            if noise.is_empty() && parts > if count == 0 { MAX_PARTS - 1 } else { 1 } {
                let run = &mut lanes[index].run;
                noise = self.sampler.noise(index, span, 0.5 * reach, [1.0, self.tolerance], run);
                parts = self.parts_needed(index, length, &noise);
            }
            if parts > 1 && to - from > SHORTEST_PIECE && count < MAX_PIECES_PER_STEP {
                self.ends
                    .extend((1..parts).rev().map(|part| from + (to - from) * part as f64 / parts as f64));
            } else {
                let until = if to == reach { end } else { own.time_at(to).min(end) };
                self.show(index, own.time_at(from), until, &mut lanes[index]);
                from = to;
                self.ends.pop();
            }
        }
    }

    /// The error of a fit shrinks with the sixth power of its `length`. None need be below its `noise`.
    fn parts_needed(&mut self, index: usize, length: f64, noise: &[f64]) -> usize {
        let mut excess = 0.0_f64;
        for (formula, (peak, fit)) in self.peaks.iter_mut().zip(&self.fits).enumerate() {
            let size = fit.0[0].lane(index).abs();
            peak.set_lane(index, peak.lane(index).max(if size.is_finite() { size } else { 0.0 }));
            let allowed = noise.get(formula).unwrap_or(&0.0).max(self.tolerance * peak.lane(index));
            excess = excess.max(self.errors[formula].lane(index) / allowed);
        }
        let margin = if excess > 1.0 { 2.0 } else { 1.0 };
        let suffices = |parts: f64| margin * excess <= parts.powi(6) && length <= parts * self.longest_piece;
        (1..MAX_PARTS).find(|&parts| suffices(parts as f64)).unwrap_or(MAX_PARTS)
    }
}
