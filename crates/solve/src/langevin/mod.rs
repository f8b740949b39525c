//! The chemical Langevin equation `dx = f dt + Σ ν √a dW`, with one noise for each channel.
//!
//! A step is the linearly implicit trapezoidal rule, with the propensities taken at the midpoint of the drift. In a
//! linear network its means and covariances are of order 2, and the stationary ones are exact at any step size.
//! The size is chosen before the noise is drawn, and no step is rejected.

mod firings;
mod guide;
mod pace;
mod shortage;

use std::sync::Arc;

use kinetra_kernel::{Backend, Lanes, Mask};

use crate::block::zeros;
use crate::lu::{Lu, LuPlan};
use crate::problem::{Controls, System};
use firings::Firings;
pub use firings::Stoichiometry;
use guide::Guide;
use pace::{Extremes, Pace};

/// Below this count, the trapezoidal rule may reflect a fast fluctuation to a negative amount.
const FEW_PARTICLES: f64 = 40.0;
/// A state that was scarce is so up to this count. A scheme that changed with each fluctuation would be biased.
const MANY_PARTICLES: f64 = 120.0;
/// What the curvature of the rates may add to a step, as a share of the noise of a count and of the count.
const BEND_PER_NOISE: f64 = 3e-3;
const BEND_PER_COUNT: f64 = 1e-5;
/// The inverse of a shorter step may overflow.
const SHORTEST_STEP: f64 = 1e-200;

/// The drift, the channels and the random numbers of a run.
pub trait Network: System<f64> {
    /// Writes the propensity of each channel, which is at least 0, and then the size of each move.
    fn channels(&mut self, time: f64, state: &[f64], values: &mut [f64]);
    /// A draw from the standard normal distribution.
    fn normal(&mut self) -> f64;
    /// A draw from `[0, 1)`.
    fn uniform(&mut self) -> f64;
}

/// An integrator for one run at a time. It counts the time that has elapsed since its last restart.
pub struct Langevin {
    lu: Lu<f64>,
    firings: Firings,
    guide: Guide,
    pace: Pace,
    /// The position of each diagonal entry in the Jacobian, and its state.
    diagonal: Vec<(usize, usize)>,
    is_linear: bool,
    is_autonomous: bool,
    origin: f64,
    elapsed: f64,
    state: Vec<f64>,
    is_scarce: Vec<bool>,
    jacobian: Vec<f64>,
    /// The Jacobian with each column times the implicitness of its state.
    weighted: Vec<f64>,
    /// By state, the weight of the end of the step in the rates.
    implicitness: Vec<f64>,
    /// Whether any of those is more than a half.
    is_damped: bool,
    rates: Vec<f64>,
    right_side: Vec<f64>,
    change: Vec<f64>,
    trial: Vec<f64>,
}

impl Langevin {
    /// An integrator for a network with the pattern of `plan`, whose drift may be linear in the states.
    pub fn new(
        plan: &Arc<LuPlan>,
        stoichiometry: Stoichiometry,
        is_linear: bool,
        controls: &Controls,
        backend: Backend,
    ) -> Self {
        let (size, entries) = (plan.pattern().size, &plan.pattern().entries);
        let on_diagonal = entries.iter().enumerate().filter(|(_, (row, column))| row == column);
        Self {
            lu: Lu::new(plan, backend),
            guide: Guide::new(plan, &stoichiometry.particle_sizes, controls, backend),
            firings: Firings::new(stoichiometry),
            pace: Pace::default(),
            diagonal: on_diagonal.map(|(position, entry)| (position, entry.0)).collect(),
            is_linear,
            is_autonomous: controls.is_autonomous,
            origin: 0.0,
            elapsed: 0.0,
            state: vec![0.0; size],
            is_scarce: vec![false; size],
            jacobian: zeros(entries.len() + size),
            weighted: zeros(entries.len()),
            implicitness: vec![0.5; size],
            is_damped: false,
            rates: zeros(size),
            right_side: zeros(size),
            change: zeros(size),
            trial: zeros(size),
        }
    }

    /// Starts from `state` at `time`, to go on for at most `duration`.
    pub fn restart(&mut self, time: f64, state: &[f64], duration: f64) {
        (self.origin, self.elapsed, self.pace) = (time, 0.0, Pace::default());
        self.state.copy_from_slice(state);
        self.is_scarce.fill(false);
        self.firings.debts.fill(0.0);
        self.guide.restart(time, state, duration);
    }

    /// Takes one step of at most `longest` toward the elapsed time `stop`, at which the state will be looked at.
    /// `None` if it would be too short, or the rates are not finite.
    pub fn step(&mut self, network: &mut impl Network, stop: f64, longest: f64) -> Option<()> {
        network.jacobian(&(self.origin + self.elapsed), &self.state, &mut self.jacobian);
        let size = self.choose_size(network, stop, longest)?;
        let size = self.drift(network, size, stop)?;
        let middle = self.origin + self.elapsed + 0.5 * size;
        self.add_noise(network, middle, size);
        if self.is_damped {
            self.undamp_slow_modes(size);
        }
        if !self.is_linear {
            self.bend(network, middle, size);
        }
        self.state.iter_mut().zip(&self.change).for_each(|(state, change)| *state += change);
        self.elapsed = if size >= stop - self.elapsed { stop } else { self.elapsed + size };
        self.firings.repay_deficits(&mut self.state);
        Some(())
    }

