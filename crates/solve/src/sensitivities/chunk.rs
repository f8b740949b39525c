//! As many directions as there are lanes.

use kinetra_kernel::Lanes;

use super::differences::{Differences, Weights};
use super::{Forcing, Seeds};
use crate::methods::MAX_ORDER;

pub(super) struct Chunk<L> {
    pub directions: Vec<usize>,
    inverse_sizes: L,
    /// The entries of the forcing that these directions feel: the rate and the entry.
    felt: Vec<[u32; 2]>,
    /// The derivatives of the constant of each.
    of_constants: Vec<L>,
    /// By state.
    pub past: Vec<Differences<L>>,
}

/// What the chunks of one step share.
pub(super) struct Shared {
    /// The entries of the forcing.
    pub partials: Vec<f64>,
    /// The error that each state may make.
    pub tolerances: Vec<f64>,
    pub relative_tolerance: f64,
}

/// The vectors of the chunk that is being worked on.
pub(super) struct Workspace<L> {
    pub predicted: Vec<L>,
    pub right_side: Vec<L>,
    pub solution: Vec<L>,
    /// The inverse of each tolerated error.
    pub weights: Vec<L>,
}

impl<L: Lanes> Chunk<L> {
    pub fn new(directions: &[usize], seeds: Seeds, forcing: &Forcing) -> Self {
        let gather = |derivatives: &[f64]| {
            L::from_fn(|lane| directions.get(lane).and_then(|&it| derivatives.get(it)).map_or(0.0, |&it| it))
        };
        let felt = forcing.entries.iter().enumerate().filter_map(|(entry, &(rate, constant))| {
            let derivatives = seeds.of_constants[constant];
            let is_felt = directions.iter().any(|&it| derivatives.get(it).is_some_and(|&it| it != 0.0));
            is_felt.then(|| ([rate as u32, entry as u32], gather(derivatives)))
        });
        let (felt, of_constants) = felt.unzip();
        Self {
            directions: directions.to_vec(),
            inverse_sizes: L::from_fn(|lane| directions.get(lane).map_or(1.0, |&it| 1.0 / seeds.sizes[it])),
            felt,
            of_constants,
            past: seeds.of_states.iter().map(|derivatives| Differences::new(gather(derivatives))).collect(),
        }
    }

    #[inline(always)]
    pub fn add_forcing(&self, shared: &Shared, sums: &mut [L]) {
        let partials = shared.partials.as_slice();
        for (&[rate, entry], derivatives) in self.felt.iter().zip(&self.of_constants) {
            let sum = &mut sums[rate as usize];
            *sum = derivatives.mul_add(L::splat(partials[entry as usize]), *sum);
        }
    }

    /// The sum of the squares of the weighted `errors`.
    #[inline(always)]
    pub fn weigh(&self, shared: &Shared, errors: &[L]) -> L {
        let (mut sum, relative) = (L::splat(0.0), L::splat(shared.relative_tolerance));
        for ((past, &tolerance), &error) in self.past.iter().zip(&shared.tolerances).zip(errors) {
            add_square(&mut sum, error * weight(past.of_order[0], relative, self.inverse_sizes, tolerance));
        }
        sum
    }

    /// Takes the last step if `has_stepped`, and replaces each difference by its combination among `weights`.
    #[inline(always)]
    pub fn respace<const ORDER: usize>(&mut self, has_stepped: bool, weights: &[Weights; MAX_ORDER + 1]) {
        for past in &mut self.past {
            let mut old = *past;
            if has_stepped {
                old.advance(ORDER);
            }
            past.of_order[0] = old.of_order[0];
            for (order, weights) in (1..ORDER + 1).zip(&weights[1..]) {
                past.of_order[order] = old.combine(weights, order, ORDER);
            }
        }
    }

    /// Takes the last step if `has_stepped`, and writes the prediction, the weights, and as the right side the
    /// combination `formula` of the differences. It is one pass, since many chunks do not fit into the cache.
    #[inline(always)]
    pub fn predict<const ORDER: usize>(
        &mut self,
        shared: &Shared,
        has_stepped: bool,
        formula: &Weights,
        work: &mut Workspace<L>,
    ) {
        let (size, relative, inverse_sizes) =
            (self.past.len(), L::splat(shared.relative_tolerance), self.inverse_sizes);
        let (predicted, right_side) = (&mut work.predicted[..size], &mut work.right_side[..size]);
        let (weights, tolerances, formula) =
            (&mut work.weights[..size], &shared.tolerances[..size], *formula);
        for (state, past) in self.past.iter_mut().enumerate() {
            if has_stepped {
                past.advance(ORDER);
            }
            let sums = (past.combine(&[1.0; _], 0, ORDER), past.combine(&formula, 0, ORDER));
            weights[state] = weight(past.of_order[0], relative, inverse_sizes, tolerances[state]);
            (predicted[state], right_side[state]) = sums;
        }
    }

    /// Notes the corrections that lead to the solution. Returns the sums of the squares of the weighted differences
    /// that the step would leave: of the orders `ORDER`, one above, which is the correction, and two above.
    #[inline(always)]
    pub fn correct<const ORDER: usize>(&mut self, work: &Workspace<L>) -> [L; 3] {
        let (size, [mut lower, mut same, mut higher]) = (self.past.len(), [L::splat(0.0); 3]);
        let (solution, predicted, weights) =
            (&work.solution[..size], &work.predicted[..size], &work.weights[..size]);
        for (state, past) in self.past.iter_mut().enumerate() {
            let (correction, weight) = (solution[state] - predicted[state], weights[state]);
            add_square(&mut lower, (past.of_order[ORDER] + correction) * weight);
            add_square(&mut same, correction * weight);
            add_square(&mut higher, (correction - past.correction) * weight);
            past.correction = correction;
        }
        [lower, same, higher]
    }
}

/// The inverse of the error that a sensitivity may make, whose state has `tolerance`.
#[inline(always)]
fn weight<L: Lanes>(value: L, relative: L, inverse_sizes: L, tolerance: f64) -> L {
    L::splat(1.0) / value.abs().mul_add(relative, L::splat(tolerance) * inverse_sizes)
}

#[inline(always)]
fn add_square<L: Lanes>(sum: &mut L, term: L) {
    *sum = term.mul_add(term, *sum);
}
