//! Notices a run that keeps stopping while its time all but stands still.

use super::Executor;
use crate::engine::Engine;
use crate::error::{Error, Result};

/// A run is stuck if this many stops in a row take less than `LEAST_PROGRESS` of its length.
const STOPS_PER_CHECK: usize = 10_000;
const LEAST_PROGRESS: f64 = 1e-7;
/// So it is if they take less than `SLOW_PROGRESS` this many times in a row.
const SLOW_CHECKS: usize = 10;
const SLOW_PROGRESS: f64 = 2e-4;

pub(super) struct Progress {
    /// When the count of stops began.
    since: f64,
    stops: usize,
    slow_checks: usize,
}

impl Progress {
    pub fn new(now: f64) -> Self {
        Self { since: now, stops: 0, slow_checks: 0 }
    }

    /// Counts the stops from `now` on. One that the plan asks for is no sign of being stuck.
    pub fn restart(&mut self, now: f64) {
        (self.since, self.stops) = (now, 0);
    }

    /// Counts a stop in a run of this `length`, and says whether the run is stuck.
    fn count_stop(&mut self, now: f64, length: f64) -> bool {
        self.stops += 1;
        if self.stops < STOPS_PER_CHECK {
            return false;
        }
        let progress = (now - self.since) / length;
        self.restart(now);
        self.slow_checks = if progress < SLOW_PROGRESS { self.slow_checks + 1 } else { 0 };
        progress < LEAST_PROGRESS || self.slow_checks == SLOW_CHECKS
    }
}

impl Executor<'_> {
    /// Chance has moved the state at `now`, so the stops so far were not those of a run that is stuck.
    pub fn note_progress(&mut self, now: f64) {
        self.progress = Progress::new(now);
    }

    /// Fails if the run is stuck on its way to the time `goal`.
    pub(super) fn check_progress(&mut self, engine: &impl Engine, goal: f64) -> Result<()> {
        if engine.is_caught() || self.progress.count_stop(engine.time(), goal - self.plan.clock.start) {
            return Err(self.stuck(engine));
        }
        Ok(())
    }

    pub(super) fn stuck(&self, engine: &impl Engine) -> Error {
        let culprit = self.events.describe_recent(engine.time()).unwrap_or_else(|| engine.describe_roots());
        let cause = format!(
            "{culprit} keeps switching while the time all but stands still; give it a gap between on and off"
        );
        self.plan.failure_at(engine.time(), cause)
    }
}
