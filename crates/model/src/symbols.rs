//! The table of everything in a model that has a value.

use kinetra_sbml::{Document, InitialValue, Parameter, Position, Reaction};
use kinetra_units::Unit;
use rustc_hash::FxHashMap;

use crate::error::{ModelError, Result};
use crate::roles::Role;

/// The SBML element behind a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Species,
    Compartment,
    Parameter,
    LocalParameter,
    Reaction,
    SpeciesReference,
}

/// One of the two ways to state how much there is of a species.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// An amount, or the plain value of anything that is no species.
    Extensive,
    /// An amount divided by the size of its compartment.
    Concentration,
}

/// A value that is read or set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The index of the symbol.
    pub symbol: usize,
    /// The form of the value.
    pub form: Form,
}

impl Target {
    /// The amount of a species, or the value of any other symbol.
    pub fn extensive(symbol: usize) -> Self {
        Self { symbol, form: Form::Extensive }
    }
}

/// Something with an id and a value.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// Its id; `reaction.parameter` for a local parameter.
    pub id: String,
    /// Its name in the file.
    pub name: Option<String>,
    /// What it is.
    pub kind: Kind,
    /// The unit of its extensive value, if declared.
    pub unit: Option<Unit>,
    /// The compartment of a species.
    pub compartment: Option<usize>,
    /// What its id means in math.
    pub form: Form,
    /// What determines it.
    pub role: Role,
    /// Where a run stores it, unless a formula gives it.
    pub slot: Option<usize>,
    /// Whether the model gives it a value, by a number or by math.
    pub has_value: bool,
    /// The initial value in the file.
    pub(crate) stated: Option<(Form, f64)>,
    pub(crate) constant: bool,
    /// The flags of a reaction.
    pub(crate) is_reversible: bool,
    pub(crate) is_fast: bool,
    /// The reactants and the products of a reversible reaction that are constant or on the boundary.
    pub(crate) pools: [Vec<usize>; 2],
    pub(crate) position: Position,
}

impl Symbol {
    fn new(id: &str, name: &Option<String>, kind: Kind, position: Position) -> Self {
        Self {
            id: id.to_owned(),
            name: name.clone(),
            kind,
            unit: None,
            compartment: None,
            form: Form::Extensive,
            role: Role::Fixed,
            slot: None,
            has_value: false,
            stated: None,
            constant: false,
            is_reversible: false,
            is_fast: false,
            pools: Default::default(),
            position,
        }
    }

    fn with_value(self, value: Option<f64>, unit: &Option<Unit>, constant: bool) -> Self {
        Self { stated: value.map(|value| (Form::Extensive, value)), unit: unit.clone(), constant, ..self }
    }

    fn of_parameter(id: &str, parameter: &Parameter, kind: Kind) -> Self {
        let Parameter { name, value, constant, unit, position, .. } = parameter;
        Self::new(id, name, kind, *position).with_value(*value, unit, *constant)
    }

    /// The form in which its slot holds it. Reactions move amounts; a rule acts on the id as math reads it.
    pub fn stored_form(&self) -> Form {
        if matches!(self.role, Role::RateRule | Role::Algebraic) { self.form } else { Form::Extensive }
    }
}

/// All symbols: compartments, species, parameters, then each reaction with its own.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    pub(crate) list: Vec<Symbol>,
    by_id: FxHashMap<String, usize>,
}

