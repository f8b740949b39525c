//! Short, natural labels.

use std::fmt;

use crate::names::{self, UNITS};
use crate::scale::Scale;
use crate::unit::{Term, Unit};

impl Unit {
    /// This unit times a positive, finite factor, under its usual name: 60 `s` is `min` and 0.001 `mol`
    /// is `mmol`.
    #[doc(hidden)]
    pub fn scaled(&self, factor: f64) -> Unit {
        let unit = Unit::product(self.coefficient * Scale::recognize(factor), self.terms.iter().copied());
        unit.with_coefficient_in_prefix()
    }

    /// Moves the coefficient into the first term that has a name for the result.
    pub(crate) fn with_coefficient_in_prefix(mut self) -> Unit {
        if self.coefficient.is_one() {
            return self;
        }
        let renamed = self.terms.iter().enumerate().find_map(|(index, term)| {
            Some((index, rename(term, term.base_scale() * self.coefficient.powf(1.0 / term.exponent))?))
        });
        let Some((index, term)) = renamed else { return self };
        self.terms[index] = term;
        Unit::product(Scale::ONE, self.terms)
    }
}

/// The term of the same kind whose size in SI units is `size`.
fn rename(term: &Term, size: Scale) -> Option<Term> {
    let is_time = term.named.exponents == [0, 0, 1];
    if is_time {
        let mut times = UNITS.iter().filter(|named| named.exponents == term.named.exponents);
        if let Some(named) = times.find(|named| (size / named.scale).is_one()) {
            return Some(Term { prefix: 0, named, ..*term });
        }
    }
    let prefix = (size / term.named.scale).as_decade()?;
    let is_usual = match prefix {
        -2 | -1 => term.is("l") || term.is("m"),
        _ => prefix % 3 == 0 && prefix <= if is_time { 0 } else { 6 },
    };
    (term.named.takes_prefix && is_usual && names::prefix_symbol(prefix).is_some())
        .then_some(Term { prefix, ..*term })
}

/// A label such as `mmol/l/min` that both [`Unit::parse`] and pint read.
///
/// A factor that no name covers comes first, as in `2.5 * mol`. `pint.Quantity(label)` evaluates that
/// form, but `pint.Unit(label)` refuses it. Items are labelled `count`.
impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let powers = |sign: f64| {
            self.terms.iter().filter(move |term| term.exponent * sign > 0.0).map(|term| {
                let prefix = names::prefix_symbol(term.prefix).unwrap_or_default();
                match term.exponent.abs() {
                    1.0 => format!("{prefix}{}", term.named.symbol()),
                    exponent => format!("{prefix}{}^{exponent}", term.named.symbol()),
                }
            })
        };
        let mut numerator = powers(1.0).collect::<Vec<_>>().join("*");
        if self.terms.is_empty() {
            numerator.push_str("dimensionless");
        }
        let coefficient = match self.coefficient.value() {
            _ if self.coefficient.is_one() => None,
            value if (1e-3..1e6).contains(&value) => Some(format!("{value}")),
            value => Some(format!("{value:e}")),
        };
        let mut label = match (coefficient, numerator.is_empty()) {
            (None, true) => "1".to_owned(),
            (None, false) => numerator,
            (Some(coefficient), true) => coefficient,
            (Some(coefficient), false) => format!("{coefficient} * {numerator}"),
        };
        label.extend(powers(-1.0).map(|power| format!("/{power}")));
        f.pad(&label)
    }
}
