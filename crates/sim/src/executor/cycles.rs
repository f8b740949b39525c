//! The repetition of a regimen, and the test for its periodic steady state.
//!
//! Two troughs that are close prove little: with a long half-life they are close long before the plateau. So
//! the changes over two windows of cycles are continued as a geometric series, which estimates how far a
//! value still has to go. The windows grow with the run, which keeps those changes above the integration error.

use kinetra_model::Target;

use super::steady_state::{list_unsettled, tested_size};
use crate::engine::{Engine, Kept, end_of_instant, extensive_value};
use crate::error::{Error, ErrorKind, Result};
use crate::plan::{Plan, Regimen};

/// A window doubles when the run is this many windows long.
const WINDOWS_PER_RUN: usize = 16;
/// A change over a window of less than this share of the tolerance is taken for integration error.
const NOISE: f64 = 1e-3;
/// A passive value accumulates if its last change is more than this share of its mean change.
const LASTING_GROWTH: f64 = 1e-2;

/// One value at the troughs.
struct Trough {
    symbol: usize,
    /// At the end of the last cycle, and its change over that.
    value: f64,
    cycle_change: f64,
    /// At the end of the last window, and its change over that.
    window_value: f64,
    window_change: f64,
    initial: f64,
    /// From its limit, in tolerances, as estimated at the end of the last window.
    distance: f64,
}

impl Trough {
    fn new(symbol: usize, engine: &mut impl Engine) -> Self {
        let value = extensive_value(symbol, engine);
        Self {
            symbol,
            value,
            cycle_change: 0.0,
            window_value: value,
            window_change: 0.0,
            initial: value,
            distance: 0.0,
        }
    }

    fn end_cycle(&mut self, engine: &mut impl Engine) {
        let value = extensive_value(self.symbol, engine);
        (self.value, self.cycle_change) = (value, value - self.value);
    }

    /// How far the value may be from its limit, in tolerances.
    fn estimate_distance(&self, allowed: f64) -> f64 {
        let (earlier, later) = (self.window_change, self.value - self.window_value);
        let is_drifting = earlier * later > 0.0 && later.abs() > NOISE * allowed;
        let to_go = if is_drifting { later * later / (earlier.abs() - later.abs()).max(0.0) } else { 0.0 };
        // A window of an even length would miss a value that alternates.
        let distance = to_go.max(later.abs()).max(self.cycle_change.abs());
        match distance {
            _ if later.is_nan() => f64::INFINITY,
            0.0 => 0.0,
            _ => distance / allowed,
        }
    }

    fn end_window(&mut self, allowed: f64, is_merged: bool) {
        self.distance = self.estimate_distance(allowed);
        let change = self.value - self.window_value;
        self.window_change = if is_merged { self.window_change + change } else { change };
        self.window_value = self.value;
    }
}

pub(super) struct Cycles<'p> {
    plan: &'p Plan,
    regimen: &'p Regimen,
    completed: usize,
    /// The index of the next dose in the cycle.
    next_dose: usize,
    /// The cycles in a window.
    window: usize,
    has_passed_once: bool,
    /// The infusions and the delayed events that were under way at the last trough.
    under_way: usize,
    settling: Vec<Trough>,
    passive: Vec<Trough>,
}

impl<'p> Cycles<'p> {
    pub fn new(plan: &'p Plan, regimen: &'p Regimen, engine: &mut impl Engine) -> Self {
        let [settling, passive] = [&regimen.settling, &regimen.passive]
            .map(|symbols| symbols.iter().map(|&symbol| Trough::new(symbol, engine)).collect());
        let (completed, next_dose, under_way) = (0, 0, 0);
        Self {
            plan,
            regimen,
            completed,
            next_dose,
            window: 1,
            has_passed_once: false,
            under_way,
            settling,
            passive,
        }
    }

