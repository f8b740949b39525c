//! The test for a steady state, made at times that double.

use crate::engine::{Calm, Engine, Root};
use crate::error::{Error, ErrorKind, Result};
use crate::plan::{Plan, SteadyTest};

/// An oscillator would otherwise be followed all the way to `max_time`.
const MAX_STEPS: u64 = 2_000_000;

/// The most states that a message names.
const LISTED: usize = 10;

pub(super) struct Equilibration {
    test: SteadyTest,
    /// When it began.
    start: f64,
    /// The time from then to the next test.
    duration: f64,
    has_passed_once: bool,
    /// The symbol and the value of each state that was still growing at the last test.
    growing: Vec<(usize, f64)>,
    /// The same of each that was slow enough to pass the last test, but far from a root.
    creeping: Vec<(usize, f64)>,
}

impl Equilibration {
    pub fn new(plan: &Plan, test: SteadyTest, start: f64) -> Self {
        let duration = (test.max_time / 16.0).min(1.0).max(plan.clock.resolution().min(test.max_time));
        Self { test, start, duration, has_passed_once: false, growing: Vec::new(), creeping: Vec::new() }
    }

    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// The time of the next test, or `None` in the steady state.
    ///
    /// The test must pass twice in a row, since the rates also vanish at a turning point. The engine may cut
    /// that short with the root itself, or prolong it if it sees that a slow state has far to go.
    pub fn next_checkpoint(
        &mut self,
        plan: &Plan,
        engine: &mut impl Engine,
        next_event: Option<f64>,
    ) -> Result<Option<f64>> {
        if engine.time() >= self.start + self.duration {
            let unsettled = self.unsettled(plan, engine);
            let passes = unsettled.is_empty() && next_event.is_none();
            let is_last = self.duration >= self.test.max_time || engine.steps() > MAX_STEPS;
            let calm = match passes {
                true if self.has_passed_once || is_last => Calm::Lasting,
                true => Calm::Present,
                false if is_last => Calm::Overdue,
                false => Calm::Absent,
            };
            let (root, duration) =
                (if next_event.is_none() { engine.find_root(calm)? } else { Root::Unknown }, self.duration);
            let ahead = match root {
                Root::Reached => {
                    (self.growing, self.creeping) = Default::default();
                    return Ok(None);
                }
                Root::Ahead(states) => states,
                Root::Unknown if self.creeping.is_empty() => Vec::new(),
                // A root that was in sight is lost, so the rates say how far the next stretch goes.
                Root::Unknown => Vec::from_iter(
                    engine.motion().into_iter().map(|(symbol, value, rate)| (symbol, value, rate * duration)),
                ),
            };
            let far = ahead.into_iter().filter(|it| it.2.abs() > self.allowed(plan, it.0, it.1));
            self.creeping = far.map(|(symbol, value, _)| (symbol, value)).collect();
            if calm == Calm::Lasting && (self.creeping.is_empty() || is_last) {
                return Ok(None);
            }
            if is_last {
                return Err(self.failure(plan, &unsettled));
            }
            // What delays read of the past must be steady too.
            self.has_passed_once = passes && self.duration >= 2.0 * engine.longest_lag();
            self.duration = (2.0 * self.duration).min(self.test.max_time);
        }
        Ok(Some(self.start + self.duration))
    }

    fn allowed(&self, plan: &Plan, symbol: usize, value: f64) -> f64 {
        let absolute = self.test.absolute_tolerance.min(plan.model.starts().limit_at_rest());
        absolute * tested_size(plan, symbol) + self.test.relative_tolerance * value.abs()
    }

    /// The symbol and the rate of each state that fails the test, the worst first.
    fn unsettled(&mut self, plan: &Plan, engine: &mut impl Engine) -> Vec<(usize, f64)> {
        let mut excesses = Vec::new();
        self.growing.clear();
        for (symbol, value, rate) in engine.motion() {
            let allowed = self.allowed(plan, symbol, value);
            if rate.abs() > self.allowed(plan, symbol, 0.0) && rate / value * self.duration > 0.1 {
                self.growing.push((symbol, value));
            }
            if rate.abs() > allowed || rate.is_nan() {
                excesses.push((rate.abs() / allowed, symbol, rate));
            }
        }
        excesses.sort_by(|a, b| b.0.total_cmp(&a.0));
        excesses.into_iter().map(|(_, symbol, rate)| (symbol, rate)).collect()
    }

    /// In the steady state: a warning about the states that pass the test only for being large or slow.
    pub fn warning(&self, plan: &Plan, is_final: bool) -> Option<String> {
        let end = if is_final { "ends" } else { "starts" };
        let (states, cause, remedy) = match self.creeping.is_empty() {
            true => (
                &self.growing,
                "do not settle but keep growing, and pass the test for a steady state by their size",
                "reset them with a change",
            ),
            false => (
                &self.creeping,
                "are slow enough to pass the test for a steady state, but have not reached their limit",
                "raise `max_time`",
            ),
        };
        let describe =
            |&(symbol, value): &(usize, f64)| format!("`{}` at {value:.3e}", plan.model.symbols()[symbol].id);
        let listed = states.iter().take(LISTED).map(describe).collect::<Vec<_>>().join(", ");
        (!states.is_empty())
            .then(|| format!("some states {cause}; the run {end} with {listed}, so {remedy} if they matter"))
    }

    fn failure(&self, plan: &Plan, unsettled: &[(usize, f64)]) -> Error {
        let describe = |&(symbol, rate): &(usize, f64)| {
            format!("`{}` (rate {rate:.3e})", plan.model.symbols()[symbol].id)
        };
        let cause = list_unsettled(unsettled.iter().map(describe))
            .unwrap_or_else(|| "a delayed event is still to execute".to_owned());
        let remedy = if self.duration < self.test.max_time {
            format!(
                "after more than {MAX_STEPS} steps the model likely oscillates, so drop the steady state and let the run start earlier"
            )
        } else {
            "raise `max_time` or the tolerances of the steady state, or check that the model has one"
                .to_owned()
        };
        Error::new(
            ErrorKind::SteadyState,
            format!("no steady state within {}: {cause}; {remedy}", plan.clock.describe(self.duration)),
        )
    }
}

/// The factor on an absolute tolerance. In a small compartment any amount would pass, so there the concentration
/// is tested.
pub(super) fn tested_size(plan: &Plan, symbol: usize) -> f64 {
    plan.model.reference_size(symbol).map_or(1.0, |size| size.min(1.0))
}

/// Says that the first few of `states` did not settle; `None` if there are none.
pub(super) fn list_unsettled(states: impl ExactSizeIterator<Item = String>) -> Option<String> {
    let count = states.len();
    let listed = states.take(LISTED).collect::<Vec<_>>().join(", ");
    match count {
        0 => None,
        1..=LISTED => Some(format!("{listed} did not settle")),
        _ => Some(format!("{listed} and {} more states did not settle", count - LISTED)),
    }
}
