//! The limit on a step that the mean needs.
//!
//! An error estimate on a noisy path would take fluctuations for motion, and could not reject a step without bias.
//! So the solution without noise is integrated a little ahead of the run, and its curvature sets the steps.

use std::sync::Arc;

use kinetra_kernel::{Backend, Lanes, Mask};

use crate::lu::LuPlan;
use crate::polynomial::{MOST_TERMS, Polynomial};
use crate::problem::{Controls, System};
use crate::stepper::{Method, Stepper};

/// The error of a mean, as a share of the square root of its count.
const ERROR_PER_NOISE: f64 = 1e-3;
/// A smaller count is treated as this one.
const LEAST_COUNT: f64 = 1e-2;
/// No error need be smaller than this many tolerances. They are for one step, and the errors here for a whole run.
const TOLERANCES_PER_RUN: f64 = 1e3;
/// The relative error of a state that is no count, unless the counts are more precise than that.
const UNCOUNTED_ERROR: f64 = 1e-5;
/// The tolerances of the guide itself: a relative one, and one in particles.
const GUIDE_TOLERANCES: (f64, f64) = (1e-6, 1e-4);
/// The run has strayed if it is off by this share plus so many square roots of a count.
const STRAYED: (f64, f64) = (0.05, 6.0);

pub(super) struct Guide {
    stepper: Stepper<f64>,
    particle_sizes: Vec<f64>,
    relative_error: f64,
    absolute_tolerances: Vec<f64>,
    states: Vec<usize>,
    /// The last step of the guide, and the largest size of each state since the restart.
    polynomials: Vec<Polynomial<f64>>,
    peaks: Vec<f64>,
    origin: f64,
    duration: f64,
    /// The elapsed time at which the guide left the run, unless it is about to.
    anchor: Option<f64>,
    /// What the last step of the guide allows.
    pub longest_step: f64,
}

impl Guide {
    pub fn new(plan: &Arc<LuPlan>, particle_sizes: &[f64], controls: &Controls, backend: Backend) -> Self {
        let tolerances = particle_sizes.iter().zip(&controls.absolute_tolerances);
        let tolerances = tolerances
            .map(|(&particle, &own)| if particle > 0.0 { GUIDE_TOLERANCES.1 * particle } else { own });
        let own = Controls {
            landing_on_zero: controls.landing_on_zero.clone(),
            is_autonomous: controls.is_autonomous,
            maximum_step: controls.maximum_step,
            ..Controls::new(GUIDE_TOLERANCES.0, tolerances.collect())
        };
        let size = particle_sizes.len();
        Self {
            stepper: Stepper::new(Method::Rosenbrock, plan, own, backend),
            particle_sizes: particle_sizes.to_vec(),
            relative_error: (TOLERANCES_PER_RUN * controls.relative_tolerance).min(ERROR_PER_NOISE),
            absolute_tolerances: controls.absolute_tolerances.clone(),
            states: (0..size).collect(),
            polynomials: vec![Polynomial::constant(0.0); size],
            peaks: vec![0.0; size],
            origin: 0.0,
            duration: 0.0,
            anchor: None,
            longest_step: f64::INFINITY,
        }
    }

    pub fn restart(&mut self, time: f64, state: &[f64], duration: f64) {
        (self.origin, self.duration) = (time, duration);
        self.peaks.iter_mut().zip(state).for_each(|(peak, value)| *peak = value.abs());
        self.let_go();
    }

    fn let_go(&mut self) {
        (self.anchor, self.longest_step) = (None, f64::INFINITY);
    }

    /// Starts anew from the run if that has gone its own way.
    pub fn keep_near(&mut self, elapsed: f64, state: &[f64]) {
        let Some(anchor) = self.anchor else { return };
        let (start, size) = self.stepper.last_step();
        let fraction = ((elapsed - anchor - start) / size).clamp(0.0, 1.0);
        let has_strayed = |index: usize| {
            let (guess, particle) = (self.polynomials[index].at(fraction), self.particle_sizes[index]);
            let distance = (state[index] - guess).abs();
            if particle == 0.0 {
                return distance > STRAYED.0 * self.peaks[index] + self.absolute_tolerances[index];
            }
            let excess = distance - STRAYED.0 * guess.abs();
            excess > 0.0 && (excess / STRAYED.1).powi(2) > particle * (guess.abs() + LEAST_COUNT * particle)
        };
        if f64::vectorize(
            #[inline(always)]
            || (0..state.len()).any(has_strayed),
        ) {
            self.let_go();
        }
    }

    /// Shortens a step of `size` from `elapsed` to what the motion in it allows. `None` if that cannot be followed.
    pub fn look_ahead(
        &mut self,
        system: &mut dyn System<f64>,
        elapsed: f64,
        state: &[f64],
        mut size: f64,
    ) -> Option<f64> {
        let lane = <f64 as Lanes>::Mask::from_bits(1);
        loop {
            let anchor = *self.anchor.get_or_insert_with(|| {
                self.stepper.load(0, self.origin + elapsed, state);
                self.stepper.restart(system, lane, &(self.duration - elapsed));
                elapsed
            });
            let (limit, reached) = (self.duration - anchor, *self.stepper.elapsed());
            let lead = reached - (elapsed - anchor);
            if lead >= size || reached >= limit {
                return Some(size);
            }
            if self.stepper.step(system, lane, &limit).any() {
                self.longest_step = self.allowed_by_last_step();
                size = size.min(self.longest_step.max(lead));
            } else if self.stepper.stalled().any() {
                if anchor == elapsed {
                    return (lead > 0.0).then_some(lead);
                }
                self.let_go();
            }
        }
    }

    /// With steps of `h`, the trapezoidal rule is off by about `h² y'' / 12` over a whole run.
    fn allowed_by_last_step(&mut self) -> f64 {
        self.stepper.interpolate(&self.states, &mut self.polynomials);
        let ends = self.stepper.state();
        let counts = ends.iter().zip(&self.particle_sizes).filter(|it| *it.1 > 0.0);
        // Without any count there is no noise that would hide an error.
        let largest_count = counts.map(|(amount, particle)| amount / particle).reduce(f64::max);
        let largest_count = largest_count.map_or(f64::INFINITY, |count| count.max(1.0));
        let uncounted =
            (ERROR_PER_NOISE / largest_count.sqrt()).min(UNCOUNTED_ERROR).max(self.relative_error);
        let mut excess = 0.0_f64;
        for (index, polynomial) in self.polynomials.iter().enumerate() {
            let (particle, amount) =
                (self.particle_sizes[index], 0.5 * (polynomial.0[0].abs() + ends[index].abs()));
            self.peaks[index] = self.peaks[index].max(ends[index].abs());
            let error = if particle > 0.0 {
                let noise = (particle * (amount + LEAST_COUNT * particle)).sqrt();
                (ERROR_PER_NOISE * noise).max(self.relative_error * amount)
            } else {
                uncounted * self.peaks[index] + self.absolute_tolerances[index]
            };
            excess = excess.max(largest_curvature(polynomial) / (12.0 * error));
        }
        self.stepper.last_step().1 / excess.sqrt()
    }
}

/// Of the second derivatives at both ends and in the middle.
fn largest_curvature(polynomial: &Polynomial<f64>) -> f64 {
    let at = |fraction: f64| {
        (2..MOST_TERMS)
            .rev()
            .fold(0.0, |sum, power| sum * fraction + polynomial.0[power] * (power * (power - 1)) as f64)
    };
    [0.0, 0.5, 1.0].into_iter().map(|fraction| at(fraction).abs()).fold(0.0, f64::max)
}