    /// The time of the next dose, or the end of the cycle.
    pub fn next_stop(&self) -> f64 {
        let Regimen { period, doses, .. } = self.regimen;
        let offset = doses.get(self.next_dose).map_or(*period, |dose| dose.0);
        self.plan.clock.start + (self.completed as f64 * period + offset)
    }

    fn has_arrived(&self, now: f64) -> bool {
        self.next_stop() <= end_of_instant(now, self.plan.clock.start)
    }

    /// The dosages that are due.
    pub fn take_due(&mut self, now: f64) -> impl ExactSizeIterator<Item = usize> + use<'p> {
        let (first, doses) = (self.next_dose, &self.regimen.doses);
        while self.next_dose < doses.len() && self.has_arrived(now) {
            self.next_dose += 1;
        }
        doses[first..self.next_dose].iter().map(|dose| dose.1)
    }

    /// Whether a cycle ends now, in the steady state. The test must pass twice in a row, since a fast change
    /// that dies away can hide a slow one.
    pub fn has_settled(&mut self, engine: &mut impl Engine, under_way: usize) -> Result<bool> {
        if self.next_dose < self.regimen.doses.len() || !self.has_arrived(engine.time()) {
            return Ok(false);
        }
        (self.completed, self.next_dose) = (self.completed + 1, 0);
        self.settling.iter_mut().chain(&mut self.passive).for_each(|trough| trough.end_cycle(engine));
        let is_piling_up = std::mem::replace(&mut self.under_way, under_way) != under_way;
        if self.completed.is_multiple_of(self.window) {
            self.end_window();
            let passes = self.completed > 1 && !is_piling_up && self.unsettled().next().is_none();
            if std::mem::replace(&mut self.has_passed_once, passes) && passes {
                return Ok(true);
            }
        }
        if self.completed >= self.regimen.max_cycles { Err(self.failure()) } else { Ok(false) }
    }

    fn end_window(&mut self) {
        let Regimen { absolute_tolerance, relative_tolerance, .. } = self.regimen;
        let doubles = self.completed == WINDOWS_PER_RUN * self.window;
        for trough in &mut self.settling {
            let size = tested_size(self.plan, trough.symbol);
            trough.end_window(absolute_tolerance * size + relative_tolerance * trough.value.abs(), doubles);
        }
        self.window *= if doubles { 2 } else { 1 };
    }

    /// Gives the values that only accumulate their initial values again.
    pub fn reset_accumulated(&self, engine: &mut impl Engine) -> Result<()> {
        let accumulates = |trough: &&Trough| {
            let mean_change = (trough.value - trough.initial) / self.completed as f64;
            trough.cycle_change.abs() > LASTING_GROWTH * mean_change.abs()
        };
        let accumulated = self.passive.iter().filter(accumulates);
        let values: Vec<_> =
            accumulated.map(|trough| (Target::extensive(trough.symbol), trough.initial.into())).collect();
        engine.assign(&values, Kept::Amount)
    }

    fn unsettled(&self) -> impl Iterator<Item = &Trough> {
        self.settling.iter().filter(|trough| trough.distance > 1.0)
    }

    fn failure(&self) -> Error {
        let mut unsettled: Vec<_> = self.unsettled().collect();
        unsettled.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        let describe = |trough: &&Trough| {
            format!(
                "`{}` ({:+.3e} per cycle)",
                self.plan.model.symbols()[trough.symbol].id,
                trough.cycle_change
            )
        };
        let cause = list_unsettled(unsettled.iter().map(describe))
            .unwrap_or_else(|| "that is too few to confirm one".to_owned());
        let (cycles, period) = (self.completed, self.plan.clock.describe(self.regimen.period));
        Error::new(
            ErrorKind::SteadyState,
            format!(
                "no periodic steady state within {cycles} cycles of {period}: {cause}; raise `max_cycles` or \
                 the tolerances, check that the model can eliminate the doses, or list a state that only \
                 collects in `accumulating`"
            ),
        )
    }
}
