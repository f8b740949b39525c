//! The absolute tolerance of each state.

use std::fmt;

use kinetra_model::{Form, Kind, Role, Structure, Target};

use crate::error::{Error, Result};
use crate::model::Model;
use crate::suggestion::nearest;

/// Absolute tolerances by the kind of a state, and for single states.
///
/// `AbsoluteTolerance::from(1e-8)` gives one value to all kinds. The default is `1e-10`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AbsoluteTolerance {
    /// For the amount of a species with `hasOnlySubstanceUnits`.
    pub amount: f64,
    /// For the concentration of any other species, in its compartment as loaded.
    pub concentration: f64,
    /// For any other state.
    pub other: f64,
    /// For the states with these ids; of a species, for its amount.
    pub ids: Vec<(String, f64)>,
}

const DEFAULT: f64 = 1e-10;

impl Default for AbsoluteTolerance {
    fn default() -> Self {
        Self::from(DEFAULT)
    }
}

impl From<f64> for AbsoluteTolerance {
    fn from(tolerance: f64) -> Self {
        Self { amount: tolerance, concentration: tolerance, other: tolerance, ids: Vec::new() }
    }
}

impl AbsoluteTolerance {
    pub(crate) fn is_loosened(&self) -> bool {
        let of_ids = self.ids.iter().map(|(_, value)| *value);
        [self.amount, self.concentration, self.other].into_iter().chain(of_ids).any(|value| value > DEFAULT)
    }

    /// Checks that each tolerance is a positive number.
    pub fn validate(&self) -> Result<()> {
        let kinds = [("amount", self.amount), ("concentration", self.concentration), ("other", self.other)];
        let mut all = kinds.into_iter().chain(self.ids.iter().map(|(id, value)| (id.as_str(), *value)));
        all.find(|&(_, value)| !(value > 0.0 && value.is_finite())).map_or(Ok(()), |(name, value)| {
            let of = if kinds.iter().all(|kind| kind.1.to_bits() == value.to_bits()) {
                String::new()
            } else {
                format!(" of `{name}`")
            };
            Err(Error::definition(format!(
                "the `absolute_tolerance`{of} is {value:?}; it must be a positive number"
            )))
        })
    }
}

/// Which tolerance of an [`AbsoluteTolerance`] a state gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StateKind {
    /// A species that math reads as an amount.
    Amount,
    /// A species that math reads as a concentration.
    Concentration,
    /// A compartment, a parameter or a stoichiometry.
    Other,
}

impl fmt::Display for StateKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            StateKind::Amount => "amount",
            StateKind::Concentration => "concentration",
            StateKind::Other => "other",
        })
    }
}

/// The absolute tolerance of one state, and where it comes from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StateTolerance {
    /// The id of the state.
    pub id: String,
    /// Its kind.
    pub kind: StateKind,
    /// The compartment of a species.
    pub compartment: Option<String>,
    /// The size that turns the tolerance of a concentration into one of an amount.
    pub volume: Option<f64>,
    /// Of a species, for its amount.
    pub absolute_tolerance: f64,
}

/// A size that is not positive is replaced by this share of the largest.
const STAND_IN_SHARE: f64 = 1e-6;

/// A compartment is tiny below this size, and an amount is resolved above this many tolerances.
const TINY_SIZE: f64 = 1e-6;
const LEAST_RESOLVED: f64 = 1e4;

/// What the tolerances need to know of a compartment as loaded.
#[derive(Clone, Copy)]
pub(crate) struct Contents {
    /// A stand-in if it holds concentrations and has no usable size.
    pub size: f64,
    largest_amount: f64,
}

/// The contents of each compartment, and a warning for each size that is a stand-in.
pub(crate) fn contents(model: &Structure, loaded: impl Fn(Target) -> f64) -> (Vec<Contents>, Vec<String>) {
    let (symbols, value) = (&model.symbols, |symbol| loaded(Target::extensive(symbol)));
    let compartments = 0..symbols.iter().take_while(|symbol| symbol.kind == Kind::Compartment).count();
    let mut contents: Vec<_> =
        compartments.map(|it| Contents { size: value(it), largest_amount: 0.0 }).collect();
    let is_usable = |size: &f64| *size > 0.0 && size.is_finite();
    let largest_size = contents.iter().map(|it| it.size).filter(is_usable).reduce(f64::max);
    let stand_in = STAND_IN_SHARE * largest_size.unwrap_or(1.0);
    let mut warnings = Vec::new();
    for (symbol, species) in symbols.iter().enumerate().filter(|(_, species)| species.role.is_state()) {
        let Some(compartment) = species.compartment else { continue };
        let Contents { size, largest_amount } = &mut contents[compartment];
        if species.form == Form::Extensive {
            *largest_amount = largest_amount.max(value(symbol).abs());
        } else if !is_usable(size) {
            let (id, size) = (&symbols[compartment].id, std::mem::replace(size, stand_in));
            warnings.push(format!(
                "the compartment `{id}` starts with the size {size}, so tolerances take it as {stand_in:e}"
            ));
        }
    }
    (contents, warnings)
}

