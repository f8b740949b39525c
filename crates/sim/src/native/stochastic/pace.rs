//! When an exact run has too many firings.

use super::counting::TOO_MANY;
use super::path::Path;
use crate::error::Result;
use crate::interrupt;
use crate::native::run::Run;

const FIRINGS_PER_POLL: u64 = 1 << 12;
/// A run is given up if its pace would take more firings than this, which is the best part of an hour at least.
const HOPELESS_FIRINGS: f64 = 1e11;
/// It must have kept that pace for this many. A burst in a long run is over sooner.
const LONGEST_BURST: u64 = 50_000_000;

/// Each field is a value of the count of steps of the run, which are its firings.
#[derive(Default)]
pub(super) struct Pace {
    /// At which [`Path::check_pace`] is due, before the next firing.
    pub next_check: u64,
    /// At the last output time or instant.
    pub at_row: u64,
    /// When the pace was last bearable, and the time of that.
    bearable: (u64, f64),
}

impl Path<'_> {
    /// Looks at the interrupt and the limits. `busiest` names the channel that fires most, with its propensity.
    pub fn check_pace(&mut self, now: f64, busiest: impl FnOnce(&Run) -> (String, f64)) -> Result<()> {
        interrupt::check(self.interrupt)?;
        let (firings, pace, plan) = (self.lane.run.steps, &mut self.pace, self.lane.plan);
        let allowed = self.tuning.maximum_steps.map(|most| most.saturating_sub(firings - pace.at_row));
        let is_first = std::mem::replace(
            &mut pace.next_check,
            firings + FIRINGS_PER_POLL.min(allowed.unwrap_or(u64::MAX)),
        ) == 0;
        let (firings_before, before) = pace.bearable;
        let remaining = (firings - firings_before) as f64 * (plan.clock.end - now);
        let cause = match allowed {
            Some(0) => format!(
                "{} firings did not reach the next output; raise `maximum_num_steps`",
                firings - pace.at_row
            ),
            Some(_) => return Ok(()),
            None if is_first
                || remaining * (self.cost_of_firing as f64) < HOPELESS_FIRINGS * (now - before) =>
            {
                pace.bearable = (firings, now);
                return Ok(());
            }
            None if firings - firings_before < LONGEST_BURST / self.cost_of_firing => return Ok(()),
            None => format!(
                "at this pace the run needs {:.0e} more firings, too many for an exact run; {TOO_MANY}, \
                 or set `maximum_num_steps` to go on regardless",
                remaining / (now - before)
            ),
        };
        let (label, propensity) = busiest(&self.lane.run);
        Err(plan.failure_at(now, format!("{label} has the propensity {propensity:.3e}, and {cause}")))
    }
}
