//! Tells the observer what the dosed targets are really given.

use super::Executor;
use crate::engine::{Engine, extensive_value};
use crate::error::Result;
use crate::observer::{Administration, Agent};
use crate::plan::Plan;

/// An event that resizes a compartment may move an amount by this share.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

impl Executor<'_> {
    pub(super) fn tell(&mut self, time: f64, symbol: usize, what: Administration) {
        let is_recording = self.is_recording();
        if let Some(observer) = self.observer.as_mut().filter(|_| is_recording) {
            for (target, _) in self.plan.dosed.iter().enumerate().filter(|dosed| *dosed.1 == symbol) {
                observer.dose(time, target, what);
            }
        }
    }

    /// What a target starts with is a dose, unless a presimulation has left it or a change replaces it.
    pub(super) fn tell_initial_amounts(&mut self, engine: &mut impl Engine) {
        let (plan, now) = (self.plan, engine.time());
        let first = plan.instants.first().filter(|instant| instant.time <= now);
        let changed = || first.iter().flat_map(|instant| &instant.values).map(|value| value.0.symbol);
        for &symbol in plan.dosed.iter().filter(|_| is_fresh(plan, now)) {
            if !changed().any(|changed| changed == symbol) {
                self.tell(
                    now,
                    symbol,
                    Administration::Set { before: 0.0, after: extensive_value(symbol, engine) },
                );
            }
        }
    }

    /// Makes the assignments of a change.
    pub(super) fn change(&mut self, engine: &mut impl Engine) -> Result<()> {
        let (plan, now) = (self.plan, engine.time());
        let is_changed = |symbol: &&usize| self.assignments.iter().any(|value| value.0.symbol == **symbol);
        let before = |&symbol: &usize| {
            (symbol, if is_fresh(plan, now) { 0.0 } else { extensive_value(symbol, engine) })
        };
        let before: Vec<_> = plan.dosed.iter().filter(is_changed).map(before).collect();
        self.assign(Agent::Change, engine)?;
        self.tell_differences(before, engine);
        Ok(())
    }

    /// Fires the events that are due, and says whether there were any.
    pub(super) fn fire(&mut self, engine: &mut impl Engine) -> Result<bool> {
        let watched = self.plan.dosed.iter().filter(|_| self.events.may_assign());
        let before: Vec<_> = watched.map(|&symbol| (symbol, extensive_value(symbol, engine))).collect();
        let has_fired = self.execute_events(engine)?;
        if has_fired {
            self.tell_differences(before, engine);
        }
        Ok(has_fired)
    }

    fn tell_differences(&mut self, before: Vec<(usize, f64)>, engine: &mut impl Engine) {
        for (symbol, before) in before {
            let after = extensive_value(symbol, engine);
            if (after - before).abs() > ROUNDING * before.abs() {
                self.tell(engine.time(), symbol, Administration::Set { before, after });
            }
        }
    }
}

/// Whether nothing has happened to the model since its initialization.
fn is_fresh(plan: &Plan, now: f64) -> bool {
    now == plan.clock.start && !plan.starts_settled()
}
