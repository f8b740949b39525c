//! Balances as the user states them, independent of any model.

use kinetra_expr::{Ast, parse_formula};
use kinetra_sim::{Error, Quantity, Result};
use kinetra_units::Unit;

/// A weighted sum of amounts that only its inflow, its outflow and the jumps of a run should change.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Balance {
    /// Its name in the report.
    pub id: String,
    /// Each with its weight: an id, or a pattern with `*` and `?` for the ids of state variables.
    /// A species counts with its amount.
    pub terms: Vec<(String, Weight)>,
    /// A formula for the rate at which matter enters. The infusions of doses are known without it.
    /// If it has no unit, it is in that of the balance per the model's unit of time.
    pub inflow: Option<String>,
    /// The same for what leaves.
    pub outflow: Option<String>,
    /// What the residual is compared with, in place of the total.
    pub scale: Option<Quantity>,
    /// The unit to convert to, in place of that of the first term.
    pub unit: Option<Unit>,
}

/// What a term is multiplied with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Weight {
    /// A pure number.
    Number(f64),
    /// PEtab's math over selections, with the units that they have.
    Formula(String),
}

/// How balances are checked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Audit {
    /// The largest residual, as a share of the scale, that counts as conserved.
    pub threshold: f64,
    /// Whether to repeat the run with tighter tolerances, and then with shorter steps.
    pub refine: bool,
}

impl Balance {
    /// A balance that has no terms yet.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), terms: Vec::new(), inflow: None, outflow: None, scale: None, unit: None }
    }

    /// Adds an id or a pattern.
    pub fn with_term(mut self, pattern: impl Into<String>, weight: impl Into<Weight>) -> Self {
        self.terms.push((pattern.into(), weight.into()));
        self
    }

    /// Sets [`inflow`](Self::inflow).
    pub fn with_inflow(self, formula: impl Into<String>) -> Self {
        Self { inflow: Some(formula.into()), ..self }
    }

    /// Sets [`outflow`](Self::outflow).
    pub fn with_outflow(self, formula: impl Into<String>) -> Self {
        Self { outflow: Some(formula.into()), ..self }
    }

    /// Sets [`scale`](Self::scale).
    pub fn with_scale(self, scale: impl Into<Quantity>) -> Self {
        Self { scale: Some(scale.into()), ..self }
    }

    /// Sets [`unit`](Self::unit).
    pub fn with_unit(self, unit: Unit) -> Self {
        Self { unit: Some(unit), ..self }
    }

    /// Checks all that needs no model.
    pub fn validate(&self) -> Result<()> {
        if self.id.trim().is_empty() {
            return Err(Error::definition("a balance has an empty id; give it a name"));
        }
        self.check_parts().map_err(|error| self.blame(error))
    }

    fn check_parts(&self) -> Result<()> {
        if self.terms.is_empty() {
            return Err(Error::definition("it has no terms; give an id or a pattern, with its weight"));
        }
        for (pattern, weight) in &self.terms {
            weight.parse().map_err(|error| error.within(format_args!("the weight of `{pattern}`")))?;
        }
        for (name, formula) in [("inflow", &self.inflow), ("outflow", &self.outflow)] {
            formula.as_deref().map(parse).transpose().map_err(|error| error.within(name))?;
        }
        match &self.scale {
            Some(scale) if !(scale.value > 0.0 && scale.value.is_finite()) => {
                Err(Error::definition(format!("its scale is {scale}; give a positive amount")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn blame(&self, error: Error) -> Error {
        blame(&self.id, error)
    }
}

pub(super) fn blame(id: &str, error: Error) -> Error {
    error.within(format_args!("the balance `{id}`"))
}

/// Checks each of `balances`, and that their ids differ.
pub(super) fn validate_all(balances: &[Balance]) -> Result<()> {
    for (index, balance) in balances.iter().enumerate() {
        balance.validate()?;
        if balances[..index].iter().any(|earlier| earlier.id == balance.id) {
            let cause = "an earlier one has the same id; rename one of the two";
            return Err(balance.blame(Error::definition(cause)));
        }
    }
    Ok(())
}

pub(super) fn parse(formula: &str) -> Result<Ast> {
    parse_formula(formula).map_err(|error| Error::definition(error.to_string()))
}

impl Weight {
    pub(super) fn parse(&self) -> Result<Ast> {
        match self {
            Weight::Number(value) if value.is_finite() => Ok(Ast::Number(*value)),
            Weight::Number(value) => Err(Error::definition(format!("it is {value}; give a finite number"))),
            Weight::Formula(formula) => parse(formula),
        }
    }
}

impl From<f64> for Weight {
    fn from(value: f64) -> Self {
        Weight::Number(value)
    }
}

impl From<&str> for Weight {
    fn from(formula: &str) -> Self {
        Weight::Formula(formula.to_owned())
    }
}

impl From<String> for Weight {
    fn from(formula: String) -> Self {
        Weight::Formula(formula)
    }
}

impl std::fmt::Display for Weight {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Weight::Number(value) => Quantity::from(*value).fmt(f),
            Weight::Formula(formula) => f.write_str(formula),
        }
    }
}

impl Default for Audit {
    fn default() -> Self {
        Self { threshold: 1e-6, refine: false }
    }
}

impl Audit {
    /// Sets [`threshold`](Self::threshold).
    pub fn with_threshold(self, threshold: f64) -> Self {
        Self { threshold, ..self }
    }

    /// Sets [`refine`](Self::refine).
    pub fn with_refinement(self, refine: bool) -> Self {
        Self { refine, ..self }
    }

    /// Checks that the threshold is a positive number.
    pub fn validate(&self) -> Result<()> {
        if self.threshold > 0.0 && self.threshold.is_finite() {
            return Ok(());
        }
        let threshold = Quantity::from(self.threshold);
        Err(Error::definition(format!("the threshold is {threshold}; give a positive share, such as 1e-6")))
    }
}
