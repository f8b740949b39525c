//! Products of named units, their algebra and conversion.

use std::ops::{Div, Mul};

use crate::UnitError;
use crate::names::{self, Named};
use crate::scale::Scale;

const SI_BASE_UNITS: [&str; 8] = ["m", "kg", "s", "A", "K", "mol", "cd", "count"];
/// Exponents such as 1/3 do not cancel exactly.
const EXPONENT_TOLERANCE: f64 = 1e-9;

/// A physical unit. Two are equal if they have the same size, whatever their labels: `mM` equals `mmol/l`.
#[derive(Clone, Debug)]
pub struct Unit {
    pub(crate) coefficient: Scale,
    pub(crate) terms: Vec<Term>,
}

/// A power of a prefixed, named unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub prefix: i32,
    pub named: &'static Named,
    pub exponent: f64,
}

impl Term {
    pub fn look_up(name: &str, exponent: f64) -> Option<Term> {
        names::look_up(name).map(|(prefix, named)| Term { prefix, named, exponent })
    }

    pub fn is(&self, symbol: &str) -> bool {
        self.named.symbol() == symbol
    }

    /// The size in SI units, without the exponent.
    pub fn base_scale(&self) -> Scale {
        self.named.scale * Scale::decimal(1.0, self.prefix)
    }
}

impl Unit {
    /// The unit of a pure number.
    pub fn dimensionless() -> Unit {
        Unit { coefficient: Scale::ONE, terms: Vec::new() }
    }

    /// A unit that another library has resolved. Rounding noise in the factor is removed. The label is
    /// used if [`Unit::parse`] reads it as the same unit; otherwise one is made of SI units.
    #[doc(hidden)]
    pub fn from_parts(factor_to_si: f64, exponents: [f64; 8], label: &str) -> Unit {
        let terms =
            SI_BASE_UNITS.iter().zip(exponents).filter_map(|(name, power)| Term::look_up(name, power));
        let in_si = Unit::product(Scale::recognize(factor_to_si), terms);
        match Unit::parse(label) {
            // The factor to SI says nothing of a temperature scale's zero, so the label decides.
            Ok(unit) if unit.temperature_scale().is_some() || unit == in_si => unit,
            _ => in_si.with_coefficient_in_prefix(),
        }
    }

    /// Multiplies terms, merging those of the same name.
    pub(crate) fn product(coefficient: Scale, factors: impl IntoIterator<Item = Term>) -> Unit {
        let mut terms: Vec<Term> = Vec::new();
        for factor in factors {
            match terms.iter_mut().find(|term| term.prefix == factor.prefix && term.is(factor.named.symbol()))
            {
                Some(term) => term.exponent += factor.exponent,
                None => terms.push(factor),
            }
        }
        terms.retain(|term| term.exponent.abs() > EXPONENT_TOLERANCE);
        // Anywhere but alone, a degree is a difference of temperatures.
        let is_alone = terms.len() == 1 && terms[0].exponent == 1.0 && coefficient.is_one();
        for term in terms.iter_mut().filter(|term| !is_alone && (term.is("degC") || term.is("degF"))) {
            *term = Term::look_up(&format!("delta_{}", term.named.symbol()), term.exponent).unwrap_or(*term);
        }
        Unit { coefficient, terms }
    }

    /// This unit raised to a power.
    #[must_use]
    pub fn powf(&self, exponent: f64) -> Unit {
        let terms = self.terms.iter().map(|term| Term { exponent: term.exponent * exponent, ..*term });
        Unit::product(self.coefficient.powf(exponent), terms)
    }

    /// The size in SI base units. It may be rounded: [`Unit::convert`] is more exact than a ratio of factors.
    pub fn factor(&self) -> f64 {
        self.scale().value()
    }

    fn scale(&self) -> Scale {
        self.terms.iter().fold(self.coefficient, |scale, term| scale * term.base_scale().powf(term.exponent))
    }

