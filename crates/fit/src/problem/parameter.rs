//! The parameters of a problem.

use std::fmt;
use std::ops::RangeInclusive;

use kinetra_sim::{Error, Model, Result};
use kinetra_units::Unit;

/// A transformation of a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Scale {
    #[default]
    Linear,
    Log,
    Log10,
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Scale::Linear => "linear",
            Scale::Log => "log",
            Scale::Log10 => "log10",
        })
    }
}

#[doc(hidden)]
impl Scale {
    /// Takes `value` from the linear scale to this one.
    pub fn apply(self, value: f64) -> f64 {
        match self {
            Scale::Linear => value,
            Scale::Log => libm::log(value),
            Scale::Log10 => libm::log10(value),
        }
    }

    /// Takes `scaled` back to the linear scale.
    pub fn undo(self, scaled: f64) -> f64 {
        match self {
            Scale::Linear => scaled,
            Scale::Log => libm::exp(scaled),
            Scale::Log10 => libm::exp10(scaled),
        }
    }

    /// The derivative of the linear `value` by the scaled one.
    pub fn stretch(self, value: f64) -> f64 {
        match self {
            Scale::Linear => 1.0,
            Scale::Log => value,
            Scale::Log10 => value * std::f64::consts::LN_10,
        }
    }
}

/// A parameter of a problem. Its numbers are on the linear scale.
///
/// If a model can set its id, it is set before the initialization of each experiment that does not set it
/// itself. Any other exists in formulas alone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FitParameter {
    /// A selection of a model, or a name of its own.
    pub id: String,
    /// Its name in reports.
    pub name: Option<String>,
    /// Its value unless another is given; NaN if it has none.
    pub nominal: f64,
    /// The least value that an optimizer tries.
    pub lower: f64,
    /// The greatest value that an optimizer tries.
    pub upper: f64,
    /// The scale on which it is optimized.
    pub scale: Scale,
    /// Whether it is estimated, and not held at its nominal value.
    pub estimate: bool,
    /// The unit of its numbers; `None` for the model's.
    pub unit: Option<Unit>,
    /// What is believed of it before the data.
    pub prior: Option<Prior>,
    /// Where the starts of an optimization are drawn from.
    pub start_prior: Option<Prior>,
}

impl FitParameter {
    /// One that is estimated between its bounds on the linear scale, without a prior.
    pub fn new(id: impl Into<String>, nominal: f64, bounds: RangeInclusive<f64>) -> Self {
        let ((lower, upper), (name, scale, unit, prior, start_prior)) =
            (bounds.into_inner(), Default::default());
        Self { id: id.into(), name, nominal, lower, upper, scale, estimate: true, unit, prior, start_prior }
    }

    /// Sets [`scale`](Self::scale).
    pub fn with_scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// What takes its numbers to the unit that `model` has for its id.
    pub(crate) fn factor_to(&self, model: &Model) -> Result<f64> {
        let Some(unit) = &self.unit else { return Ok(1.0) };
        let converted = match model.unit_of(&self.id)? {
            Some(own) => unit.convert(1.0, &own).map_err(|error| error.to_string()),
            None => Err("the model declares no unit for it; give bare numbers".to_owned()),
        };
        converted.map_err(|cause| {
            Error::definition(format!("the parameter `{}` is in `{unit}`: {cause}", self.id))
        })
    }
}

/// A distribution of a parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prior {
    /// Its shape.
    pub family: PriorFamily,
    /// In PEtab's order. A family with one parameter ignores the second.
    pub parameters: [f64; 2],
    /// Whether it is a density of the scaled value, and not of the linear one.
    pub on_parameter_scale: bool,
    /// Whether it is cut off at the bounds and normalized within them.
    pub is_truncated: bool,
}

impl Prior {
    /// A density of the linear value, which is not cut off.
    pub fn new(family: PriorFamily, parameters: [f64; 2]) -> Self {
        Self { family, parameters, on_parameter_scale: false, is_truncated: false }
    }
}

/// The distributions of PEtab.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum PriorFamily {
    Cauchy,
    ChiSquare,
    Exponential,
    Gamma,
    Laplace,
    LogLaplace,
    LogNormal,
    LogUniform,
    Normal,
    Rayleigh,
    Uniform,
}
