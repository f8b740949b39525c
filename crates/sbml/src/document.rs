//! A model as its file states it, with the differences between levels and versions removed.
//!
//! Defaults are filled in, units are resolved and submodels are flattened. Identifiers in math are not
//! checked here. A unit of `None` is undeclared, which is not the same as dimensionless.

use std::fmt;

use kinetra_expr::Ast;
use kinetra_units::Unit;

/// Where an element starts in its file, counted from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}

/// A formula and its place in the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Math {
    /// The formula.
    pub ast: Ast,
    /// Where it stands.
    pub position: Position,
}

/// One flat model. Rules, assignments and constraints without math have no effect and are left out.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)] // The lists are SBML's own.
pub struct Document {
    pub id: String,
    pub name: Option<String>,
    pub level: u32,
    pub time_unit: Option<Unit>,
    /// The unit of a reaction's extent.
    pub extent_unit: Option<Unit>,
    pub functions: Vec<Function>,
    pub compartments: Vec<Compartment>,
    pub species: Vec<Species>,
    pub parameters: Vec<Parameter>,
    pub initial_assignments: Vec<Assignment>,
    pub assignment_rules: Vec<Assignment>,
    pub rate_rules: Vec<Assignment>,
    pub algebraic_rules: Vec<Math>,
    pub constraints: Vec<Constraint>,
    pub reactions: Vec<Reaction>,
    pub events: Vec<Event>,
    /// The other files on disk that its submodels came from.
    pub included_files: Vec<std::path::PathBuf>,
    /// Faults of the file that do not stop a simulation, worded for the user.
    pub warnings: Vec<String>,
}

/// A function definition.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Function {
    pub id: String,
    pub arguments: Vec<String>,
    pub body: Option<Math>,
}

/// A compartment.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Compartment {
    pub id: String,
    pub name: Option<String>,
    pub size: Option<f64>,
    /// Has no spatial dimensions, so the symbols of its species are amounts.
    pub is_point: bool,
    pub constant: bool,
    pub unit: Option<Unit>,
    pub position: Position,
}

/// The initial value of a species, in the form that the file states it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum InitialValue {
    Amount(f64),
    Concentration(f64),
}

/// A species.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Species {
    pub id: String,
    pub name: Option<String>,
    pub compartment: String,
    pub initial: Option<InitialValue>,
    pub has_only_substance_units: bool,
    pub boundary_condition: bool,
    pub constant: bool,
    /// Its own conversion factor, or else the model's.
    pub conversion_factor: Option<String>,
    pub substance_unit: Option<Unit>,
    pub position: Position,
}

/// A global or a local parameter.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Parameter {
    pub id: String,
    pub name: Option<String>,
    pub value: Option<f64>,
    pub constant: bool,
    pub unit: Option<Unit>,
    pub position: Position,
}

/// An initial assignment, a rule or an event assignment.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Assignment {
    pub target: String,
    pub math: Math,
}

/// A condition that the model expects to hold.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Constraint {
    pub math: Math,
    /// The message as plain text.
    pub message: Option<String>,
}

/// A reaction.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Reaction {
    pub id: String,
    pub name: Option<String>,
    pub reactants: Vec<SpeciesReference>,
    pub products: Vec<SpeciesReference>,
    pub reversible: bool,
    pub fast: bool,
    pub kinetic_law: Option<Math>,
    pub local_parameters: Vec<Parameter>,
    pub position: Position,
}

/// A reactant or a product.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct SpeciesReference {
    pub id: Option<String>,
    pub species: String,
    pub stoichiometry: Option<f64>,
    /// Level 2's `stoichiometryMath`, which takes the place of the number.
    pub stoichiometry_math: Option<Math>,
    pub constant: bool,
    pub position: Position,
}

/// An event. One without a trigger never fires and is left out.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Event {
    pub id: Option<String>,
    pub trigger: Math,
    /// The value of the trigger just before the start.
    pub initial_value: bool,
    pub persistent: bool,
    pub use_values_from_trigger_time: bool,
    pub delay: Option<Math>,
    pub priority: Option<Math>,
    pub assignments: Vec<Assignment>,
    pub position: Position,
}