    /// The exponents of metre, kilogram, second, ampere, kelvin, mole, candela and item.
    #[doc(hidden)]
    pub fn exponents(&self) -> [f64; 8] {
        let mut exponents = [0.0; 8];
        for term in &self.terms {
            for (sum, &exponent) in exponents.iter_mut().zip(term.named.exponents) {
                *sum += f64::from(exponent) * term.exponent;
            }
        }
        exponents
    }

    /// Whether both measure the same kind of thing. As in pint, a count of items is a pure number.
    pub fn has_dimension_of(&self, other: &Unit) -> bool {
        self.has_exponents(other.exponents())
    }

    /// Whether this is a unit of time.
    pub fn is_time(&self) -> bool {
        self.has_exponents([0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0])
    }

    fn has_exponents(&self, exponents: [f64; 8]) -> bool {
        self.exponents().iter().zip(&exponents[..7]).all(|(a, b)| (a - b).abs() <= EXPONENT_TOLERANCE)
    }

    /// The symbol of a temperature scale whose zero is not absolute zero.
    fn temperature_scale(&self) -> Option<&'static str> {
        self.terms.first().filter(|term| term.is("degC") || term.is("degF")).map(|term| term.named.symbol())
    }

    /// Expresses `value`, given in this unit, in the unit `to`.
    ///
    /// A conversion is always a multiplication, so one between temperature scales with different zeros
    /// is refused.
    pub fn convert(&self, value: f64, to: &Unit) -> Result<f64, UnitError> {
        Ok(self.ratio_to(to)?.map_or(value, |ratio| ratio.apply(value)))
    }

    /// Converts each of `values` as [`Unit::convert`] does; `None` if they stay as they are.
    #[doc(hidden)]
    pub fn convert_all(&self, values: &[f64], to: &Unit) -> Result<Option<Vec<f64>>, UnitError> {
        Ok(self.ratio_to(to)?.map(|ratio| values.iter().map(|&value| ratio.apply(value)).collect()))
    }

    /// `None` for 1.
    fn ratio_to(&self, to: &Unit) -> Result<Option<Scale>, UnitError> {
        if !self.has_dimension_of(to) {
            let ratio = (self / to).exponents();
            let needs_molar_mass = ratio[1] != 0.0 && ratio[1] == -ratio[5];
            let remedy = if needs_molar_mass { "convert with the molar mass, and " } else { "" };
            return Err(UnitError(format!(
                "cannot convert `{self}` to `{to}`, because their dimensions differ; \
                 {remedy}give the value in a unit like `{to}`"
            )));
        }
        if self.temperature_scale() != to.temperature_scale() {
            return Err(UnitError(format!(
                "cannot convert `{self}` to `{to}`, because their zeros differ; give the temperature in `{to}`"
            )));
        }
        let ratio = self.scale() / to.scale();
        Ok((!ratio.is_one()).then_some(ratio))
    }
}

impl PartialEq for Unit {
    fn eq(&self, other: &Unit) -> bool {
        self.convert(1.0, other) == Ok(1.0)
    }
}

impl Mul for &Unit {
    type Output = Unit;

    fn mul(self, other: &Unit) -> Unit {
        let terms = || self.terms.iter().chain(&other.terms).copied();
        // Spelling out `mM` lets `mM * l` cancel to `mmol`.
        let spell_out = terms().any(|term| term.is("l") || term.is("mol"));
        let factors = terms().flat_map(|term| match spell_out && term.is("M") {
            true => [
                Term::look_up("mol", term.exponent).map(|mole| Term { prefix: term.prefix, ..mole }),
                Term::look_up("l", -term.exponent),
            ],
            false => [Some(term), None],
        });
        Unit::product(self.coefficient * other.coefficient, factors.flatten())
    }
}

impl Div for &Unit {
    type Output = Unit;

    fn div(self, other: &Unit) -> Unit {
        self.mul(&other.powf(-1.0))
    }
}
