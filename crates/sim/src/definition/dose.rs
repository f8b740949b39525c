//! Amounts that are added during a run.

use std::fmt;

use super::Quantity;
use super::checks::{require, require_positive_time, require_time};
use crate::Result;

/// The most doses in one run: far above any regimen, and far below what exhausts the memory.
pub(crate) const MAX_DOSES: usize = 1_000_000;

/// Adds an amount to what its target already holds, at once or as an infusion, once or repeatedly.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dose {
    /// A species, whose amount grows, or a parameter.
    pub target: String,
    /// What each dose adds. A bare number is in the unit of the target.
    pub amount: Quantity,
    /// When the first dose starts.
    pub time: Quantity,
    /// How long each infusion takes, at a constant rate; `None` for a bolus.
    pub duration: Option<Quantity>,
    /// The time from the start of one dose to that of the next.
    pub every: Option<Quantity>,
    /// The number of doses, the first included.
    pub count: usize,
    /// The parameter that the amount is multiplied by, for an amount such as `2 mg/kg`.
    pub body_weight: Option<String>,
    /// The parameter that converts between mass and moles, if the amount and the target differ in that.
    pub molar_mass: Option<String>,
}

impl Dose {
    /// One bolus at the time 0.
    pub fn new(target: impl Into<String>, amount: impl Into<Quantity>) -> Self {
        Self {
            target: target.into(),
            amount: amount.into(),
            time: 0.0.into(),
            duration: None,
            every: None,
            count: 1,
            body_weight: None,
            molar_mass: None,
        }
    }

    /// Sets the time of the first dose.
    #[must_use]
    pub fn at(self, time: impl Into<Quantity>) -> Self {
        Self { time: time.into(), ..self }
    }

    /// Makes each dose an infusion that takes `duration`.
    #[must_use]
    pub fn over(self, duration: impl Into<Quantity>) -> Self {
        Self { duration: Some(duration.into()), ..self }
    }

    /// Gives `count` doses in all, which start `every` apart.
    #[must_use]
    pub fn repeated(self, every: impl Into<Quantity>, count: usize) -> Self {
        Self { every: Some(every.into()), count, ..self }
    }

    /// Multiplies the amount by the value that `parameter` has at the time of each dose.
    #[must_use]
    pub fn with_body_weight(self, parameter: impl Into<String>) -> Self {
        Self { body_weight: Some(parameter.into()), ..self }
    }

    /// Converts between mass and moles with the value that `parameter` has at the time of each dose.
    #[must_use]
    pub fn with_molar_mass(self, parameter: impl Into<String>) -> Self {
        Self { molar_mass: Some(parameter.into()), ..self }
    }

    /// Checks all that can be checked without a simulation and a model.
    pub fn validate(&self) -> Result<()> {
        self.validate_fields().map_err(|error| error.within(self))
    }

    fn validate_fields(&self) -> Result<()> {
        require(self.amount.value.is_finite() && self.amount.value >= 0.0, || {
            "give a finite amount that is not negative; a change with a formula can take something away"
                .into()
        })?;
        require_time("the time", &self.time)?;
        self.duration.iter().try_for_each(|duration| require_positive_time("the duration", duration))?;
        self.every.iter().try_for_each(|every| require_positive_time("`every`", every))?;
        let count = self.count;
        require((1..=MAX_DOSES).contains(&count), || {
            format!("the count is {count}; give the number of doses, from 1 to {MAX_DOSES}")
        })?;
        require(count == 1 || self.every.is_some(), || {
            format!("a count of {count} needs `every`, the time from one dose to the next")
        })
    }
}

impl fmt::Display for Dose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the dose of {} into `{}`", self.amount, self.target)
    }
}
