//! The conserved moieties of a model, by name.

use std::borrow::Cow;
use std::fmt;

use kinetra_model::Conservation;
use kinetra_units::Unit;

use super::Model;

/// A weighted sum of amounts that no reaction changes. It prints as `E + C = 1 mmol`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moiety {
    /// The id of one of its species, which no other moiety is named after.
    pub id: String,
    /// The id and the weight of each species, in the order of the file.
    pub coefficients: Vec<(String, f64)>,
    /// The sum as loaded.
    pub total: f64,
    /// The unit of the amounts, if all declare the same.
    pub unit: Option<Unit>,
}

impl Model {
    /// A basis of all that the reactions conserve, with as many non-negative members as there can be.
    ///
    /// Boundary species, constant ones and those with a rule take no part. Any other species that no reaction
    /// changes is a moiety by itself.
    pub fn moieties(&self) -> Vec<Moiety> {
        let (symbols, conservation) = (self.symbols(), self.conservation());
        let named = |(moiety, dependent): (&kinetra_model::Moiety, &kinetra_model::Dependent)| {
            let unit = &symbols[dependent.symbol].unit;
            Moiety {
                id: symbols[dependent.symbol].id.clone(),
                coefficients: moiety
                    .terms
                    .iter()
                    .map(|&(it, weight)| (symbols[it].id.clone(), weight))
                    .collect(),
                total: moiety.total(|it| symbols[it].slot.map_or(f64::NAN, |slot| self.loaded_slots()[slot])),
                unit: unit.clone().filter(|_| moiety.terms.iter().all(|&(it, _)| symbols[it].unit == *unit)),
            }
        };
        conservation.moieties.iter().zip(&conservation.dependents).map(named).collect()
    }

    /// What the reactions conserve in a run with `slots`. It is analysed anew only if a stoichiometry differs.
    pub(crate) fn conservation_in(&self, slots: &[f64]) -> Cow<'_, Conservation> {
        let network = &self.structure().network;
        let mut read = network.parameters().iter().filter_map(|&symbol| self.symbols()[symbol].slot);
        match read.all(|slot| slots[slot].to_bits() == self.loaded_slots()[slot].to_bits()) {
            true => Cow::Borrowed(self.conservation()),
            false => Cow::Owned(network.conservation(slots)),
        }
    }
}

impl fmt::Display for Moiety {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (id, weight)) in self.coefficients.iter().enumerate() {
            let signs = if index == 0 { ["", "-"] } else { [" + ", " - "] };
            f.write_str(signs[usize::from(*weight < 0.0)])?;
            if weight.abs() != 1.0 {
                write!(f, "{} ", number(weight.abs()))?;
            }
            f.write_str(id)?;
        }
        // Twelve digits hide the rounding of the sum.
        write!(f, " = {}", number(format!("{:.11e}", self.total).parse().unwrap_or(self.total)))?;
        self.unit.iter().try_for_each(|unit| write!(f, " {unit}"))
    }
}

fn number(value: f64) -> String {
    if value == 0.0 || (1e-4..1e9).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}
