//! What a stepper is given: the equations, and how to solve them.

use crate::derived::Derived;
use crate::methods::MAX_ORDER;

/// The function `f` in each lane.
pub trait System<L> {
    /// Writes `f(time, state)`.
    fn rates(&mut self, time: &L, state: &[L], rates: &mut [L]);
    /// Writes the entries of the Jacobian in the order of its pattern, then, unless the system is
    /// autonomous, the derivative of each rate by the time. All must be finite. The vectors of both
    /// functions may be longer than needed, and what is past the end must stay 0.
    fn jacobian(&mut self, time: &L, state: &[L], entries: &mut [L]);
    /// What a program of the rates reads in its first buffer. Only a method that runs that program asks.
    fn constants(&self) -> &[L] {
        &[]
    }
}

/// What a stepper is asked to do.
#[derive(Clone, Debug)]
pub struct Controls {
    /// The relative tolerance.
    pub relative_tolerance: f64,
    /// The absolute tolerance of each state.
    pub absolute_tolerances: Vec<f64>,
    /// The first step after a restart, in place of an estimate.
    pub initial_step: Option<f64>,
    /// A lane that needs a shorter step is stalled.
    pub minimum_step: f64,
    /// No step is longer.
    pub maximum_step: f64,
    /// The highest order of the BDF.
    pub maximum_order: usize,
    /// States that no step may take from clearly positive to clearly negative, since the rates may turn just
    /// around 0, as `x / (K + x)` does with a tiny `K`.
    pub landing_on_zero: Vec<usize>,
    /// States that can grow back from far below their absolute tolerance. The Radau method, whose long steps would
    /// leave nothing of them, keeps their leading digits.
    pub regrowing: Vec<usize>,
    /// Sums of states whose errors count too.
    pub derived: Vec<Derived>,
    /// Whether `f` does not read the time.
    pub is_autonomous: bool,
}

impl Controls {
    /// The controls of an autonomous system whose steps are free.
    pub fn new(relative_tolerance: f64, absolute_tolerances: Vec<f64>) -> Self {
        Self {
            relative_tolerance,
            absolute_tolerances,
            initial_step: None,
            minimum_step: 0.0,
            maximum_step: f64::INFINITY,
            maximum_order: MAX_ORDER,
            landing_on_zero: Vec::new(),
            regrowing: Vec::new(),
            derived: Vec::new(),
            is_autonomous: true,
        }
    }
}
