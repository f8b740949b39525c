//! What the executor asks of a simulator. It calls one at the jumps of a run, and never per step.

use kinetra_model::Target;

use crate::dual::{Dual, Tangent};
use crate::error::Result;
use crate::plan::Formula;
use crate::selection::Selection;

/// What a species holds on to when its compartment is resized.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kept {
    /// SBML's rule, for events.
    Amount,
    /// PEtab's rule, for changes. It is for the species that math reads as a concentration.
    Concentration,
}

/// The math of an event besides its trigger.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum EventMath {
    Delay,
    Priority,
    Assignments,
}

/// Whether the rates pass the test for a steady state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Calm {
    Absent,
    /// Not even at the last test, so that only a root can end the search well.
    Overdue,
    Present,
    /// For long enough to end the search.
    Lasting,
}

/// What an engine knows of a state in which all rates vanish.
pub(crate) enum Root {
    Unknown,
    /// The engine has moved there, since integration would have led there.
    Reached,
    /// For each state: its symbol, its extensive value, and an estimate of what that lacks to the root.
    Ahead(Vec<(usize, f64, f64)>),
}

/// The state of one run. Between two calls of the executor, the engine advances it toward the time that the
/// executor asked for, and stops early at a root.
pub(crate) trait Engine: Differentiating {
    /// Starts over from the model as loaded, with `overrides` in place of their own initial values.
    fn initialize(&mut self, time: f64, overrides: &[(Target, Dual)]) -> Result<()>;
    /// The run itself begins, after any way to a steady state.
    fn begin(&mut self) -> Result<()> {
        Ok(())
    }
    /// Sets the clock, and takes the current state as that of all earlier times.
    fn set_time(&mut self, time: f64) -> Result<()>;
    fn time(&self) -> f64;
    /// How far the delays look back now.
    fn longest_lag(&mut self) -> f64;
    /// The steps since the initialization.
    fn steps(&self) -> u64;

    fn value(&mut self, selection: Selection) -> f64;
    /// Writes the recorded columns, and after them their derivatives if the run has any.
    fn record(&mut self, row: &mut [f64]);
    /// The values of the observed formulas.
    fn observed(&mut self) -> &[f64];
    /// The trigger of each event, and then whether each constraint holds, as 1 or 0.
    fn conditions(&mut self) -> &[f64];
    fn event_math(&mut self, event: usize, math: EventMath) -> &[f64];
    /// For each state with a differential equation: its symbol, its extensive value and the rate of that.
    fn motion(&mut self) -> Vec<(usize, f64, f64)>;
    /// Looks for the root that the run is going to. It is called at times that double.
    fn find_root(&mut self, calm: Calm) -> Result<Root>;

    /// Sets all `values` at once.
    fn assign(&mut self, values: &[(Target, Dual)], kept: Kept) -> Result<()>;
    /// Sets the rate at which infusions add to the extensive value of a state.
    fn set_inflow(&mut self, symbol: usize, rate: Dual) -> Result<()>;
    /// Moves from the limit from the left to the instant itself, at which `x >= 1` holds if `x` has just
    /// reached 1, and `x > 1` does not.
    fn arrive(&mut self) -> Result<()>;
    /// Moves on to the limit from the right, and says whether that differs.
    fn depart(&mut self) -> Result<bool>;
    /// Whether the same root keeps coming back while nothing moves by more than the tolerances.
    fn is_caught(&self) -> bool;
    /// What the last roots were of, for a message.
    fn describe_roots(&self) -> String;
}

/// What an engine knows of the derivatives of its values. One that is not differentiating knows them to be 0.
pub(crate) trait Differentiating {
    fn variable_tangent(&self, _variable: usize) -> Tangent {
        Tangent::ZERO
    }
    fn tangent(&mut self, _: Selection) -> Tangent {
        Tangent::ZERO
    }
    fn formula_tangent(&mut self, _: &Formula, _variables: &[f64]) -> Tangent {
        Tangent::ZERO
    }
    /// Of each value of [`Engine::event_math`], or of none.
    fn event_tangents(&mut self, _event: usize, _: EventMath) -> Vec<Tangent> {
        Vec::new()
    }
    /// Makes `shift` the tangent of the time of what happens next. All other tangents move with that time.
    fn move_instant(&mut self, _shift: &Tangent) {}
    /// Moves the instant with the time at which the trigger of `event` has turned, and returns that shift.
    fn follow_trigger(&mut self, _event: usize) -> Tangent {
        Tangent::ZERO
    }
    /// Takes the tangents to their limit, in a steady state that took `duration` to reach.
    fn settle_tangents(&mut self, _duration: f64) -> Result<()> {
        Ok(())
    }
}

/// The amount of a species, or the value of any other symbol.
pub(crate) fn extensive_value(symbol: usize, engine: &mut impl Engine) -> f64 {
    engine.value(Selection::Value(Target::extensive(symbol)))
}

/// The value of `target` with its tangent.
pub(crate) fn dual_of(target: Target, engine: &mut impl Engine) -> Dual {
    Dual { value: engine.value(Selection::Value(target)), tangent: engine.tangent(Selection::Value(target)) }
}

/// Two times are one instant if they differ by less than this share of their size.
pub(crate) const COINCIDENCE: f64 = 64.0 * f64::EPSILON;

/// The latest time that coincides with `time` in a run from `start`.
pub(crate) fn end_of_instant(time: f64, start: f64) -> f64 {
    time + COINCIDENCE * time.abs().max(-start)
}
