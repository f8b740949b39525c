//! Values that are set during a run.

use std::fmt;

use kinetra_expr::parse_formula;

use super::Quantity;
use super::checks::{require, require_distinct, require_finite_value, require_time};
use crate::{Error, Result};

/// What a [`Change`] gives to a target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A fixed value.
    Quantity(Quantity),
    /// PEtab math, evaluated in the model's units with the state just before the change.
    Formula(String),
}

impl Value {
    /// A formula such as `oral_dose + 100`.
    pub fn formula(text: impl Into<String>) -> Self {
        Self::Formula(text.into())
    }
}

impl From<Quantity> for Value {
    fn from(quantity: Quantity) -> Self {
        Self::Quantity(quantity)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Quantity(value.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Quantity(quantity) => quantity.fmt(f),
            Self::Formula(text) => f.write_str(text),
        }
    }
}

/// Sets values at one time, or at each of several times.
///
/// All values are evaluated with the state just before the change, then set at once.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// When the values are set.
    pub times: Vec<Quantity>,
    /// The targets and their new values. `S` is the amount of a species and `[S]` its concentration.
    pub values: Vec<(String, Value)>,
}

impl Change {
    /// A change of `values` at each of `times`.
    pub fn new(times: Vec<Quantity>, values: Vec<(String, Value)>) -> Self {
        Self { times, values }
    }

    /// A change at one time; [`set`](Self::set) gives it its values.
    pub fn at(time: impl Into<Quantity>) -> Self {
        Self::at_each([time])
    }

    /// A change that is repeated at each of `times`; [`set`](Self::set) gives it its values.
    pub fn at_each(times: impl IntoIterator<Item = impl Into<Quantity>>) -> Self {
        Self::new(times.into_iter().map(Into::into).collect(), Vec::new())
    }

    /// Adds a target and its new value.
    #[must_use]
    pub fn set(mut self, target: impl Into<String>, value: impl Into<Value>) -> Self {
        self.values.push((target.into(), value.into()));
        self
    }

    /// Checks all that can be checked without a simulation and a model.
    pub fn validate(&self) -> Result<()> {
        require(!self.times.is_empty(), || "a change needs at least one time".into())?;
        self.times.iter().try_for_each(|time| require_time("the time of a change", time))?;
        for (target, value) in &self.values {
            match value {
                Value::Quantity(quantity) => require_finite_value(target, quantity)?,
                Value::Formula(text) if parse_formula(text).is_err() && text.parse::<Quantity>().is_ok() => {
                    let cause =
                        format!("the value `{text}` for `{target}` is text, which is read as a formula");
                    return Err(Error::definition(format!(
                        "{cause}; give it as a quantity, a number with its unit"
                    )));
                }
                Value::Formula(text) => {
                    parse_formula(text)
                        .map_err(|cause| Error::definition(format!("the formula for `{target}`: {cause}")))?;
                }
            }
        }
        require_distinct(&self.values, &format!("by the change at {}", self.times[0]))
    }
}
