//! What a model consists of, by id.

use kinetra_model::Form;

use super::Model;
use crate::layout::EntityKind;

/// Something of a model that can be selected.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entity {
    /// Its id; `reaction.parameter` for a local parameter.
    pub id: String,
    /// Its name in the file.
    pub name: Option<String>,
    /// What it is.
    pub kind: EntityKind,
    /// The compartment of a species.
    pub compartment: Option<String>,
    /// Whether a change may set it.
    pub settable: bool,
    /// Whether its id means a concentration in the model's math.
    pub is_concentration: bool,
}

impl Model {
    /// Everything that has an id and a value.
    pub fn entities(&self) -> Vec<Entity> {
        let symbols = self.symbols();
        let describe = |symbol: &kinetra_model::Symbol| Entity {
            id: symbol.id.clone(),
            name: symbol.name.clone(),
            kind: EntityKind::of(symbol.kind),
            compartment: symbol.compartment.map(|compartment| symbols[compartment].id.clone()),
            settable: symbol.role.is_settable(),
            is_concentration: symbol.form == Form::Concentration,
        };
        symbols.iter().map(describe).collect()
    }

    /// The ids of the values that the integrator carries, in its order.
    pub fn state_ids(&self) -> Vec<String> {
        self.named_states().map(|(_, symbol)| self.symbols()[symbol].id.clone()).collect()
    }

    /// The index and the symbol of each state that has an id.
    pub(crate) fn named_states(&self) -> impl Iterator<Item = (usize, usize)> {
        let layout = &self.structure().layout;
        let named = layout.states.clone().enumerate().filter(|(_, slot)| !layout.totals.contains(slot));
        named.filter_map(|(state, slot)| Some((state, layout.symbol_at(slot)?)))
    }
}
