//! Every value of a model, in the order of COPASI's mathematical container.

mod classes;
mod readings;

use kinetra_model::{Kind, Role};
use kinetra_units::Unit;
use rustc_hash::FxHashSet;

pub use classes::{EntityKind, SimulationType, ValueType};

use crate::model::Model;
use crate::selection::{Reading, Selection};

/// One value of a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayoutEntry {
    /// The text that selects it.
    pub selection: String,
    /// The id of what it is of, or the name that a part without an id is given.
    pub id: String,
    /// Whether it is the value after the initialization, and so constant over a run.
    pub initial: bool,
    /// Whether it is a concentration, or the rate or the noise of one.
    pub intensive: bool,
    /// What it measures.
    pub value_type: ValueType,
    /// What determines its entity, unless that is a reaction, a moiety, an event or a part of a formula.
    pub simulation_type: Option<SimulationType>,
    /// What it is of.
    pub entity_type: EntityKind,
    /// Its unit, if the model declares it.
    pub unit: Option<Unit>,
    /// Why it cannot be selected, if it cannot.
    pub unavailable: Option<String>,
}

impl Model {
    /// Every value: first the initial ones and then the transient ones, each as values, rates, fluxes and internal
    /// values. Unless it is `unavailable`, an entry's `selection` goes wherever a selection does.
    pub fn layout(&self) -> Vec<LayoutEntry> {
        let dependents = self.conservation().dependents.iter().map(|dependent| dependent.symbol).collect();
        let lister = Lister { model: self, dependents };
        let readings = lister.readings();
        let has_initial = |reading: &&Reading| reading.value_type(self) <= ValueType::EventTrigger;
        let initial = readings.iter().filter(has_initial).map(|&reading| Selection::Initial(reading));
        let transient = readings.iter().map(|&reading| Selection::from(reading));
        initial.chain(transient).map(|selection| lister.entry(selection)).collect()
    }
}

struct Lister<'m> {
    model: &'m Model,
    dependents: FxHashSet<usize>,
}

impl Lister<'_> {
    fn readings(&self) -> Vec<Reading> {
        let (mut all, mut intensive) = (Vec::new(), Vec::new());
        for value_type in ValueType::ALL {
            let mut readings = value_type.readings(self.model);
            readings.sort_by_key(|&reading| self.rank(reading));
            intensive.extend(readings.iter().filter_map(|reading| reading.intensive(self.model)));
            all.extend(readings);
            // Fluxes count as extensive rates.
            if matches!(value_type, ValueType::Value | ValueType::Flux) {
                all.append(&mut intensive);
            }
        }
        all
    }

    /// Species come first in each class but that of the rate rules, where they border on the reacting ones.
    fn rank(&self, reading: Reading) -> impl Ord {
        let (class, entity) = (self.simulation_type(reading), reading.entity_type(self.model) as isize);
        (
            class.is_none(),
            reading.is_intensive(),
            class,
            if class == Some(SimulationType::Ode) { -entity } else { entity },
        )
    }

    fn simulation_type(&self, reading: Reading) -> Option<SimulationType> {
        if matches!(reading, Reading::Time | Reading::RateOfTime) {
            return Some(SimulationType::Time);
        }
        let symbols = self.model.symbols();
        let symbol = reading.symbol().filter(|&symbol| symbols[symbol].kind != Kind::Reaction)?;
        Some(match symbols[symbol].role {
            Role::Fixed => SimulationType::Fixed,
            Role::EventTarget => SimulationType::EventTarget,
            Role::RateRule => SimulationType::Ode,
            _ if self.dependents.contains(&symbol) => SimulationType::Dependent,
            Role::Reacting | Role::Equilibrated => SimulationType::Independent,
            Role::Algebraic => SimulationType::Algebraic,
            Role::Assigned => SimulationType::Assignment,
        })
    }

    fn entry(&self, selection: Selection) -> LayoutEntry {
        let (model, reading) = (self.model, selection.reading());
        LayoutEntry {
            selection: selection.text(model),
            id: reading.symbol().map_or_else(|| reading.subject(model), |it| model.symbols()[it].id.clone()),
            initial: selection.is_initial(),
            intensive: reading.is_intensive(),
            value_type: reading.value_type(model),
            simulation_type: self.simulation_type(reading),
            entity_type: reading.entity_type(model),
            unit: reading.unit(model),
            unavailable: reading.obstacle(model),
        }
    }
}
