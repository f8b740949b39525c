//! The drift and the noise of a run, as the integrator asks for them.

use kinetra_kernel::{Backend, Kernel};
use kinetra_solve::{Network, System};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::code::NoiseCode;
use crate::native::dynamics::WithPast;
use crate::native::run::Run;
use crate::native::stochastic::path::Random;

/// A law such as `X * (X - 1)` or `N - X` is negative where only a continuous count can be. It is not at fault if it
/// is positive so many particles away.
const NEARBY_PARTICLES: [f64; 6] = [1.0, -1.0, 4.0, -4.0, 16.0, -16.0];
/// Among many particles, each of those is this share of the count instead.
const NEARBY_SHARE: f64 = 1e-6;

pub(super) struct Propensities<'p> {
    code: &'p NoiseCode,
    kernel: Kernel<f64>,
    constants: Vec<f64>,
    /// Scratch for a state and its outputs.
    nearby: (Vec<f64>, Vec<f64>),
    /// A channel that was found to be negative, with its propensity.
    pub negative: Option<(usize, f64)>,
}

impl<'p> Propensities<'p> {
    pub fn new(code: &'p NoiseCode, backend: Backend) -> Self {
        Self {
            code,
            kernel: Kernel::new(&code.channels, backend),
            constants: vec![0.0; code.constants.output_len()],
            nearby: (
                vec![0.0; code.stoichiometry.particle_sizes.len()],
                vec![0.0; code.channels.output_len()],
            ),
            negative: None,
        }
    }

    pub fn load(&mut self, run: &mut Run) {
        self.constants.copy_from_slice(run.constants(&self.code.constants));
        self.negative = None;
    }

    #[cold]
    fn is_positive_nearby(&mut self, channel: usize, time: f64, state: &[f64]) -> bool {
        let ((moved, outputs), particle_sizes) = (&mut self.nearby, &self.code.stoichiometry.particle_sizes);
        NEARBY_PARTICLES.into_iter().any(|particles| {
            for ((moved, &value), &size) in moved.iter_mut().zip(state).zip(particle_sizes) {
                *moved = if size > 0.0 {
                    (value + particles * size.max(NEARBY_SHARE * value)).max(0.0)
                } else {
                    value
                };
            }
            self.kernel.run([&self.constants, moved, &[time]], outputs);
            outputs[channel] > 0.0
        })
    }
}

pub(super) struct Terms<'a, 'p> {
    pub drift: WithPast<'a, 'p, f64>,
    pub propensities: &'a mut Propensities<'p>,
    pub random: &'a mut Random,
}

impl System<f64> for Terms<'_, '_> {
    fn rates(&mut self, time: &f64, state: &[f64], rates: &mut [f64]) {
        self.drift.rates(time, state, rates);
    }

    fn jacobian(&mut self, time: &f64, state: &[f64], entries: &mut [f64]) {
        self.drift.jacobian(time, state, entries);
    }
}

impl Network for Terms<'_, '_> {
    #[inline]
    fn channels(&mut self, time: f64, state: &[f64], values: &mut [f64]) {
        let own = &mut *self.propensities;
        own.kernel.run([&own.constants, state, &[time]], values);
        for (channel, propensity) in values[..own.code.stoichiometry.moves.len()].iter_mut().enumerate() {
            if (0.0..f64::INFINITY).contains(propensity) {
                continue;
            }
            if *propensity < 0.0 && !own.is_positive_nearby(channel, time, state) {
                own.negative = Some((channel, *propensity));
            }
            // If the run itself reaches an undefined law, its drift fails and names that.
            *propensity = 0.0;
        }
    }

    #[inline]
    fn normal(&mut self) -> f64 {
        self.random.sample(StandardNormal)
    }

    #[inline]
    fn uniform(&mut self) -> f64 {
        self.random.random()
    }
}
