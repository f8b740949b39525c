//! Newton's method for the last stretch to a steady state, with the conserved totals held.
//!
//! A root need not be where the run is going. So it is taken only if it is regular, stable and near, and if
//! the run is in the region around it where the equations are all but linear.

use kinetra_model::Kind;
use kinetra_solve::{Decay, ReducedJacobian};

use super::linearization::Entries;
use super::run::Run;
use crate::engine::{Calm, Root};
use crate::error::Result;

/// The matrices are dense.
const MAX_STATES: usize = 200;
/// Up to this many states, a steady state is polished whatever the proof of its stability costs.
const FEW_STATES: usize = 12;
/// The farthest that a state is moved, relative to its size. The absolute tolerance comes on top.
const NEAR: f64 = 1e-4;
/// A Jacobian counts as singular if it amplifies the relative errors of the rates more than this.
const MAX_CONDITION: f64 = 1e12;
/// The relative error of a rate.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// The most that a correction may be of the one before, and the nonlinear terms of the linear ones.
const SMALL_SHARE: f64 = 0.1;
/// The way to the root is sampled, so a switch must be this many times farther off than any sample.
const CLEARANCE: f64 = 10.0;

/// What a run remembers of its last checkpoint.
#[derive(Default)]
pub(super) struct Checkpoint {
    states: Vec<f64>,
    /// The distance from the checkpoint before.
    stride: f64,
}

/// The equations around a root.
struct Basin<'a> {
    root: &'a [f64],
    scales: &'a [f64],
    entries: &'a Entries,
    decay: Decay<'a>,
}

