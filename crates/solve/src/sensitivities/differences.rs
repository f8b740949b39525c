//! The past of one sensitivity, as its backward differences at equal steps.
//!
//! All directions share the step and the order, and most steps keep both. Then this form takes half the operations
//! of Nordsieck's, and a step that fails leaves it as it was.

use kinetra_kernel::Lanes;

use crate::methods::MAX_ORDER;

/// A number for each difference.
pub(super) type Weights = [f64; MAX_ORDER + 1];

#[derive(Clone, Copy)]
pub(super) struct Differences<L> {
    /// By ascending order, from the value itself. Those above the order of the method mean nothing.
    pub of_order: [L; MAX_ORDER + 1],
    /// What the last step that was tried added to its prediction.
    pub correction: L,
}

impl<L: Lanes> Differences<L> {
    pub fn new(value: L) -> Self {
        Self { of_order: [value; MAX_ORDER + 1], correction: L::splat(0.0) }
    }

    /// Moves on by the step that was tried last.
    #[inline(always)]
    pub fn advance(&mut self, order: usize) {
        let mut higher = self.correction;
        for index in (0..order + 1).rev() {
            higher += self.of_order[index];
            self.of_order[index] = higher;
        }
    }

    /// The weighted sum of the differences from the order `lowest` to `order`.
    #[inline(always)]
    pub fn combine(&self, weights: &Weights, lowest: usize, order: usize) -> L {
        let mut sum = self.of_order[order] * L::splat(weights[order]);
        for index in (lowest..order).rev() {
            sum = self.of_order[index].mul_add(L::splat(weights[index]), sum);
        }
        sum
    }
}

/// The weights that give the value so many `steps` after the last, by Newton's formula.
pub(super) fn interpolation(steps: f64) -> Weights {
    let mut weights = [1.0; MAX_ORDER + 1];
    for order in 1..=MAX_ORDER {
        weights[order] = weights[order - 1] * ((steps + (order - 1) as f64) / order as f64);
    }
    weights
}

/// For each difference at steps that are `ratio` times as long, its weights. The lower ones have no part in it.
pub(super) fn respacing(ratio: f64) -> [Weights; MAX_ORDER + 1] {
    let mut rows: [Weights; MAX_ORDER + 1] = std::array::from_fn(|back| interpolation(-ratio * back as f64));
    for order in 1..=MAX_ORDER {
        for back in (order..=MAX_ORDER).rev() {
            rows[back] = std::array::from_fn(|index| rows[back - 1][index] - rows[back][index]);
        }
    }
    rows
}
