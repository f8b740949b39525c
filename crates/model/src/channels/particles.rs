//! From amounts and extents to numbers of particles and firings.

use kinetra_sbml::AVOGADRO;
use kinetra_units::Unit;

use crate::Structure;
use crate::error::{ModelError, Result};
use crate::symbols::Symbol;
use crate::turnover::Flow;

/// The sizes of the units of one reaction.
pub(super) struct Scales {
    /// Firings per unit of extent.
    pub firings: f64,
    /// By flow, particles per unit of amount.
    pub particles: Vec<f64>,
}

pub(super) fn scales(reaction: usize, flows: &[Flow], structure: &Structure) -> Result<Scales> {
    let Structure { symbols, extent_unit, .. } = structure;
    let size = |unit: Option<&Unit>, what: &str, Symbol { id, position, .. }: &Symbol| {
        let Some(unit) = unit else { return Ok(1.0) };
        particles_in(unit).ok_or_else(|| {
            let message = format!(
                "the {what} of `{id}` is in `{unit}`, which gives no number of particles; \
                 declare it in moles or as `item`, or use a deterministic method"
            );
            ModelError::new(*position, message)
        })
    };
    let of_species = |flow: &Flow| {
        let species = &symbols[flow.species];
        size(species.unit.as_ref().or(extent_unit.as_ref()), "amount", species)
    };
    let particles: Vec<f64> = flows.iter().map(of_species).collect::<Result<_>>()?;
    // Without a conversion factor the rate is added to the amount as it is, whatever the extent is said to be.
    let mut unconverted = flows.iter().zip(&particles).filter(|it| !it.0.is_converted).map(|it| *it.1);
    let firings = match (unconverted.clone().reduce(f64::min), extent_unit, particles.first()) {
        (Some(least), ..) if extent_unit.is_none() || unconverted.all(|it| it == least) => least,
        (_, None, Some(&first)) => first,
        _ => size(extent_unit.as_ref(), "extent", &symbols[reaction])?,
    };
    Ok(Scales { firings, particles })
}

fn particles_in(unit: &Unit) -> Option<f64> {
    let in_unit = |name| unit.convert(1.0, &Unit::parse(name).ok()?).ok();
    match in_unit("count") {
        Some(count) if unit.exponents()[7] == 1.0 => Some(count),
        // A pure number is the count itself, unless it is a multiple such as SBML's `avogadro`.
        Some(multiple) => Some(multiple.max(1.0)),
        None => Some(in_unit("mol")? * AVOGADRO),
    }
}
