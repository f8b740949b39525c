//! Weighted sums of states that are controlled like states, although they are not integrated.
//!
//! Most systems have none, so the functions here stay out of the loops of a step.

use kinetra_kernel::Lanes;

use crate::problem::Controls;
use crate::progress::Attempt;

/// No sum is asked to be more exact than this share of its terms, since rounding them is all that is left.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// A weighted sum of states. It may be far smaller than its terms, and so need shorter steps than they do.
#[derive(Clone, Debug)]
pub struct Derived {
    /// States and their weights.
    pub terms: Vec<(usize, f64)>,
    /// The absolute tolerance of the sum.
    pub absolute_tolerance: f64,
    /// Whether it must land on 0 before it may pass it.
    pub lands_on_zero: bool,
}

impl Derived {
    /// The sum over the components of `vector`.
    #[inline(always)]
    fn of<L: Lanes>(&self, vector: &[L]) -> L {
        let mut sum = L::splat(0.0);
        for &(state, weight) in &self.terms {
            sum = vector[state].mul_add(L::splat(weight), sum);
        }
        sum
    }

    /// The absolute tolerance, widened by the rounding of the terms in `state`.
    #[inline(always)]
    fn attainable_tolerance<L: Lanes>(&self, state: &[L]) -> L {
        let mut tolerance = L::splat(self.absolute_tolerance);
        for &(index, weight) in &self.terms {
            tolerance = state[index].abs().mul_add(L::splat(ROUNDING * weight.abs()), tolerance);
        }
        tolerance
    }
}

/// Writes the inverse of the tolerated error of each sum.
#[cold]
#[inline(never)]
pub(crate) fn update_weights<L: Lanes>(controls: &Controls, state: &[L], weights: &mut [L]) {
    L::vectorize(
        #[inline(always)]
        || {
            let relative = L::splat(controls.relative_tolerance);
            for (weight, sum) in weights.iter_mut().zip(&controls.derived) {
                *weight =
                    L::splat(1.0) / sum.of(state).abs().mul_add(relative, sum.attainable_tolerance(state));
            }
        },
    );
}

/// Of the weighted errors of `sums`, given the `errors` of the states.
#[cold]
#[inline(never)]
pub(crate) fn sum_of_squares<L: Lanes>(sums: &[Derived], errors: &[L], weights: &[L]) -> L {
    L::vectorize(
        #[inline(always)]
        || {
            let mut total = L::splat(0.0);
            for (sum, &weight) in sums.iter().zip(weights) {
                let error = sum.of(errors) * weight;
                total = error.mul_add(error, total);
            }
            total
        },
    )
}

/// The step of `attempt`, or the shorter one with which a sum lands on 0.
#[cold]
#[inline(never)]
pub(crate) fn landing<L: Lanes>(sums: &[Derived], attempt: Attempt<L>, [old, new]: [&[L]; 2]) -> L {
    L::vectorize(
        #[inline(always)]
        || {
            let mut landing = attempt.step;
            for sum in sums.iter().filter(|sum| sum.lands_on_zero) {
                attempt.land([sum.of(old), sum.of(new)], sum.attainable_tolerance(old), &mut landing);
            }
            landing
        },
    )
}