    fn choose_size(&mut self, network: &mut impl Network, stop: f64, longest: f64) -> Option<f64> {
        let mut rates = Extremes::default();
        for &(position, state) in &self.diagonal {
            let slope = self.jacobian[position];
            rates.decay = rates.decay.max(-slope);
            let bound = if self.is_scarce[state] { MANY_PARTICLES } else { FEW_PARTICLES };
            let particle = self.firings.particle_sizes()[state];
            self.is_scarce[state] = particle > 0.0 && self.state[state] < bound * particle;
            if self.is_scarce[state] {
                rates.scarce_decay = rates.scarce_decay.max(-slope);
                rates.scarce_growth =
                    rates.scarce_growth.max(if self.state[state] > 0.0 { slope } else { 0.0 });
            }
        }
        if !self.is_linear {
            self.guide.keep_near(self.elapsed, &self.state);
        }
        let size = self.pace.next(self.elapsed, stop, longest.min(self.guide.longest_step), rates);
        self.guide.look_ahead(network, self.elapsed, &self.state, size)
    }

    /// Puts the step without noise into `change`. Returns its size, which is less than `size` if that had no solution.
    fn drift(&mut self, network: &mut impl Network, mut size: f64, stop: f64) -> Option<f64> {
        let shortest = SHORTEST_STEP.max(4.0 * f64::EPSILON * self.elapsed).min(stop - self.elapsed);
        // The steps down to a stop may be shorter than any that the network asks for.
        while size >= shortest || (size > 0.0 && self.pace.is_landing) {
            let middle = self.origin + self.elapsed + 0.5 * size;
            if !self.is_autonomous {
                network.jacobian(&middle, &self.state, &mut self.jacobian);
            }
            network.rates(&middle, &self.state, &mut self.rates);
            if self.factor(size) {
                self.right_side.copy_from_slice(&self.rates);
                self.firings.throttle(network, middle, size, &self.state, &mut self.right_side);
                self.lu.solve(&self.right_side, &mut self.change);
                if self.change.iter().all(|change| change.is_finite()) {
                    return Some(size);
                }
            }
            (size, self.pace.is_landing) = (0.25 * size, false);
        }
        None
    }

    /// A scarce state that decays within the step is made just so implicit that it keeps its sign.
    fn factor(&mut self, size: f64) -> bool {
        self.implicitness.fill(0.5);
        self.is_damped = false;
        for &(position, state) in &self.diagonal {
            let decay = -size * self.jacobian[position];
            if decay > 1.0 && self.is_scarce[state] {
                (self.implicitness[state], self.is_damped) = (1.0 - 0.5 / decay, true);
            }
            self.firings.damping[state] = decay;
        }
        let entries = self.lu.plan.pattern().entries.iter().zip(&self.jacobian);
        for (weighted, (&(_, column), value)) in self.weighted.iter_mut().zip(entries) {
            *weighted = value * self.implicitness[column];
        }
        self.lu.factor(&self.weighted, 1.0 / size, <f64 as Lanes>::Mask::from_bits(1)).any()
    }

    fn add_noise(&mut self, network: &mut impl Network, middle: f64, size: f64) {
        for (state, &start) in self.state.iter().enumerate() {
            let (change, implicitness) = (self.change[state], self.implicitness[state]);
            self.trial[state] = self.firings.cut_off(state, start + implicitness * change);
            self.firings.stock[state] = start + change;
        }
        self.firings.draw(network, middle, size, (&self.trial, &self.implicitness), &mut self.right_side);
        self.lu.solve(&self.right_side, &mut self.change);
    }

    /// A slow mode of scarce and fast states would be of first order. This gives it the trapezoidal rule back.
    fn undamp_slow_modes(&mut self, size: f64) {
        // A solve leaves of the change only what is slow, times the step.
        self.lu.solve(&self.change, &mut self.trial);
        self.right_side.fill(0.0);
        for (&(row, column), slope) in self.lu.plan.pattern().entries.iter().zip(&self.jacobian) {
            self.right_side[row] += slope * (self.implicitness[column] - 0.5) * self.trial[column];
        }
        self.lu.solve(&self.right_side, &mut self.trial);
        let per_time = 1.0 / size;
        self.change.iter_mut().zip(&self.trial).for_each(|(change, excess)| *change -= excess * per_time);
    }

    /// Adds what the Jacobian leaves out of the rates at the end of the step, and lets that steer the next steps.
    fn bend(&mut self, network: &mut impl Network, middle: f64, size: f64) {
        for (state, start) in self.state.iter().enumerate() {
            self.trial[state] = self.firings.cut_off(state, start + self.change[state]);
        }
        network.rates(&middle, &self.trial, &mut self.right_side);
        self.right_side.iter_mut().zip(&self.rates).for_each(|(end, start)| *end -= start);
        for (&(row, column), slope) in self.lu.plan.pattern().entries.iter().zip(&self.jacobian) {
            self.right_side[row] -= slope * (self.trial[column] - self.state[column]);
        }
        self.lu.solve(&self.right_side, &mut self.trial);
        if !self.trial.iter().all(|bend| bend.is_finite()) {
            return self.pace.heed_bend(size, f64::INFINITY);
        }
        let mut excess = 0.0_f64;
        for (state, &particle) in self.firings.particle_sizes().iter().enumerate() {
            let (bend, amount) = (0.5 * self.trial[state], self.state[state]);
            self.change[state] += bend;
            if particle > 0.0 {
                let noise = (particle * (amount + particle)).sqrt();
                excess = excess.max(bend.abs() / (BEND_PER_NOISE * noise + BEND_PER_COUNT * amount));
            }
        }
        self.pace.heed_bend(size, excess);
    }

    /// The time since the last restart.
    pub fn elapsed(&self) -> f64 {
        self.elapsed
    }

    /// By state, what was taken from it beyond 0 and has not been made up for. A restart forgets that.
    pub fn debts(&self) -> &[f64] {
        &self.firings.debts
    }

    /// The current state.
    pub fn state(&self) -> &[f64] {
        &self.state
    }
}
