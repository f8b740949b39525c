//! What the ids of the tables mean for one model.

use kinetra_expr::{Ast, Operator};
use kinetra_sim::{Entity, EntityKind, Error, Model, Result, is_selection_function};
use rustc_hash::FxHashMap;

use super::table::{Columns, Table, rows};
use crate::problem::formula::rewrite;
use crate::problem::validation::unknown_name;

pub(super) const MAPPING_COLUMNS: Columns = Columns { required: "petabEntityId", optional: "modelEntityId" };

/// The index of each parameter of the table.
pub(super) type ParameterIds<'t> = FxHashMap<&'t str, usize>;

pub(super) struct Scope<'t> {
    /// The index of the model in the problem.
    pub index: usize,
    pub model: Model,
    pub parameters: &'t ParameterIds<'t>,
    /// Also by their ids in the mapping table.
    entities: FxHashMap<String, Entity>,
}

impl<'t> Scope<'t> {
    pub fn new(index: usize, model: &Model, parameters: &'t ParameterIds) -> Self {
        let entities = model.entities().into_iter().map(|entity| (entity.id.clone(), entity)).collect();
        Self { index, model: model.clone(), parameters, entities }
    }

    /// Gives each alias of the mapping tables to the models that have its entity.
    pub fn add_aliases(scopes: &mut [Self], tables: &[Table]) -> Result<()> {
        for row in rows(tables) {
            let (alias, original) = (row.cell("petabEntityId"), row.cell("modelEntityId"));
            let Some(id) = original.filled().filter(|&id| id != alias.text) else { continue };
            if scopes.iter().all(|scope| scope.entity(id).is_none()) {
                let hint = kinetra_sim::nearest(id, scopes.iter().flat_map(|scope| scope.entities.keys()));
                return Err(original.error(format!("the model has no `{id}`{hint}")));
            }
            for scope in scopes.iter_mut() {
                let Some(entity) = scope.entity(id).cloned() else { continue };
                if scope.entities.insert(alias.id()?.to_owned(), entity).is_some() {
                    return Err(alias.repeated());
                }
            }
        }
        Ok(())
    }

    pub fn entity(&self, id: &str) -> Option<&Entity> {
        self.entities.get(id)
    }

    /// The selection that `id` stands for: a species means what it means in the model's math.
    pub fn selection(&self, id: &str) -> Option<Ast> {
        let entity = self.entity(id)?;
        Some(if entity.is_concentration { Ast::Concentration } else { Ast::Symbol }(entity.id.clone()))
    }

    /// Refuses a species, for which the table would not say whether it is an amount.
    pub fn check_parameter(&self, id: &str) -> Result<()> {
        match self.entity(id) {
            Some(entity) if entity.kind == EntityKind::Species => Err(Error::definition(format!(
                "`{id}` is a species; name the parameter differently, and set `{id}` to it in a condition"
            ))),
            Some(entity) => self.model.check_settable(&entity.id),
            None => Ok(()),
        }
    }

    /// The entities that a parameter of the table sets under another name, each with that name.
    pub fn aliased_parameters(&self) -> Vec<(String, String)> {
        let aliased =
            |id: &&str| Some((self.entity(id).filter(|it| it.id != *id)?.id.clone(), id.to_string()));
        let mut pairs: Vec<_> = self.parameters.keys().filter_map(aliased).collect();
        pairs.sort();
        pairs
    }

    /// `ast` over selections and parameters. What `own` gives for a name comes first.
    pub fn translate(&self, ast: &Ast, own: &mut dyn FnMut(&str) -> Result<Option<Ast>>) -> Result<Ast> {
        rewrite(ast, &mut |part| match part {
            Ast::Symbol(id) => own(id)?.map_or_else(|| self.resolve(id), Ok).map(Some),
            Ast::Concentration(_) => self.model.unit_of(&part.to_string()).map(|_| None),
            Ast::Call(name, _) if is_selection_function(name) => Ok(Some(part.clone())),
            Ast::Call(name, operands) => {
                let operator = operator_of_sympy(name, operands.len())?;
                let operands = operands.iter().map(|it| self.translate(it, own)).collect::<Result<_>>()?;
                Ok(Some(Ast::Apply(operator, operands)))
            }
            _ => Ok(None),
        })
    }

    fn resolve(&self, id: &str) -> Result<Ast> {
        let parameter = || self.parameters.contains_key(id).then(|| Ast::Symbol(id.to_owned()));
        self.selection(id).or_else(parameter).ok_or_else(|| self.unknown(id))
    }

    fn unknown(&self, id: &str) -> Error {
        unknown_name(id, self.parameters.keys().map(|id| id.to_string()), &self.model)
    }

    /// The value in the file of a parameter or compartment, unless that follows from other values.
    pub fn stated_value(&self, id: &str) -> Option<f64> {
        let entity = self.entity(id).filter(|it| it.kind != EntityKind::Species)?;
        let is_independent = self.model.initial_value(&entity.id)?.inputs.is_empty();
        self.model.loaded_value(&entity.id).ok().filter(|_| is_independent)
    }
}

/// Files of version 1 may have the names that SymPy prints.
fn operator_of_sympy(name: &str, count: usize) -> Result<Operator> {
    let is_known = ["Abs", "Min", "Max"].contains(&name);
    let operator =
        Operator::from_name(&name.to_lowercase()).filter(|it| is_known && it.arity().contains(&count));
    operator.ok_or_else(|| Error::definition(format!("`{name}` is no function of PEtab; write it out")))
}