impl Model {
    /// The absolute tolerance that each state gets. The integrator is stricter with states that start tiny.
    pub fn tolerances(&self, tolerance: &AbsoluteTolerance) -> Result<Vec<StateTolerance>> {
        tolerance.validate()?;
        let (symbols, by_state) = (self.symbols(), self.state_tolerances(tolerance, |_| f64::INFINITY)?);
        let describe = |(state, symbol): (usize, usize)| {
            let (entry, volume) = (&symbols[symbol], self.reference_size(symbol));
            let to_amount = volume.filter(|_| entry.stored_form() == Form::Concentration).unwrap_or(1.0);
            StateTolerance {
                id: entry.id.clone(),
                kind: self.state_kind(symbol),
                compartment: entry.compartment.map(|compartment| symbols[compartment].id.clone()),
                volume,
                absolute_tolerance: by_state[state] * to_amount,
            }
        };
        Ok(self.named_states().map(describe).collect())
    }

    /// By state of the integrator, the tolerance of what its slot holds. That of a kind is at most the symbol's `limit`.
    pub(crate) fn state_tolerances(
        &self,
        tolerance: &AbsoluteTolerance,
        limit: impl Fn(usize) -> f64,
    ) -> Result<Vec<f64>> {
        let (symbols, layout) = (self.symbols(), &self.structure().layout);
        let of_slot = |symbol: usize, of_amount: f64| match symbols[symbol].stored_form() {
            Form::Concentration => of_amount / self.reference_size(symbol).unwrap_or(1.0),
            Form::Extensive => of_amount,
        };
        let by_kind = |symbol| match (self.state_kind(symbol), self.reference_size(symbol)) {
            (_, Some(size)) => of_slot(symbol, tolerance.concentration.min(limit(symbol)) * size),
            (StateKind::Amount, _) => {
                (tolerance.amount * self.scale_of_amount(symbol, tolerance.amount)).min(limit(symbol))
            }
            _ => tolerance.other.min(limit(symbol)),
        };
        let mut by_state: Vec<f64> =
            layout.states.clone().filter_map(|slot| layout.symbol_at(slot)).map(by_kind).collect();
        for (id, value) in &tolerance.ids {
            let state = symbols.find(id).filter(|&symbol| symbols[symbol].role.is_state());
            let Some((symbol, slot)) = state.and_then(|symbol| Some((symbol, symbols[symbol].slot?))) else {
                let hint = nearest(id, self.state_ids());
                return Err(Error::definition(format!(
                    "`absolute_tolerance` names `{id}`, which is not in `state_ids` of the model{hint}"
                )));
            };
            by_state[slot - layout.states.start] = of_slot(symbol, *value);
            if symbols[symbol].role == Role::Equilibrated {
                by_state[slot - layout.totals.len() - layout.states.start] = *value;
            }
        }
        Ok(by_state)
    }

    /// 1, or the size of a tiny compartment whose amounts are all so small that `tolerance` would not control them.
    fn scale_of_amount(&self, species: usize, tolerance: f64) -> f64 {
        let Some(Contents { size, largest_amount }) =
            self.symbols()[species].compartment.map(|it| self.contents(it))
        else {
            return 1.0;
        };
        let is_uncontrolled = largest_amount > 0.0 && largest_amount < LEAST_RESOLVED * tolerance;
        if is_uncontrolled && size > 0.0 && size < TINY_SIZE { size } else { 1.0 }
    }

    fn state_kind(&self, symbol: usize) -> StateKind {
        match (self.symbols()[symbol].kind, self.symbols()[symbol].form) {
            (Kind::Species, Form::Extensive) => StateKind::Amount,
            (Kind::Species, Form::Concentration) => StateKind::Concentration,
            _ => StateKind::Other,
        }
    }
}
