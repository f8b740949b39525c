//! Limits on the absolute tolerances of a model that starts with values too small for the usual ones, as a
//! nanomolar model in mol/l does.

use kinetra_model::{Structure, Target};

/// A model is tiny if all its states start below this.
const TINY: f64 = 1e-3;
/// Below this, the square of an error weight could overflow.
const LEAST: f64 = 1e-100;
/// A state is resolved to this share of its start, since a seed or a catalyst matters however small it is.
const SHARE_OF_START: f64 = 1e-6;
/// In a tiny model, a rate counts as 0 below this share of the largest state.
const SHARE_AT_REST: f64 = 1e-8;

/// The sizes of the states in the model as loaded, as math reads them.
pub(crate) struct Starts {
    by_symbol: Vec<f64>,
    largest: f64,
}

impl Starts {
    pub fn new(model: &Structure, loaded: impl Fn(Target) -> f64) -> Self {
        let sizes = model.symbols.iter().enumerate().map(|(symbol, entry)| {
            if entry.role.is_state() { loaded(Target { symbol, form: entry.form }).abs() } else { 0.0 }
        });
        let by_symbol: Vec<f64> = sizes.collect();
        Self { largest: by_symbol.iter().copied().fold(0.0, f64::max), by_symbol }
    }

    /// The limit for a state in the integrator.
    pub fn limit(&self, symbol: usize, relative_tolerance: f64) -> f64 {
        let start = self.by_symbol[symbol];
        let own = if start > LEAST { SHARE_OF_START.max(relative_tolerance) * start } else { f64::INFINITY };
        // No step is short enough to resolve the rounding errors of the other states.
        own.max(f64::EPSILON * self.largest).min(relative_tolerance * self.tiny_scale())
    }

    /// The limit for all states in the test for a steady state.
    pub fn limit_at_rest(&self) -> f64 {
        SHARE_AT_REST * self.tiny_scale()
    }

    /// The largest start of a tiny model. It is infinite for any other, so that it limits nothing.
    fn tiny_scale(&self) -> f64 {
        if (LEAST..TINY).contains(&self.largest) { self.largest } else { f64::INFINITY }
    }
}