impl Symbols {
    pub(crate) fn new(document: &Document) -> Result<Self> {
        let mut symbols = Self::default();
        for compartment in &document.compartments {
            let symbol =
                Symbol::new(&compartment.id, &compartment.name, Kind::Compartment, compartment.position);
            symbols.add(symbol.with_value(compartment.size, &compartment.unit, compartment.constant));
        }
        for species in &document.species {
            let compartment =
                symbols.find_of_kind(&species.compartment, Kind::Compartment, species.position)?;
            let is_amount = species.has_only_substance_units || document.compartments[compartment].is_point;
            symbols.add(Symbol {
                unit: species.substance_unit.clone(),
                compartment: Some(compartment),
                form: if is_amount { Form::Extensive } else { Form::Concentration },
                stated: species.initial.map(|initial| match initial {
                    InitialValue::Amount(amount) => (Form::Extensive, amount),
                    InitialValue::Concentration(concentration) => (Form::Concentration, concentration),
                }),
                constant: species.constant,
                ..Symbol::new(&species.id, &species.name, Kind::Species, species.position)
            });
        }
        for parameter in &document.parameters {
            symbols.add(Symbol::of_parameter(&parameter.id, parameter, Kind::Parameter));
        }
        let rate_unit = document.extent_unit.as_ref().zip(document.time_unit.as_ref()).map(|(a, b)| a / b);
        for reaction in &document.reactions {
            let symbol = Symbol::new(&reaction.id, &reaction.name, Kind::Reaction, reaction.position);
            let (is_reversible, is_fast) = (reaction.reversible, reaction.fast);
            let pools = if is_reversible { symbols.pools(reaction, document) } else { Default::default() };
            symbols.add(Symbol {
                is_reversible,
                is_fast,
                pools,
                ..symbol.with_value(None, &rate_unit, true)
            });
            for parameter in &reaction.local_parameters {
                let id = format!("{}.{}", reaction.id, parameter.id);
                symbols.add(Symbol {
                    constant: true,
                    ..Symbol::of_parameter(&id, parameter, Kind::LocalParameter)
                });
            }
            for reference in reaction.reactants.iter().chain(&reaction.products) {
                if let Some(id) = &reference.id {
                    let symbol = Symbol::new(id, &None, Kind::SpeciesReference, reference.position);
                    let unit = Some(Unit::dimensionless());
                    symbols.add(symbol.with_value(reference.stoichiometry, &unit, reference.constant));
                }
            }
        }
        Ok(symbols)
    }

    fn pools(&self, reaction: &Reaction, document: &Document) -> [Vec<usize>; 2] {
        let is_pool = |symbol: &usize| {
            let species =
                symbol.checked_sub(document.compartments.len()).and_then(|it| document.species.get(it));
            species.is_some_and(|it| it.boundary_condition || it.constant)
        };
        [&reaction.reactants, &reaction.products]
            .map(|side| side.iter().filter_map(|it| self.find(&it.species)).filter(is_pool).collect())
    }

    fn add(&mut self, symbol: Symbol) {
        self.by_id.insert(symbol.id.clone(), self.list.len());
        self.list.push(symbol);
    }

    /// The index of the symbol `id`.
    pub fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    pub(crate) fn find_at(&self, id: &str, position: Position) -> Result<usize> {
        self.find(id).ok_or_else(|| {
            ModelError::new(
                position,
                format!("`{id}` is not defined in the model; declare it or correct the id"),
            )
        })
    }

    pub(crate) fn find_of_kind(&self, id: &str, kind: Kind, position: Position) -> Result<usize> {
        let symbol = self.find_at(id, position)?;
        if self[symbol].kind == kind {
            return Ok(symbol);
        }
        let kind = format!("{kind:?}").to_lowercase();
        Err(ModelError::new(
            position,
            format!("`{id}` must be the id of a {kind} here; correct the reference"),
        ))
    }

    /// The slot of a symbol that is known to be stored, such as a state or the target of an assignment.
    pub fn slot_of(&self, symbol: usize) -> usize {
        self[symbol].slot.expect("no formula gives this symbol")
    }

    /// The unit of `target`, if all that it derives from is declared.
    pub fn unit_of(&self, target: Target) -> Option<Unit> {
        let symbol = &self[target.symbol];
        match target.form {
            Form::Extensive => symbol.unit.clone(),
            Form::Concentration => Some(symbol.unit.as_ref()? / self[symbol.compartment?].unit.as_ref()?),
        }
    }
}

impl std::ops::Deref for Symbols {
    type Target = [Symbol];

    fn deref(&self) -> &[Symbol] {
        &self.list
    }
}
