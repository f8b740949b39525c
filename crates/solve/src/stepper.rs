//! One integrator for a problem in each lane. Events live above it.

use std::sync::Arc;

use kinetra_kernel::{Backend, Lanes, Mask, Program};

use crate::block::QUAD;
use crate::lu::LuPlan;
use crate::methods::{Bdf, Rodas, Scheme, radau};
use crate::polynomial::Polynomial;
use crate::problem::{Controls, System};
use crate::progress::Progress;
use crate::sensitivities::{self, Forcing, Sensitivities};
use crate::statistics::Statistics;

/// The methods that carry a problem in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Numerical differentiation formulas of orders 1 to 5.
    Bdf,
    /// The Rosenbrock method Rodas5P. It needs the exact Jacobian.
    Rosenbrock,
}

/// An integrator. Each lane counts the time that has *elapsed* since its last restart, and a *limit* is
/// such a time.
pub struct Stepper<L: Lanes> {
    progress: Progress<L>,
    scheme: Box<dyn Scheme<L>>,
}

impl Stepper<f64> {
    /// Radau IIA of order 15 for one problem, whose stages fill the lanes. `rates` reads the constants of the
    /// system, the state and the time. The plan must [suit it](LuPlan::suits_radau).
    pub fn radau(plan: &Arc<LuPlan>, controls: Controls, backend: Backend, rates: &Arc<Program>) -> Self {
        let progress = Progress::new(plan, controls, backend);
        Self { scheme: radau(&progress, rates, backend, usize::MAX), progress }
    }

    /// The BDF for one problem, which carries its sensitivities in up to so many `directions`.
    pub fn with_sensitivities(
        plan: &Arc<LuPlan>,
        controls: Controls,
        backend: Backend,
        forcing: &Arc<Forcing>,
        directions: usize,
    ) -> Self {
        let progress = Progress::new(plan, controls, backend);
        let rider = sensitivities::rider(plan, forcing, directions, backend);
        Self { scheme: Box::new(Bdf::<f64, QUAD>::new(&progress, Some(rider))), progress }
    }
}

impl<L: Lanes> Stepper<L> {
    /// An integrator for systems with the pattern of `plan`.
    pub fn new(method: Method, plan: &Arc<LuPlan>, controls: Controls, backend: Backend) -> Self {
        let progress = Progress::new(plan, controls, backend);
        let scheme: Box<dyn Scheme<L>> = match method {
            Method::Bdf if const { L::WIDTH == 1 } => Box::new(Bdf::<L, QUAD>::new(&progress, None)),
            Method::Bdf => Box::new(Bdf::<L, 1>::new(&progress, None)),
            Method::Rosenbrock if const { L::WIDTH == 1 } => Box::new(Rodas::<L, QUAD>::new(&progress)),
            Method::Rosenbrock => Box::new(Rodas::<L, 1>::new(&progress)),
        };
        Self { progress, scheme }
    }

    /// Puts a consistent state into `lane`, which must then be restarted. The Rosenbrock method keeps no past, so
    /// it may also go on with the step that it had.
    pub fn load(&mut self, lane: usize, time: f64, state: &[f64]) {
        self.progress.origin.set_lane(lane, time);
        self.progress.elapsed.set_lane(lane, 0.0);
        for (entry, &value) in self.progress.state.iter_mut().zip(state) {
            entry.set_lane(lane, value);
        }
    }

    /// Makes `lanes` forget their past and choose a first step.
    #[inline(always)]
    pub fn restart(&mut self, system: &mut dyn System<L>, lanes: L::Mask, limit: &L) {
        self.progress.statistics.restarts += 1;
        self.scheme.restart(&mut self.progress, system, lanes.bits(), limit);
    }

    /// Tries one step in each of `lanes`, at most to `limit`, and returns those that took it. The other
    /// lanes need a restart afterwards.
    #[inline(always)]
    pub fn step(&mut self, system: &mut dyn System<L>, lanes: L::Mask, limit: &L) -> L::Mask {
        L::Mask::from_bits(self.scheme.step(&mut self.progress, system, lanes.bits(), limit))
    }

    /// Writes the course of `components` over the step just taken. It holds in the lanes that took it.
    #[inline(always)]
    pub fn interpolate(&self, components: &[usize], polynomials: &mut [Polynomial<L>]) {
        self.scheme.interpolate(components, polynomials);
    }

    /// A bound on the degree of those polynomials.
    pub fn degree(&self) -> usize {
        self.scheme.degree()
    }

    /// The sensitivities, if it carries any.
    pub fn sensitivities(&mut self) -> Option<&mut dyn Sensitivities> {
        self.scheme.sensitivities()
    }

    /// The lanes whose next step is too short to be taken.
    #[inline(always)]
    pub fn stalled(&self) -> L::Mask {
        let Progress { elapsed, next_step, ref controls, .. } = self.progress;
        !next_step
            .ge((elapsed * L::splat(4.0 * f64::EPSILON)).max(L::splat(controls.minimum_step.max(1e-200))))
    }

    /// The time of the last restart.
    #[inline(always)]
    pub fn origin(&self) -> &L {
        &self.progress.origin
    }

    /// The time since the last restart.
    #[inline(always)]
    pub fn elapsed(&self) -> &L {
        &self.progress.elapsed
    }

    /// The elapsed time at which the last accepted step began, and its size.
    #[inline(always)]
    pub fn last_step(&self) -> (&L, &L) {
        (&self.progress.step_start, &self.progress.last_step)
    }

    /// The current state.
    pub fn state(&self) -> &[L] {
        &self.progress.state[..self.progress.size()]
    }

    /// The work so far.
    pub fn statistics(&self) -> Statistics {
        self.progress.statistics
    }
}
