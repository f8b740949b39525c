//! Selections as values that SED-ML can point to.

use kinetra_expr::{Ast, Operator};
use kinetra_sim::{EntityKind, Result};
use kinetra_units::Unit;

use super::draft::{Draft, assignment, plain_selection};

/// One data set of a report.
#[derive(Clone)]
pub(super) struct Column {
    /// The selection, as the user knows it.
    pub label: String,
    pub unit: Option<Unit>,
    /// A species, a compartment, a global parameter or a reaction.
    pub kind: EntityKind,
    pub id: String,
    pub is_concentration: bool,
}

impl Column {
    /// What has no element of its own gets a parameter with a rule.
    pub fn new(draft: &mut Draft, label: &str, unit: Option<Unit>) -> Result<Self> {
        let formula = formula_of(label);
        let (id, is_concentration) = match plain_selection(&formula) {
            Some((id, form)) if draft.kind_of(id) != EntityKind::SpeciesReference => (draft.global(id), form),
            _ => {
                let value = draft.translate(&formula)?;
                let id = draft.add_parameter(label, None, false);
                draft.edit().assignment_rules.push(assignment(&id, value));
                (id, false)
            }
        };
        Ok(Self { label: label.to_owned(), unit, kind: draft.kind_of(&id), id, is_concentration })
    }

    /// What selects it in the model that the archive runs.
    pub fn selection(&self) -> String {
        if self.is_concentration { format!("[{}]", self.id) } else { format!("value({})", self.id) }
    }
}

/// Not by the parser of formulas, to which an id such as `pi` means something else.
fn formula_of(selection: &str) -> Ast {
    let selection = selection.trim();
    if let Some(id) = selection.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return Ast::Concentration(id.trim().to_owned());
    }
    match selection.strip_suffix(')').and_then(|call| call.split_once('(')) {
        Some((name, of)) if name.trim() == "rateOf" => Ast::Apply(Operator::RateOf, vec![formula_of(of)]),
        Some((name, of)) => Ast::Call(name.trim().to_owned(), vec![formula_of(of)]),
        None if selection == "time" => Ast::Time,
        None => Ast::Symbol(selection.to_owned()),
    }
}
