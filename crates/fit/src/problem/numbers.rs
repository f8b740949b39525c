//! The numbers that a parameter, a prior and a measurement may have.

use kinetra_sim::Result;

use super::names::Named;
use super::validation::require;
use super::{FitObservable, FitParameter, Prior, PriorFamily, Scale};

impl FitObservable {
    pub(crate) fn validate_value(&self, value: f64) -> Result<()> {
        require(value.is_finite(), || format!("the value is {value}; remove what was not measured"))?;
        require(value > 0.0 || self.scale == Scale::Linear, || {
            format!("{value} has no logarithm; remove it, or give `{}` noise on the linear scale", self.id)
        })
    }
}

impl FitParameter {
    pub(crate) fn validate(&self) -> Result<()> {
        let Self { nominal, lower, upper, .. } = *self;
        require(nominal.is_finite() || nominal.is_nan() && self.estimate, || match self.estimate {
            true => format!("the nominal value is {nominal}; give a finite number"),
            false => "it is not estimated, and so needs a finite nominal value".to_owned(),
        })?;
        if !self.estimate {
            return Ok(());
        }
        require(lower <= upper && lower < f64::INFINITY && upper > f64::NEG_INFINITY, || {
            format!("no number lies between its bounds {lower} and {upper}; give a lower and an upper bound")
        })?;
        require(self.scale == Scale::Linear || lower >= 0.0 && upper > 0.0, || {
            format!("the bound {lower} has no logarithm; give positive bounds, or use the linear scale")
        })?;
        self.prior.iter().chain(&self.start_prior).try_for_each(Prior::validate_parameters)?;
        require(self.prior.is_none_or(|it| !it.is_truncated || it.mass_within_bounds(self) > 0.0), || {
            format!(
                "its prior gives no probability to the values from {lower} to {upper}; move it or the bounds"
            )
        })
    }
}

impl Prior {
    pub(crate) fn validate_parameters(&self) -> Result<()> {
        use PriorFamily::*;
        let [first, second] = self.parameters;
        let (holds, wanted) = match self.family {
            ChiSquare | Exponential | Rayleigh => (first > 0.0, "one positive number"),
            Gamma => (first > 0.0 && second > 0.0, "a positive shape and scale"),
            Cauchy | Laplace | LogLaplace | LogNormal | Normal => {
                (second > 0.0, "a location and a positive scale")
            }
            Uniform => (first < second, "finite ends, the lower one first"),
            LogUniform => (0.0 < first && first < second, "finite, positive ends, the lower one first"),
        };
        let used = &self.parameters[..self.family.parameter_count()];
        require(holds && used.iter().all(|number| number.is_finite()), || {
            format!("the `{}` prior has the parameters {used:?}; give {wanted}", self.family.word())
        })
    }
}

impl PriorFamily {
    #[doc(hidden)]
    pub fn parameter_count(self) -> usize {
        if matches!(self, Self::ChiSquare | Self::Exponential | Self::Rayleigh) { 1 } else { 2 }
    }

    /// The parameters of a prior, from as many `numbers` as the family has.
    pub(crate) fn parameters_from(self, numbers: &[f64]) -> Result<[f64; 2]> {
        let (wanted, count) = (self.parameter_count(), numbers.len());
        require(count == wanted, || {
            format!("the number of parameters is {count}, but a `{}` prior takes {wanted}", self.word())
        })?;
        Ok([numbers[0], numbers.get(1).copied().unwrap_or(0.0)])
    }
}
