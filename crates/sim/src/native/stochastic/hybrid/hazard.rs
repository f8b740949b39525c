//! The system that is integrated between two firings, and the propensities in it.

use kinetra_kernel::{Backend, Kernel};
use kinetra_solve::{Polynomial, System};

use super::code::HybridCode;
use crate::engine::Engine;
use crate::error::Result;
use crate::native::run::Run;
use crate::native::stochastic::network::Network;

/// A negative propensity is rounding if in the whole run it would come to fewer firings than this.
const NEGLIGIBLE_FIRINGS: f64 = 1e-9;

pub(super) struct Hazard<'p> {
    code: &'p HybridCode,
    rates: Kernel<f64>,
    jacobian: Kernel<f64>,
    laws: Kernel<f64>,
    constants: Vec<f64>,
    /// By channel, as of the last [`update`](Self::update).
    propensities: Vec<f64>,
    pub total: f64,
}

impl<'p> Hazard<'p> {
    pub fn new(code: &'p HybridCode, backend: Backend) -> Self {
        Self {
            code,
            rates: Kernel::new(&code.rates, backend),
            jacobian: Kernel::new(&code.jacobian, backend),
            laws: Kernel::new(&code.propensities, backend),
            constants: vec![0.0; code.constants.output_len()],
            propensities: vec![0.0; code.propensities.output_len()],
            total: 0.0,
        }
    }

    pub fn load(&mut self, run: &mut Run) {
        self.constants.copy_from_slice(run.constants(&self.code.constants));
    }

    /// Computes the propensities from the slots of `run`, and fails if one is not valid.
    pub fn update(&mut self, run: &mut Run, network: &Network) -> Result<()> {
        self.laws.run([&self.constants, run.states(), &[run.time()]], &mut self.propensities);
        if !self.propensities.iter().all(|it| (0.0..f64::INFINITY).contains(it)) {
            self.forgive(run, network)?;
        }
        self.total = self.propensities.iter().sum();
        Ok(())
    }

    /// Takes as 0 what only rounding or the error of the integration has made negative.
    #[cold]
    fn forgive(&mut self, run: &mut Run, network: &Network) -> Result<()> {
        let length = run.plan.map_or(f64::INFINITY, |plan| plan.clock.end - plan.clock.start);
        let slacks = run.constants(&self.code.slacks).to_vec();
        for (channel, (propensity, slack)) in self.propensities.iter_mut().zip(slacks).enumerate() {
            if !propensity.is_finite() || -*propensity > slack.max(NEGLIGIBLE_FIRINGS / length) {
                return Err(network.bad_propensity(channel, *propensity, run));
            }
            *propensity = propensity.max(0.0);
        }
        Ok(())
    }

    /// The channel at a `share` of the total below 1, unless none can fire.
    pub fn pick(&self, share: f64) -> Option<usize> {
        let (target, mut sum) = (share * self.total, 0.0);
        self.propensities.iter().position(|propensity| {
            sum += propensity;
            sum > target
        })
    }

    /// The channel with the largest propensity, and that.
    pub fn busiest(&self) -> (usize, f64) {
        self.propensities.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }
}

impl System<f64> for Hazard<'_> {
    fn rates(&mut self, time: &f64, state: &[f64], rates: &mut [f64]) {
        self.rates.run([&self.constants, state, &[*time]], rates);
    }

    fn jacobian(&mut self, time: &f64, state: &[f64], entries: &mut [f64]) {
        self.jacobian.run([&self.constants, state, &[*time]], entries);
        entries.iter_mut().filter(|entry| !entry.is_finite()).for_each(|entry| *entry = 0.0);
    }
}

/// The fraction of a step at which `hazard`, which rises over it, reaches `threshold`. It is Newton's method, with
/// a halving wherever that would leave the bracket.
pub(super) fn fraction_at(hazard: &Polynomial<f64>, threshold: f64) -> f64 {
    const MAX_ITERATIONS: usize = 100;
    let (mut below, mut above) = (0.0, 1.0);
    let mut fraction = ((threshold - hazard.0[0]) / (hazard.at(1.0) - hazard.0[0])).clamp(0.0, 1.0);
    for _ in 0..MAX_ITERATIONS {
        let excess = hazard.at(fraction) - threshold;
        if excess.abs() <= 8.0 * f64::EPSILON * threshold {
            break;
        }
        *(if excess < 0.0 { &mut below } else { &mut above }) = fraction;
        let next = fraction - excess / hazard.slope_at(fraction);
        fraction = if below < next && next < above { next } else { 0.5 * (below + above) };
    }
    fraction
}
