//! What a run tells of its solution as it goes, so that nothing need be stored.

use kinetra_solve::Quintic;

/// Sees the whole solution of the observed formulas once, in the order of time. Times are those
/// of the run, without the `time_shift`.
pub trait Observer: Send {
    /// The values at a stop: once at the start, after its changes, and twice at each later stop and at the
    /// end, before and after what happens there.
    fn instant(&mut self, time: f64, values: &[f64]);
    /// Each formula between two times, as a polynomial in the fraction of that stretch. The pieces tile
    /// the run, and are as accurate as the solution.
    fn piece(&mut self, from: f64, to: f64, polynomials: &[Quintic<f64>]);
    /// What the run does to one of the targets of [`Plan::observe_doses`](crate::Plan::observe_doses).
    fn dose(&mut self, _time: f64, _target: usize, _what: Administration) {}
    /// Where the run books its jumps and infusions, if the observer wants them.
    fn ledger(&mut self) -> Option<&mut (dyn Ledger + 'static)> {
        None
    }
    /// What becomes [`TimeCourse::observed`](crate::TimeCourse::observed).
    fn finish(&mut self) -> Vec<f64>;
}

/// What happens to a dosed target at one time, in the unit of its amount.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Administration {
    /// A change or an event replaces its value. What it starts with replaces 0.
    Set { before: f64, after: f64 },
    /// A dose adds to it, at once if the duration is 0.
    Added { amount: f64, duration: f64 },
}

/// Is told all that adds to the values of a run from outside of its equations, from the start on.
pub trait Ledger {
    /// One change, the boluses of one instant, or one execution of an event.
    fn book(&mut self, booking: &Booking);
    /// The rate of the infusions into a symbol from now on.
    fn infuse(&mut self, symbol: usize, rate: f64);
}

/// Assignments that are made at once, with the observed formulas before and after.
#[allow(missing_docs)]
pub struct Booking<'a> {
    pub time: f64,
    pub agent: Agent,
    pub assigned: &'a [Assigned],
    pub before: &'a [f64],
    pub after: &'a [f64],
}

/// What makes assignments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Agent {
    Change,
    Dose,
    /// The event with this index.
    Event(usize),
}

/// What an assignment asks for.
#[derive(Clone, Copy, Debug)]
pub struct Assigned {
    /// Its target.
    pub symbol: usize,
    /// The new extensive value, or what is added to the old one.
    pub amount: f64,
    /// Whether the new value builds on the old one.
    pub is_added: bool,
}
