//! What an audit finds. Amounts are in the unit of their balance, and times are as a result reports them.

use kinetra_units::Unit;

use super::definition::Weight;

/// The findings for all balances of one run.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BalanceReport {
    /// In the order in which they were given.
    pub balances: Vec<BalanceResult>,
    /// The unit of the times, if it is declared.
    pub time_unit: Option<Unit>,
    /// Those of the run, and that there was nothing to check.
    pub warnings: Vec<String>,
}

/// The findings for one balance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BalanceResult {
    /// The id of the balance.
    pub id: String,
    /// Its unit, if that is known.
    pub unit: Option<Unit>,
    /// Each id that it counts, with its weight.
    pub terms: Vec<(String, Weight)>,
    /// The output times. At a jump two rows have the same time.
    pub time: Vec<f64>,
    /// The total at the start, before the jumps there.
    pub initial: f64,
    /// The weighted sum at each time.
    pub total: Vec<f64>,
    /// What has flowed in up to each time, with the infusions of doses.
    pub inflow: Vec<f64>,
    /// What has flowed out.
    pub outflow: Vec<f64>,
    /// What the jumps have added.
    pub jumped: Vec<f64>,
    /// `total - (initial + inflow - outflow + jumped)`. It is positive where there is too much.
    pub residual: Vec<f64>,
    /// The largest size of the residual, also between the output times.
    pub max_abs: f64,
    /// `max_abs / scale`
    pub max_scaled: f64,
    /// The positive amount that the residual is compared with.
    pub scale: f64,
    /// Where that comes from.
    pub scale_origin: ScaleOrigin,
    /// The largest `max_scaled` that counts as conserved.
    pub threshold: f64,
    /// The ledger, in the order of time.
    pub jumps: Vec<Jump>,
    /// What keeps the equations from balancing, the largest first.
    pub leaks: Vec<Leak>,
    /// How the equations were tested.
    pub test: StructuralTest,
    /// If a refinement was asked for: the run itself, and then its repetitions.
    pub refinement: Vec<Refinement>,
    /// What it all comes to.
    pub verdict: Verdict,
    /// The verdict and its reasons in plain words.
    pub explanation: String,
}

/// Whether a balance holds, and if not, what is to blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Verdict {
    /// The equations balance, and the residual is within the threshold.
    Conserved,
    /// The equations balance, but the residual is over the threshold.
    Numerical,
    /// The equations do not balance, so no tolerance will help.
    Structural,
    /// A table supports none of the others.
    Undecided,
}

/// What the scale of a balance is. Without a given one, it is the first of these that is representative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScaleOrigin {
    /// The balance states it.
    Given,
    /// The total at the start, after the jumps there.
    InitialTotal,
    /// The largest total of the run.
    LargestTotal,
    /// The largest sum of the sizes of the terms, where those cancel.
    LargestTerms,
    /// The larger of the inflow and the outflow, where the terms stay 0.
    Throughput,
    /// 1, where everything stays 0.
    One,
}

/// How it was tested that the total changes by `inflow - outflow`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StructuralTest {
    /// All terms cancel, for any state and any values of the parameters.
    Symbolic,
    /// What does not was evaluated at this many states on and around the trajectory, with its parameters.
    Sampled(usize),
    /// There were no equations to test.
    Skipped,
}

/// One line of the ledger.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Jump {
    /// When it happened.
    pub time: f64,
    /// What did it.
    pub cause: JumpCause,
    /// The id that was set, or the term that a switch moved.
    pub target: String,
    /// How that reached the total.
    pub effect: JumpEffect,
    /// What the new value or the dose stands for. It is 0 if the target is no term.
    pub set: f64,
    /// How much the total really rose.
    pub added: f64,
}

/// What makes a total jump.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JumpCause {
    /// A change of the simulation.
    Change,
    /// A bolus.
    Dose,
    /// An event of the model, with its id in backticks or its place in the file.
    Event(String),
    /// A discontinuity in a rule that a term or its weight reads.
    Switch,
    /// A table has two rows at one time.
    Table,
}

/// How a jump reaches a total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JumpEffect {
    /// A term gets a value that builds on its old one, as by a dose.
    Added,
    /// A term gets a new value, and what it held is gone.
    Replaced,
    /// A compartment gets a new size, and its species keep their concentrations.
    Resized,
    /// A weight gets a new value.
    Reweighted,
    /// A term follows the target through a rule.
    Indirect,
    /// A table shows only that a term has moved.
    Unknown,
}

/// A part of the equations that changes the total, and that nothing cancels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leak {
    /// What it is.
    pub source: LeakSource,
    /// What it has added to the residual by the end. It is not known for a fast reaction, for a part of a
    /// formula with a delay, or along a switch that the run slides on.
    pub amount: Option<f64>,
}

/// The place of a [`Leak`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LeakSource {
    /// The reaction with this id.
    Reaction(String),
    /// The rule for this id.
    Rule(String),
    /// This compartment changes its size under a concentration that a rule determines.
    Size(String),
    /// The weight of this term changes.
    Weight(String),
    /// The inflow of the balance, which the equations do not have.
    Inflow,
    /// The same for its outflow.
    Outflow,
}

/// One run of a refinement study.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refinement {
    /// The one control in which it differs from the run itself.
    pub control: Control,
    /// The absolute tolerances are tightened along with it.
    pub relative_tolerance: f64,
    /// In the model's unit.
    pub maximum_time_step: Option<f64>,
    /// The residual at the times of the result.
    pub residual: Vec<f64>,
    /// Its largest size, also between those times.
    pub max_abs: f64,
    /// That over the scale of the result.
    pub max_scaled: f64,
}

/// What a run of a refinement study changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Control {
    Nothing,
    Tolerance,
    MaximumStep,
}

impl BalanceResult {
    /// Whether nothing leaks and the residual is within the threshold.
    pub fn holds(&self) -> bool {
        self.leaks.is_empty() && self.max_scaled <= self.threshold
    }
}

impl LeakSource {
    /// The id in the model, or `inflow` or `outflow`.
    pub fn id(&self) -> &str {
        match self {
            Self::Reaction(id) | Self::Rule(id) | Self::Size(id) | Self::Weight(id) => id,
            Self::Inflow => "inflow",
            Self::Outflow => "outflow",
        }
    }
}

impl BalanceReport {
    /// The findings for the balance `id`.
    pub fn get(&self, id: &str) -> Option<&BalanceResult> {
        self.balances.iter().find(|balance| balance.id == id)
    }
}
