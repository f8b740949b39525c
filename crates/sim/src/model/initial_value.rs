//! How a model starts, for formats that must say it in other words.

use kinetra_model::Form;

use super::Model;

/// Where an initial value comes from, apart from the model's own changes.
#[derive(Clone, Debug, PartialEq)]
pub struct InitialValue {
    /// The number in the file and whether it is a concentration, unless an initial assignment replaces it.
    pub stated: Option<(f64, bool)>,
    /// The other ids that it follows from, and `time`. A species follows from the size of its compartment.
    pub inputs: Vec<String>,
}

#[doc(hidden)]
impl Model {
    /// `None` for what a rule gives, and for an unknown id.
    pub fn initial_value(&self, id: &str) -> Option<InitialValue> {
        let (structure, symbols) = (self.structure(), self.symbols());
        let symbol = &symbols[symbols.find(id)?];
        let (slot, initial) = (symbol.slot.filter(|_| symbol.role.is_settable())?, &structure.initial);
        let computed = initial.computed.binary_search_by_key(&slot, |entry| entry.0);
        let read =
            computed.map(|index| initial.graph.inputs(&[initial.computed[index].1])).unwrap_or_default();
        let name = |input| structure.layout.symbol_at(input).map_or("time", |it| &symbols[it].id).to_owned();
        let others = read.into_iter().filter(|&input| input != slot && input < structure.layout.states.end);
        let stated = initial.stated(slot).map(|(form, value)| (value, form == Form::Concentration));
        Some(InitialValue { stated, inputs: others.map(name).collect() })
    }

    /// Whether an event or a delay can tell a change at the start from another initial value.
    pub fn remembers_start(&self) -> bool {
        !self.equations().events.is_empty() || self.has_delays()
    }
}
