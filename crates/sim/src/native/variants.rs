//! Integrators for a run on its own, one for each variant of the equations that it comes into.

use std::sync::Arc;

use kinetra_solve::Statistics;

use super::batch::Lane;
use super::integrator::Integrator;
use super::tuning::Tuning;
use crate::error::Result;
use crate::interrupt::{self, Interrupt};

/// The most integrators that are kept.
const MAX_VARIANTS: usize = 16;

#[derive(Default)]
pub(super) struct Variants {
    integrators: Vec<Integrator<f64>>,
    retired: Statistics,
}

impl Variants {
    pub fn statistics(&self) -> Statistics {
        self.integrators.iter().fold(self.retired, |sum, integrator| sum + integrator.statistics())
    }

    /// Takes `lane` to `end`, or to a root before that.
    pub fn advance(
        &mut self,
        lane: &mut Lane,
        end: f64,
        tuning: &Tuning,
        interrupt: &dyn Interrupt,
    ) -> Result<()> {
        let known = self.integrators.iter().position(|it| Arc::ptr_eq(&it.code, &lane.run.code));
        let position = known.unwrap_or_else(|| {
            if self.integrators.len() == MAX_VARIANTS {
                self.retired = self.retired + self.integrators.remove(0).statistics();
            }
            self.integrators.push(Integrator::single(&lane.run.code, lane.plan, tuning));
            self.integrators.len() - 1
        });
        let integrator = &mut self.integrators[position];
        integrator.load(0, lane, end);
        loop {
            interrupt::check(interrupt)?;
            if integrator.advance(std::slice::from_mut(lane)) != 0
                && integrator.unload(0, lane).map_err(|error| lane.executor.in_phase(error))?
            {
                return Ok(());
            }
        }
    }
}