impl Run<'_> {
    pub fn seek_root(&mut self, calm: Calm) -> Result<Root> {
        let states = self.states().to_vec();
        if !(1..=MAX_STATES).contains(&states.len()) || !self.is_autonomous_ode() {
            return Ok(Root::Unknown);
        }
        let scales: Vec<f64> =
            states.iter().zip(self.absolute_tolerances).map(|(it, least)| it.abs() + least / NEAR).collect();
        let stride = norm(&difference(&states, &self.checkpoint.states), &scales);
        let last = std::mem::replace(&mut self.checkpoint, Checkpoint { states: states.clone(), stride });
        // An exponential approach squares its distance from one checkpoint to the next.
        let is_arriving = stride <= NEAR.sqrt() && stride < last.stride;
        let is_cheap = calm == Calm::Overdue || self.is_proof_cheap();
        if calm != Calm::Lasting && !(is_cheap && (is_arriving || calm == Calm::Present)) {
            return Ok(Root::Unknown);
        }

        let (links, entries) = (self.links(), self.jacobian_at(&states));
        let Some(jacobian) = ReducedJacobian::new(&entries, &links, &scales) else {
            return Ok(Root::Unknown);
        };
        let noise = rounding_noise(&jacobian, &entries, &scales);
        if norm(&noise, &scales) > ROUNDING * MAX_CONDITION {
            return Ok(Root::Unknown);
        }
        let excess = jacobian.solve(&self.rates_at(&states));
        let is_beyond = |(excess, noise): (&f64, &f64)| excess.abs() > noise.abs();
        let is_rough = excess.iter().zip(&noise).any(is_beyond);
        if (is_cheap || is_rough && states.len() <= FEW_STATES)
            && !last.states.is_empty()
            && norm(&excess, &scales) <= NEAR
            && let Some(root) = self.converge(&jacobian, &excess, &scales, norm(&noise, &scales))
            && let entries = self.jacobian_at(&root)
            && let Some(jacobian) = ReducedJacobian::new(&entries, &links, &scales)
            && let Some(decay) = jacobian.decay()
            && self
                .is_bound_for(&Basin { root: &root, scales: &scales, entries: &entries, decay }, &last.states)
        {
            self.slots[self.layout.states.clone()].copy_from_slice(&root);
            self.confirm_modes()?;
            return Ok(Root::Reached);
        }
        let lack = |pair: (&f64, &f64)| if is_beyond(pair) { -pair.0 } else { 0.0 };
        Ok(Root::Ahead(self.extensive(excess.iter().zip(&noise).map(lack).collect())))
    }

    /// Whether the proof of stability costs little beside the integration so far, which lanes may have shared.
    fn is_proof_cheap(&self) -> bool {
        /// The operations of the integration that pay for one cubed state.
        const PRICE: u64 = 200;
        /// What the proof costs whatever its size, in states, and a step, in operations.
        const OVERHEAD: (usize, usize) = (4, 40);
        let per_step = self.code.rates.len() + self.code.lu.solve_operations() + OVERHEAD.1;
        PRICE * (self.layout.states.len() + OVERHEAD.0).pow(3) as u64 <= self.steps * per_step as u64
    }

    /// Iterates down to the rounding `noise`, starting with the correction `excess`.
    fn converge(
        &mut self,
        jacobian: &ReducedJacobian,
        excess: &[f64],
        scales: &[f64],
        noise: f64,
    ) -> Option<Vec<f64>> {
        let (mut root, mut size) = (difference(self.states(), excess), norm(excess, scales));
        while size > f64::EPSILON {
            let excess = jacobian.solve(&self.rates_at(&root));
            let last_size = std::mem::replace(&mut size, norm(&excess, scales));
            if size > SMALL_SHARE * last_size {
                if size <= noise.max(ROUNDING) && self.is_within_tolerance(&excess) {
                    break;
                }
                return None;
            }
            root = difference(&root, &excess);
        }
        let symbols = &self.compiled.structure.symbols;
        for (state, value) in root.iter_mut().enumerate().filter(|(_, value)| **value < 0.0) {
            let slot = self.layout.states.start + state;
            if -*value <= ROUNDING * scales[state] {
                *value = 0.0;
            } else if self.slots[slot] >= 0.0 && symbols[self.layout.symbol_at(slot)?].kind == Kind::Species {
                return None;
            }
        }
        Some(root)
    }

    fn is_within_tolerance(&self, deviation: &[f64]) -> bool {
        let mut states = deviation.iter().zip(self.states()).zip(self.absolute_tolerances);
        states.all(|((it, state), least)| it.abs() <= least + self.relative_tolerance * state.abs())
    }

    /// Whether integration would take the run, which was at `earlier`, to the root and past no switch.
    fn is_bound_for(&mut self, basin: &Basin, earlier: &[f64]) -> bool {
        let (now, before) = (difference(self.states(), basin.root), difference(earlier, basin.root));
        let distance = |deviation: &[f64]| norm(deviation, basin.scales);
        let (mut radii, mut farthest) = (vec![0.0; now.len()], now.clone());
        for (_, deviation) in basin.decay.path(&now) {
            radii.iter_mut().zip(&deviation).for_each(|(radius, it)| *radius = it.abs().max(*radius));
            if distance(&deviation) > distance(&farthest) {
                farthest = deviation;
            }
        }
        radii.iter_mut().for_each(|radius| *radius *= CLEARANCE);
        if distance(&farthest) > NEAR || !self.keeps_modes(basin.root, &radii) {
            return false;
        }
        self.is_within_tolerance(&farthest)
            || distance(&now) < distance(&before)
                && [&before, &farthest].into_iter().all(|deviation| self.is_linear(basin, deviation))
    }

    /// Whether the nonlinear terms at `deviation`, acting for as long as it takes to decay, add little to it.
    fn is_linear(&mut self, basin: &Basin, deviation: &[f64]) -> bool {
        let states: Vec<f64> = basin.root.iter().zip(deviation).map(|(root, it)| root + it).collect();
        let mut nonlinear = self.rates_at(&states);
        basin.entries.iter().for_each(|&(row, column, value)| nonlinear[row] -= value * deviation[column]);
        let effects = basin.decay.path(&nonlinear).map(|(duration, it)| duration * norm(&it, basin.scales));
        effects.sum::<f64>() <= SMALL_SHARE * norm(deviation, basin.scales)
    }
}

/// How far the rounding of the rates can move each state of a root.
fn rounding_noise(jacobian: &ReducedJacobian, entries: &Entries, scales: &[f64]) -> Vec<f64> {
    let mut errors = vec![0.0; scales.len()];
    for &(row, column, value) in entries {
        // Unequal weights, so that the errors do not cancel in a sum of rates.
        errors[row] += ROUNDING * (value * scales[column]).abs() * (1.0 + 1.0 / (row + 1) as f64);
    }
    jacobian.solve(&errors)
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// The largest entry in units of its scale; infinite if one is NaN.
fn norm(vector: &[f64], scales: &[f64]) -> f64 {
    let sizes = vector.iter().zip(scales).map(|(value, scale)| (value / scale).abs());
    sizes.fold(0.0, |largest, size| if size.is_nan() { f64::INFINITY } else { size.max(largest) })
}
