//! What differs at an instant when the species of a run are particles.

use super::network::Network;
use crate::engine::Engine;
use crate::error::Result;
use crate::native::modes::Latch;
use crate::native::run::Run;

/// Above this, a count of particles is no longer exact.
pub(super) const MAX_COUNT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
/// The share of a count by which it may be rounded without a warning. The values of Avogadro's constant in use
/// differ by less.
const UNREMARKABLE: f64 = 1e-6;
pub(super) const TOO_MANY: &str = "use the method `langevin` or a deterministic one, or declare the substance unit `item` if the amounts are counts";

pub(in crate::native) struct Counting<'p> {
    pub(super) network: &'p Network,
    pub(super) is_whole: bool,
    /// Not before the start, where a run may be on its way to a deterministic steady state.
    pub(super) has_begun: bool,
    /// Of the first value that was rounded.
    pub(super) warning: Option<String>,
}

impl<'p> Counting<'p> {
    pub(super) fn new(network: &'p Network, is_whole: bool) -> Self {
        Self { network, is_whole, has_begun: false, warning: None }
    }
}

impl<'p> Run<'p> {
    /// What fires, if the run is stochastic by now.
    pub fn network(&self) -> Option<&'p Network> {
        self.counting.as_ref().filter(|counting| counting.has_begun).map(|counting| counting.network)
    }

    /// Makes the run stochastic from here on, if it is to be.
    pub fn begin_counting(&mut self) -> Result<()> {
        let Some(counting) = &mut self.counting else { return Ok(()) };
        counting.has_begun = true;
        if !self.code.is_plain() {
            self.code = self.compiled.code.clone();
        }
        self.latches.fill(Latch::default());
        self.round_counts()?;
        self.settle()?;
        if self.plan.is_some_and(|plan| !plan.starts_settled()) && !self.initial.is_empty() {
            self.initial.clone_from(&self.slots);
        }
        Ok(())
    }

    /// Rounds the species of an exact run to whole particles.
    pub fn round_counts(&mut self) -> Result<()> {
        let Some(Counting { network, is_whole: true, has_begun: true, .. }) = self.counting else {
            return Ok(());
        };
        let mut has_moved = false;
        for (state, per_unit) in
            network.particles.iter().enumerate().filter_map(|(state, it)| Some((state, (*it)?)))
        {
            let slot = self.layout.states.start + state;
            let count = self.slots[slot] * per_unit;
            // Adding 0 takes the sign from a 0.
            let whole = count.round() + 0.0;
            self.check_count(state, whole)?;
            if (count - whole).abs() > UNREMARKABLE * whole.max(1.0) {
                self.warn_of_rounding(state, count, whole);
            }
            has_moved |= std::mem::replace(&mut self.slots[slot], whole / per_unit) != whole / per_unit;
        }
        if has_moved { self.settle() } else { Ok(()) }
    }

    pub(super) fn check_count(&self, state: usize, count: f64) -> Result<()> {
        if (0.0..=MAX_COUNT).contains(&count) {
            return Ok(());
        }
        let name = self.name_state(state);
        Err(self.failure(if count > MAX_COUNT {
            format!("{name} has {count:.3e} particles, too many for an exact run; {TOO_MANY}")
        } else {
            format!("{name} has {count} particles; check what sets it")
        }))
    }

    fn warn_of_rounding(&mut self, state: usize, count: f64, whole: f64) {
        let Some(plan) = self.plan.filter(|_| self.counting.as_ref().is_some_and(|it| it.warning.is_none()))
        else {
            return;
        };
        let count: f64 = format!("{count:.6e}").parse().unwrap_or(count);
        let warning = format!(
            "amounts are rounded to whole particles, first {} from {count} to {whole} at the time {}",
            self.name_state(state),
            plan.clock.describe(self.time())
        );
        self.counting.iter_mut().for_each(|counting| counting.warning = Some(warning.clone()));
    }
}
