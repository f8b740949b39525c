//! Reactions that a file calls irreversible although their laws have a way back.
//!
//! That makes no difference to an ODE, so exporters get away with it. A stochastic run must give each direction
//! its own channel, or meet a negative propensity.

use kinetra_sbml::{Document, Reaction, SpeciesReference};
use kinetra_sim::Model;
use rustc_hash::FxHashMap;

/// Marks them as reversible in `document`, from which `model` was made, and returns their ids.
pub(super) fn correct(document: &mut Document, model: &Model) -> Vec<String> {
    let mislabelled = document.reactions.iter_mut().filter(|it| !it.reversible && runs_backward(it, model));
    let correct = |reaction: &mut Reaction| {
        reaction.reversible = true;
        reaction.id.clone()
    };
    mislabelled.map(correct).collect()
}

/// Without its reactants it rests, until it has products, which it then takes back.
fn runs_backward(reaction: &Reaction, model: &Model) -> bool {
    let rate_with_products = |amount: f64| {
        let side = |side: &[SpeciesReference], amount: f64| {
            Vec::from_iter(side.iter().map(|it| (it.species.clone(), amount)))
        };
        let amounts: FxHashMap<_, _> =
            side(&reaction.products, amount).into_iter().chain(side(&reaction.reactants, 0.0)).collect();
        let mut model = model.clone();
        model.set_changes(amounts.into_iter().map(|(id, amount)| (id, amount.into())).collect()).ok()?;
        model.loaded_value(&reaction.id).ok()
    };
    rate_with_products(1.0).is_some_and(|rate| rate < 0.0) && rate_with_products(0.0) == Some(0.0)
}
